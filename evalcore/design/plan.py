"""A stratified sample of the rows to label, aimed at the rows whose labels say most."""

from dataclasses import dataclass

import numpy as np

from evalcore.design.rows import Array, Design

_EVENLY = 0.25  # of the labels, since the scores can be wrong
_IN_A_STRATUM, _MOST_STRATA = 25, 12  # labels; and strata in one zone


@dataclass(frozen=True, eq=False)
class Plan:
    codes: Array  # each row's stratum
    free: Array  # whether it can be drawn: the others have a label already
    drawn: Array  # how many are drawn from each stratum
    pooled: bool  # the earlier labels are a fair sample too, and stand for more than themselves

    @property
    def size(self) -> int:
        return int(self.drawn.sum())

    def _count(self, rows: Array) -> Array:
        return np.bincount(self.codes, rows, len(self.drawn))

    @property
    def probabilities(self) -> Array:
        """Of each free row."""
        return (self.drawn / self._count(self.free).clip(1))[self.codes]

    def draw(self, seed: int) -> Array:
        """In random order, so that the first so many are a fair sample too."""
        random = np.random.default_rng(seed)
        each = [
            random.choice(np.flatnonzero(self.free & (self.codes == code)), size, replace=False)
            for code, size in enumerate(self.drawn.tolist())
        ]
        return random.permutation(np.concatenate(each))

    def expected(self, chance: Array, zones: Array) -> tuple[Array, Array, Design]:
        """The average sample, if each row is positive with its `chance`: the class and the zone of
        each group of like rows, and what they stand for."""
        rows = self._count(np.ones(len(self.codes)))
        earlier = self._count(~self.free)
        rate, zone = (self._count(values) / rows for values in (chance, zones))
        labels, stood_for = [self.drawn, earlier], [rows - earlier, earlier]
        if self.pooled:
            labels, stood_for = [self.drawn + earlier], [rows]
        cases = np.array([[n * rate, n * (1 - rate)] for n in labels])
        weight = np.array([[m / n.clip(1)] * 2 for n, m in zip(labels, stood_for, strict=True)])
        actual, zone = np.broadcast_arrays(np.array([[True], [False]]), zone.round() + 0 * cases)
        return actual.ravel(), zone.ravel(), Design(weight.ravel(), cases.ravel())


def planned(
    size: int, chance: Array, zones: Array, free: Array, floors: dict[int, float], pooled: bool
) -> Plan:
    """Neyman's allocation, by each row's `chance` of being positive. No stratum spans two `zones`,
    and `floors` has the least share of the labels that some of those get."""
    counted = free | pooled
    need = _need(chance, zones, counted, floors) * (size + pooled * (~free).sum())
    codes = _strata(chance, zones, need)
    room, earlier = (np.bincount(codes, rows) for rows in (free, ~free))
    wanted = np.bincount(codes, need)
    if pooled:  # the new labels are a fair sample on their own too
        wanted = np.maximum(wanted - earlier, _EVENLY * size * room / room.sum())
    return Plan(codes, free, _apportioned(min(size, int(room.sum())), wanted, room), pooled)


def _need(chance: Array, zones: Array, counted: Array, floors: dict[int, float]) -> Array:
    """Each row's share of the labels."""
    doubt = np.sqrt(chance * (1 - chance)) * counted
    need = (1 - _EVENLY) * doubt / doubt.sum() + _EVENLY * counted / counted.sum()
    for zone, floor in floors.items():
        inside = zones == zone
        if 0 < (share := need[inside].sum()) < floor:
            need *= np.where(inside, floor / share, (1 - floor) / (1 - share))
    return need


def _strata(chance: Array, zones: Array, need: Array) -> Array:
    """Within each zone, runs of chances that need about as many labels. Ties stay together."""
    codes = np.zeros(len(zones), np.int32)
    for zone in np.unique(zones).tolist():
        rows = np.flatnonzero(zones == zone)
        places = np.unique(chance[rows], return_inverse=True)[1]
        running = np.bincount(places, need[rows]).cumsum()
        parts = int(np.clip(running[-1] // _IN_A_STRATUM, 1, _MOST_STRATA))
        before = np.append(0, running[:-1]) / (running[-1] or 1)
        codes[rows] = (
            zone * _MOST_STRATA + np.minimum(before * parts, parts - 1).astype(int)[places]
        )
    return np.unique(codes, return_inverse=True)[1]


def _apportioned(size: int, wanted: Array, room: Array) -> Array:
    """Whole numbers that add up to `size`. Each stratum gets one, or its rows would be unknown."""
    given = np.minimum(room, 1).astype(int)
    while (left := size - given.sum()) > 0:
        is_open = given < room
        shares = (wanted + 1e-9) * is_open
        owed = shares / shares.sum() * (left + given[is_open].sum()) - given
        more = np.minimum(owed.clip(0) * min(left / owed.clip(0).sum(), 1), room - given).astype(
            int
        )
        more[np.where(is_open, owed, -np.inf).argmax()] += not more.any()
        given += more
    return given
