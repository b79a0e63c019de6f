"""A threshold for each group, against brute force."""

import itertools

import numpy as np
import pandas as pd
import pytest

import evalcore
from benchmarks.groups import lender
from evalcore.session import forms
from tests.helpers import holding, message, opened, report, row, saved, value, whole_text
from tests.policy import contract

ALIKE, UNLIKE = (pd.DataFrame(lender(4000, 4, 0, alike)) for alike in (True, False))
BY_COUNTRY = {"score": "score", "threshold_by": "country"}
COSTS = {"cost_fp": 10, "cost_fn": "loss"}
GOALS = [
    ("f1", []),
    ("mcc", ["flagged<=30"]),
    ("recall", ["flagged<=25"]),
    ("recall", ["precision>=0.7"]),
    ("precision", ["recall>=0.7", "flagged[country=*]>=5"]),
    ("specificity", ["recall[country=*]>=0.6", "recall[country=c1]>=0.9"]),
    ("cost", ["flagged<=25"]),
    ("cost", ["recall>=0.9"]),
    ("cost", ["flagged<=50", "precision>=0.6"]),
]


def figures(frame, flags):
    weight, actual = frame.sample_weight.to_numpy(), frame.y_true.to_numpy() == 1
    tp, fp, fn, tn = (
        ((flags == f) & (actual == a)) @ weight for f, a in ((1, 1), (1, 0), (0, 1), (0, 0))
    )
    with np.errstate(all="ignore"):
        return {
            "flagged": tp + fp,
            "recall": tp / (tp + fn),
            "precision": tp / (tp + fp),
            "specificity": tn / (tn + fp),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (fn + tn) * (tp + fn) * (fp + tn)),
            "cost": 10 * fp + (~flags & actual) @ (weight * frame.loss.to_numpy()),
        }


def meets(frame, flags, rule):
    sign = ">=" if ">=" in rule else "<="
    name, bound = rule.split(sign)
    metric, _, group = name.rstrip("]").partition("[country=")
    parts = [frame.country == g for g in frame.country.unique() if group in ("*", g)]
    values = [figures(frame[p], flags[..., p])[metric] for p in parts or [frame.loss >= 0]]
    return np.all([(v - float(bound)) * (1 if sign == ">=" else -1) >= -1e-9 for v in values], 0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("objective", "rules"), GOALS)
def test_the_search_matches_brute_force(objective, rules, seed):
    random = np.random.default_rng(seed)
    actual = np.tile(np.arange(25) < 11, 3)
    frame = pd.DataFrame(
        {
            "y_true": actual * 1,
            "score": (random.normal(size=75) + actual * 1.2).round(1),
            "country": np.repeat(["c0", "c1", "c2"], 25),
            "loss": random.integers(1, 60, 75),
            "sample_weight": random.uniform(0.5, 1.5, 75).round(2) if seed % 2 else 1.0,
        }
    )
    each = [[np.inf, *own.unique()] for _, own in frame.groupby("country").score]
    flags = frame.score.to_numpy() >= np.repeat(list(itertools.product(*each)), 25, axis=1)
    allowed = np.all([np.ones(len(flags), bool), *(meets(frame, flags, r) for r in rules)], axis=0)
    best = (np.nanmin if objective == "cost" else np.nanmax)(
        figures(frame, flags)[objective][allowed]
    )
    result = evalcore.evaluate(frame, optimize=objective, subject_to=rules, **BY_COUNTRY, **COSTS)
    chosen = (frame.score >= frame.country.map(result.thresholds)).to_numpy()
    assert all(meets(frame, chosen, rule) for rule in rules)
    assert figures(frame, chosen)[objective] == pytest.approx(best) == result.value(objective)


@pytest.mark.parametrize("groups", [5, 40])
def test_a_large_budget_is_shared_within_one_percent_of_the_best(groups):
    frame, budget = pd.DataFrame(lender(20_000, groups, 1, False)), 1500
    best = np.zeros(budget + 1)
    for _, own in frame.sort_values("score", ascending=False).groupby("country"):
        saves = np.append(0, np.where(own.y_true, own.loss, -10).cumsum())[: budget + 1]
        best = np.array(
            [(best[n::-1][: len(saves)] + saves[: n + 1]).max() for n in range(budget + 1)]
        )
    found = evalcore.evaluate(
        frame, optimize="cost", subject_to="flagged<=1500", **BY_COUNTRY, **COSTS
    )
    assert found.value("flagged") <= budget
    assert 0.99 * best[-1] <= frame.loss @ frame.y_true - found.value("cost") <= best[-1]


def test_small_new_and_missing_groups_share_a_threshold_and_are_named():
    frame = UNLIKE.assign(
        country=UNLIKE.country.mask(UNLIKE.index < 15, "LU").mask(UNLIKE.index > 3990)
    )
    test = UNLIKE.assign(country=UNLIKE.country.mask(UNLIKE.index < 50, "XX"))
    found = report(frame, test=test, optimize="f1", **BY_COUNTRY)
    assert all(name in message(found, "shared_threshold") for name in ("LU", "XX", "(missing)"))
    one = evalcore.evaluate(frame, score="score", optimize="f1").threshold
    assert value(found, "threshold", split="validation", segment="LU") == one
    assert float(found["policies"][0]["shared"]) == one


