"""A sample for a budget or for a wanted width, with the intervals that it is likely to give."""

import bisect
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore import limits, phrasing
from evalcore.blocks import Block, Grid, Text
from evalcore.design.cells import Cells
from evalcore.design.plan import Plan, planned
from evalcore.design.rows import Design
from evalcore.errors import InputError
from evalcore.labelling.pool import Pool
from evalcore.parsing import between
from evalcore.policy.zones import Zone
from evalcore.predictions import Array
from evalcore.stats.intervals import Estimate, Estimates, rate
from evalcore.stats.metrics import METRICS, metric_named
from evalcore.stats.sweep import Ranked, Sweep
from evalcore.stats.tally import Tally

USUAL_SIZE, _FEWEST = 500, 10
_OF_ONE_CLASS = tuple(METRICS[name] for name in ("precision", "recall", "f1", "prevalence"))
_MOVED = "moved"  # the share of positives among the rows that a move of the threshold changes
_BETWEEN = 3  # their zone
_ALERTS, _OF_A_MOVE = 0.3, 0.6  # the least shares of the labels
_IN_A_CLASS = 5  # labels; with fewer for each, the predicted classes are no strata


@dataclass(frozen=True, eq=False)
class Sample:
    pool: Pool
    wanted: int
    move_to: float | None = None

    @cached_property
    def _scored(self) -> Array:
        return np.flatnonzero(self.pool.zones >= 0)

    @cached_property
    def _zones(self) -> Array:
        zones = self.pool.zones
        if self.move_to is not None:
            changes = self.pool.reaching(self.move_to) != (zones == Zone.FLAG)
            if not changes[self._scored].any():
                raise InputError("No row lies between the two thresholds. Move it further.")
            zones = np.where(changes, _BETWEEN, zones)
        too_many = self.pool.score is None and _IN_A_CLASS * (zones.max() + 1) > self.wanted
        return zones[self._scored] * (not too_many)

    @cached_property
    def _plan(self) -> Plan:
        pool, free = self.pool, ~self.pool.labelled[self._scored]
        if not free.any():
            raise InputError(f"Every row has a truth in {phrasing.quoted(pool.truth)} already.")
        floors = {int(Zone.FLAG): _ALERTS} if pool.score else {}
        floors |= {} if self.move_to is None else {_BETWEEN: _OF_A_MOVE}
        return planned(
            self.wanted, pool.chance[self._scored], self._zones, free, floors, pool.is_fair
        )

    @property
    def size(self) -> int:
        return self._plan.size

    def drawn(self, seed: int) -> tuple[Array, Array]:
        """Positions in the table, in random order, and the probability of each."""
        rows = self._plan.draw(seed)
        return self._scored[rows], self._plan.probabilities[rows]

    @cached_property
    def forecast(self) -> Estimates:
        """The intervals of the average sample, if the chances are right."""
        chance, flags = self.pool.chance[self._scored], self.pool.zones[self._scored] == Zone.FLAG
        if self.pool.score is None:
            right, _, design = self._plan.expected(chance, self._zones)
            return {"accuracy": rate(Cells.of(design, right * 1, 2), np.array([0, 1]))}
        actual, flagged, design = self._plan.expected(chance, flags)
        everyone = Design(count=np.bincount(flags, minlength=2) * 1.0)
        sides = Ranked.of(np.arange(2.0), everyone, np.ones(2, bool))
        figures = Tally(Sweep.of(actual, flagged, design), everyone=sides).estimates(
            1, _OF_ONE_CLASS
        )
        if self.move_to is not None:
            inside = self._plan.expected(chance, self._zones == _BETWEEN)[1] > 0
            figures[_MOVED] = rate(Cells.of(design.only(inside), actual * 1, 2), np.array([0, 1]))
        return {name: figure for name, figure in figures.items() if figure.defined}

    @property
    def widths(self) -> dict[str, float]:
        return {name: _width(figure) for name, figure in self.forecast.items()}

    @property
    def blocks(self) -> list[Block]:
        """What is said of it beforehand."""
        earlier, flags = int(self.pool.labelled.sum()), self.pool.zones[self._scored] == Zone.FLAG
        text = f"{self.size:,} of {phrasing.counted(len(self._scored), 'row')} are to be labelled"
        if self.pool.score:
            among = self._plan.probabilities[flags & self._plan.free].sum()
            positive = phrasing.quoted(self.pool.score.positive)
            alerts = f"the {int(flags.sum()):,} flagged as {positive}"
            are_done = flags.any() and not (flags & self._plan.free).any()
            text += (
                f". All {alerts} have a label"
                if are_done
                else f", {among:,.0f} of them among {alerts}"
            )
        counts = "are pooled with them" if self.pool.is_fair else "count only for their own rows"
        text += "." + f" The {earlier:,} labels that are in {counts}." * bool(earlier)
        changed = int((self._zones == _BETWEEN).sum())
        moved = f"Positives among the {changed:,} rows that the move changes"
        names = {"prevalence": "True rate (prevalence)", _MOVED: moved}
        rows = [
            [names.get(name) or METRICS[name].label, f"{width:.3f}"]
            for name, width in self.widths.items()
        ]
        note = "This forecast goes by the model's scores. If they are far off, so is it."
        return [Text(text), Grid(["Figure", "Expected width of its 95% CI"], rows, note)]


def _width(estimate: Estimate) -> float:
    return 1.0 if estimate.low is None or estimate.high is None else estimate.high - estimate.low


def sample_for(
    pool: Pool, size: int | None, width: str | float | None, move_to: float | None
) -> Sample:
    """`width` is that of every forecast interval or, as in recall=0.1, of one."""
    if width is None:
        size = USUAL_SIZE if size is None else size
        if size < _FEWEST:
            raise InputError(f"A sample of {size} says too little. Label {_FEWEST} rows or more.")
        limits.require_at_most(size, limits.SAMPLE, "Rows to label", "Ask for fewer.")
        return Sample(pool, size, move_to)
    if size is not None:
        raise InputError("Give either the number of rows or the width. Keep one of the two.")
    name, _, number = str(width).rpartition("=")
    most, known = between(0, 1)("width", number), Sample(pool, USUAL_SIZE, move_to).widths
    names = (
        [metric_named(name, {m: METRICS[m] for m in known if m in METRICS}).name] if name else []
    )
    names = names or ([_MOVED] if _MOVED in known else list(known))

    def widest(rows: int) -> float:
        widths = Sample(pool, rows, move_to).widths
        return max(widths.get(metric, 1.0) for metric in names)

    largest = int(np.clip((~pool.labelled).sum(), _FEWEST, limits.SAMPLE))
    sizes = np.unique(np.geomspace(_FEWEST, largest, 250).round().astype(int)).tolist()
    place = bisect.bisect_left(sizes, True, key=lambda rows: widest(rows) <= most)
    if place == len(sizes):
        raise InputError(
            f"Even {largest:,} more labels would leave an interval {widest(largest):.3f} wide. Ask "
            "for a wider one."
        )
    return Sample(pool, sizes[place], move_to)
