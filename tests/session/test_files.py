"""Files are a set: their order doesn't matter, and none is lost."""

from functools import reduce
from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from evalcore.loading.file import File
from evalcore.loading.file_sets import Role
from evalcore.report.json_format import as_json, document
from evalcore.session import forms, freezing, roles, undo_stack, uploads
from evalcore.session.state import Session
from tests.helpers import binary, cells, counted, file, holding, opened, report, value

ALL = binary(200).assign(id=[f"c{i}" for i in range(200)], rival=binary(200, seed=1).score)
LIVE, NEW = ALL[["id", "score"]], ALL[["id"]].assign(score=(ALL.score + ALL.y_true / 9) / 1.2)
TRUTH = ALL[["id", "y_true"]]
WITH_TRUTH = {"live.csv": TRUTH.merge(LIVE), "new.csv": TRUTH.merge(NEW)}
SETS = {
    "two runs and a truth": (
        {"live.csv": LIVE, "new.csv": NEW, "answers.csv": TRUTH},
        [Role.TRUTH, Role.MODEL, Role.MODEL],
    ),
    "a truth with fractions beside it": (
        {"a.csv": TRUTH.assign(discount=np.linspace(0, 1, 200).round(3)), "b.csv": LIVE},
        [Role.TRUTH, Role.MODEL],
    ),
    "one of two runs has the truth": (
        {"live.csv": WITH_TRUTH["live.csv"], "new.csv": NEW[::-1]},
        [Role.MODEL, Role.MODEL],
    ),
    "validation and test": (
        {"val.csv": binary(160), "test.csv": binary(120, seed=1)},
        [Role.TEST, Role.MODEL],
    ),
    "a candidate, the live model and its report": (
        WITH_TRUTH | {"report.json": None},
        [Role.MODEL, Role.MODEL, Role.BASELINE],
    ),
}


def files_of(frames):
    earlier = as_json(
        forms.set_threshold(holding(binary(90, seed=5), "live.csv"), "score", "0.3").evaluation
    )
    return [
        File(earlier.encode(), name) if frame is None else file(frame, name)
        for name, frame in frames.items()
    ]


def roles_in(session):
    return list(session.draft.work.files.roles(session.draft.settings).values())


@pytest.mark.parametrize("kind", SETS)
def test_any_order_together_or_one_at_a_time_gives_one_result(kind):
    frames, expected = SETS[kind]
    results = []
    for order in permutations(files_of(frames)):
        for session in (uploads.drop(Session(), *order), reduce(uploads.drop, order, Session())):
            assert not session.pending and roles_in(session) == expected, [f.name for f in order]
            results.append(document(session.evaluation)["results"])
    assert all(result == results[0] for result in results)


def test_the_baseline_keeps_its_reports_threshold():
    session = uploads.drop(
        Session(), *files_of(SETS["a candidate, the live model and its report"][0])
    )
    assert session.evaluation.baseline == "live"
    assert cells(document(session.evaluation), model="live") == counted(
        ALL.y_true, ALL.score >= 0.3
    )


def test_two_runs_without_a_truth_wait_for_it():
    session = uploads.drop(Session(), file(LIVE, "live.csv"), file(NEW, "new.csv"))
    assert session.work is None and session.pending.error.role == "truth"


def test_two_files_of_one_name_are_two_models():
    session = uploads.drop(Session(), *(file(frame, "run.csv") for frame in WITH_TRUTH.values()))
    assert session.evaluation.models == ["run", "run (2)"]


def test_the_command_takes_validation_and_test_as_the_dashboard_does(tmp_path):
    frames = SETS["validation and test"][0]
    for name, frame in frames.items():
        frame.to_csv(tmp_path / name, index=False)
    found, test = report([tmp_path / name for name in frames]), frames["test.csv"]
    assert cells(found, split="test") == counted(test.y_true, test.score >= 0.5)
    shown = freezing.freeze(uploads.drop(Session(), *files_of(frames))).evaluation
    assert document(shown)["results"] == found["results"]


def test_another_models_file_leaves_a_corrected_truth_column():
    first = WITH_TRUTH["live.csv"].assign(bought=binary(seed=7).y_true)
    session = roles.assign(holding(first, "live.csv"), "truth", ["bought"])
    session = uploads.drop(session, file(NEW, "new.csv"))
    assert value(document(session.evaluation), "roc_auc", model="new") == pytest.approx(
        roc_auc_score(first.bought, NEW.score)
    )


def test_more_rows_leave_the_test_file():
    session = uploads.drop(Session(), *files_of(SETS["validation and test"][0]))
    session = uploads.add(session, file(binary(50, seed=3), "more.csv"), role=Role.ROWS)
    assert [s.predictions.cases for s in session.evaluation.dataset.subsets] == [210, 120]


def test_a_role_is_changed_and_a_file_removed():
    session = uploads.drop(Session(), *files_of(SETS["validation and test"][0]))
    test = session.inputs.test
    stacked = uploads.set_roles(session, {test: Role.ROWS})
    assert [s.predictions.cases for s in stacked.evaluation.dataset.subsets] == [280]
    assert uploads.remove(stacked, test).evaluation.choosing.predictions.cases == 160


def test_wrong_files_push_no_work_out_of_undo():
    session = forms.set_threshold(holding(binary()), "score", "0.3")
    wrong = [File(b"a\n1\n", f"bad{i}.csv") for i in range(40)]
    others = [file(binary(30, seed=i), f"other{i}.csv") for i in range(6)]
    for dropped in (*wrong, *others):
        session = undo_stack.recorded(session, uploads.open_alone(session, dropped))
    while session.past:
        session = undo_stack.undo(session)
    assert session.evaluation.policies == opened(binary(), threshold=0.3).policies


def test_a_change_of_the_deciding_model_and_of_the_settings_is_announced():
    live, new = files_of(WITH_TRUTH)
    session = forms.set_threshold(uploads.drop(Session(), live), "score", "0.27")
    assert '"new" now decides' in uploads.drop(session, new).notices[-1]
    own = File(as_json(uploads.drop(Session(), live).evaluation).encode(), "own.json")
    assert "replace yours" in uploads.drop(session, own).notices[-1]
