"""Every registered kind of policy on data of its family, and each way of deciding rows."""

import contextlib
import json
import math
import sqlite3

import duckdb
import pandas as pd

import evalcore.policy.choice  # noqa: F401 (it registers the kinds)
from evalcore.policy.export import as_python, as_sql
from evalcore.policy.families import Abstaining
from evalcore.policy.lifted import Lifted
from evalcore.policy.policy import KINDS
from tests.helpers import HOSTILE, binary, multiclass

KIND_NAMES = sorted(KINDS)
LEVELS = (0.7, 0.45, 0.3, 0.2)  # for a kind's handles, in their order


def example(name):
    """A frame, and the options that give it a policy of this kind."""
    kind = KINDS[name]
    if not kind.adjustable:
        frame = binary(300)
        return frame.assign(predicted=(frame.pop("score") > 0.5) * 1), {}
    abstains = issubclass(kind, Abstaining)
    frame = multiclass(rows=300).round(2) if abstains else binary(300, decimals=2)
    numbers = dict(zip(kind.handles, LEVELS, strict=False))
    if issubclass(kind, Lifted) and abstains:
        numbers = {"thresholds": {"cat": 0.7, "dog": 0.45, "fox": "none"}}
    elif issubclass(kind, Lifted):
        frame["shop"] = ["north", HOSTILE[4], "NA", "new", None, "shut"] * 50
        own = {"north": 0.7, HOSTILE[4]: 0.3, "NA": 0.2, "shut": "none"}
        numbers = {"column": "shop", "shared": 0.45, "thresholds": own}
        return frame, {"policy": json.dumps({"kind": name, **numbers}), "threshold_by": "shop"}
    return frame, {"policy": json.dumps({"kind": name, **numbers})}


def by_hand(policy, frame):
    """Each row's word, from the kind's own declaration and none of its code."""
    if not policy.adjustable:
        return ["flag" if said else "clear" for said in frame.predicted]
    if policy.score.positive is None:
        scores = frame.filter(like="p_").rename(columns=lambda column: column[2:])
        answers, bars = scores.idxmax(axis=1), policy.by_owner
        return [
            answer if top >= bars.get(answer, policy.threshold) else ""
            for answer, top in zip(answers, scores.max(axis=1), strict=True)
        ]
    if policy.column:
        bars = (policy.own.get(group, policy.shared) for group in frame[policy.column])
        return ["flag" if s >= bar else "clear" for s, bar in zip(frame.score, bars, strict=True)]
    steps = list(zip((*policy.thresholds, -math.inf), policy.zones, strict=True))
    return [next(zone.word for bar, zone in steps if score >= bar) for score in frame.score]


def words(frame):
    return frame["decision"].astype(object).fillna("").tolist()


def in_pandas(policies, table, frame):
    scope = {"df": frame.copy()}
    exec(as_python(policies, table), scope)
    return scope["df"]


def in_duckdb(policies, table, frame):
    return duckdb.connect().register("predictions", frame).sql(as_sql(policies, table)).df()


def in_sqlite(policies, table, frame):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("predictions", connection, index=False)
        return pd.read_sql(as_sql(policies, table, "sqlite"), connection)