def test_no_one_threshold_is_given_for_the_whole():
    result = evalcore.evaluate(UNLIKE, threshold={"c0": 0.2, None: 0.4}, **BY_COUNTRY)
    assert result.thresholds == {"c0": 0.2, "c1": 0.4, "c2": 0.4, "c3": 0.4}
    with pytest.raises(evalcore.InputError, match="no one threshold"):
        _ = result.threshold


def test_each_groups_constraint_is_checked_on_its_own_test_rows():
    worse = UNLIKE.assign(score=UNLIKE.score * np.where(UNLIKE.country == "c0", 0.2, 1))
    found = report(
        UNLIKE,
        test=worse,
        optimize="specificity",
        subject_to="recall[country=*]>=0.7",
        **BY_COUNTRY,
    )
    passed = {check["of"]: check["passed"] for check in found["checks"]}
    assert passed == {f"country=c{i}": i > 0 for i in range(4)}


@pytest.mark.parametrize(("frame", "verdict"), [(ALIKE, "no clear gain"), (UNLIKE, "a clear gain")])
def test_the_gain_is_judged_on_other_rows(frame, verdict):
    text = " ".join(whole_text(opened(frame, optimize="f1", **BY_COUNTRY)).split())
    assert f"gives {verdict}" in text and "By cross-fitting" in text


def test_a_budget_counts_the_unlabelled_rows_of_every_group():
    frame = UNLIKE.assign(y_true=UNLIKE.y_true.where(UNLIKE.index % 3 == 0))
    result = evalcore.evaluate(frame, optimize="recall", subject_to="flagged<=400", **BY_COUNTRY)
    alerts = (frame.score >= frame.country.map(result.thresholds)).sum()
    assert 380 < alerts == result.value("flagged") <= 400
    assert result.value("tp") + result.value("fp") == pytest.approx(alerts)


def test_next_month_without_labels_counts_each_group(tmp_path):
    rules = ["flagged<=400", "flagged[country=*]>=40"]
    earlier = saved(tmp_path, UNLIKE, optimize="recall", subject_to=rules, **BY_COUNTRY)
    now = UNLIKE.drop(columns="y_true").assign(score=UNLIKE.score.mask(UNLIKE.country == "c2", 0.0))
    found = report(now, from_report=earlier)
    assert row(found, "flagged", split="all_rows", segment="c2")["value"] == 0
    assert [check["of"] for check in found["checks"] if not check["passed"]] == ["country=c2"]


def test_numbered_groups_are_not_cut_into_bands():
    frame = pd.DataFrame(lender(9000, 30, 0, True))
    frame["country"] = frame.country.str[1:].astype(int)
    found = report(frame, threshold={7: 0.1, None: 0.4}, **BY_COUNTRY)
    assert value(found, "flagged", segment="7") == (frame.score[frame.country == 7] >= 0.1).sum()


def test_what_scaling_would_save_is_said_only_where_it_is_clear():
    def says(frame):
        return "scale-by" in "".join(
            whole_text(
                opened(frame, score="score", optimize="cost", subject_to="flagged<=300", **COSTS)
            ).split()
        )

    spread = np.random.default_rng(0).lognormal(4, 1.5, len(ALIKE)).round()
    assert says(ALIKE.assign(loss=spread)) and not says(ALIKE.assign(loss=60))
    assert not says(ALIKE.assign(loss=spread * ALIKE.y_true))


def test_moving_one_group_leaves_the_others_where_the_goal_put_them():
    session = forms.set_mode(forms.change(holding(UNLIKE), threshold_by="country"), "score", "f1")
    (before,) = session.evaluation.policies
    (after,) = forms.set_threshold(session, "score", "0.9", "country=c1").evaluation.policies
    assert after.own == before.own | {"c1": 0.9} and after.shared == before.shared


@pytest.mark.parametrize("engine", [contract.in_pandas, contract.in_duckdb, contract.in_sqlite])
def test_the_code_knows_a_group_in_any_letter_case(engine):
    frame = UNLIKE.replace({"c0": "école"})
    evaluation = opened(frame, **BY_COUNTRY, threshold={None: 0.9, "école": 0.01, "c1": 0.02})
    expected = frame.score >= frame.country.map({"école": 0.01, "c1": 0.02}).fillna(0.9)
    later = frame.assign(country=frame.country.str.upper())
    decided = contract.words(engine(evaluation.deployed(), evaluation.dataset.head, later))
    assert [word == "flag" for word in decided] == expected.tolist()


def test_thresholds_that_do_clearly_worse_are_called_a_loss():
    told = whole_text(opened(ALIKE, **BY_COUNTRY, threshold={None: 0.6, "c0": 0.0001}))
    assert "a clear loss" in " ".join(told.split())
