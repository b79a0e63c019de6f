"""Every page with every kind of file. The live panel is a script, so tests/browser has it."""

import gc
import re
import weakref

import duckdb
import pytest
from streamlit.testing.v1 import AppTest

from evalcore.loading.file import File
from evalcore.loading.file_sets import Role
from evalcore.report.json_format import as_json
from evalcore.session import forms, roles, uploads
from evalcore.session.state import Session
from evalcore.session.store import Holder
from evalcore.stats.thresholds.goals import parse_goal
from tests.helpers import HOSTILE, PAYMENTS, ROOT, binary, file, holding, multiclass

PAGES = (
    "upload",
    "threshold",
    "curves",
    "calibration",
    "multiclass",
    "errors",
    "compare",
    "report",
)
TOP = multiclass().iloc[:, 1:].idxmax(axis=1).str[2:]
LABELS = multiclass()[["actual"]].assign(predicted=TOP)
FILES = {
    "probabilities": binary(),
    "decision scores": binary().assign(score=lambda f: f.score * 9 - 4),
    "hard labels": binary().assign(pred=lambda f: (f.pop("score") > 0.5) * 1)[["y_true", "pred"]],
    "one class": binary().assign(y_true=0),
    "constant": binary().assign(score=0.5),
    "two models": binary().assign(model_b=lambda f: f.score**2),
    "multiclass": multiclass(HOSTILE),
    "classes alone": LABELS.assign(predicted_b=TOP[::-1].to_numpy()),
    "confidence": LABELS.assign(confidence=multiclass().iloc[:, 1:].max(axis=1)),
    "multilabel": multiclass().assign(actual=lambda f: f.actual + [";cat", ""] * 75),
    "label lists": LABELS.assign(actual=lambda f: f.actual + [";cat", ""] * 75),
}


@pytest.fixture
def dashboard(monkeypatch):
    # AppTest renders nothing from an st.App file, so this runs the router in its place.
    monkeypatch.setattr("streamlit.App", lambda main, **_: main())

    def start(session=None):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.session_state["holder"] = holder = Holder(session or Session())
        return app.run(), holder

    return start


TAB_KEYS = {
    "threshold": "details",
    "multiclass": "class_tabs",
    "compare": "compare_tabs",
    "errors": "error_tabs",
}


def visit(app, page):
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception, (page, app.exception[0].message, app.exception[0].stack_trace)
    shown = [element.proto.body for element in app.get("html")]
    return " ".join(
        [*(e.value for e in app.info), *(b for b in shown[1:] if not b.startswith("<style"))]
    )


def visit_everything(app):
    """Every page says something, and so does each of the tabs that it offers."""
    opened = []
    for page in PAGES:
        assert re.search(r'<(p|h3) class="ec-|<table|^[^<]', visit(app, page)), page
        for number, label in enumerate([tab.label for tab in app.tabs]):
            app.session_state[TAB_KEYS[page]] = label
            visit(app, page)
            assert app.tabs[number].children, (page, label)
            opened.append(label)
    assert "Segments" in opened


@pytest.mark.parametrize("kind", [*FILES, "engine"])
def test_every_page_and_tab_draws(dashboard, kind):
    frame = FILES.get(kind, binary()).pipe(lambda f: f.assign(shop=["a", "b"] * (len(f) // 2)))
    session = holding(duckdb.from_df(frame) if kind == "engine" else frame)
    app, _ = dashboard(forms.change(session, by="shop"))
    visit_everything(app)


@pytest.mark.parametrize("kind", ["two models", "multilabel", "multiclass", "confidence"])
def test_every_page_and_tab_draws_beside_an_earlier_report(dashboard, kind):
    earlier = holding(FILES[kind][:120])
    earlier = forms.set_threshold(earlier, earlier.evaluation.subjects[0], 0.6)
    report = File(as_json(earlier.evaluation).encode(), "may.json")
    app, holder = dashboard(uploads.drop(holding(FILES[kind]), report))
    visit_everything(app)
    assert holder.session.evaluation.saved and holder.session.evaluation.acting


@pytest.mark.parametrize("page", PAGES)
def test_every_page_names_the_files_the_model_and_the_rows(dashboard, page):
    test = file(binary(90, seed=1), "june.csv")
    session = uploads.add(holding(binary(), "may.csv"), test, role=Role.TEST)
    app, _ = dashboard(uploads.drop(session, File(b"a,b\nx,y\n", "odd.csv")))
    visit(app, page)
    shown = app.get("html")[0].proto.body
    assert "may.csv, test file june.csv" in shown and "score, on 200 validation rows" in shown
    waiting = [link.proto.label for link in app.get("page_link")]
    assert page == "upload" or "odd.csv" in waiting[0]


@pytest.mark.parametrize("kind", ["two models", "multiclass"])
def test_a_replaced_file_is_let_go(dashboard, kind):
    def upload(frame):
        visit(app, "upload")
        data = frame.to_csv(index=False).encode()
        app.file_uploader[0].set_value([("file.csv", data, "text/csv")]).run()

    app, holder = dashboard()
    upload(FILES[kind])
    visit_everything(app)
    first = [
        weakref.ref(holder.session.evaluation.dataset.table),
        weakref.ref(holder.session.evaluation),
    ]
    upload(binary())
    upload(binary(seed=1))  # the one before can still be brought back
    gc.collect()
    assert [held() for held in first] == [None, None]


@pytest.mark.parametrize("page", PAGES[1:])
def test_with_no_file_each_page_offers_one(dashboard, page):
    app, holder = dashboard()
    assert "No file is open" in visit(app, page)
    next(button for button in app.button if button.label == "20 rows").click().run()
    assert holder.session.inputs.file.name == "twenty.csv" and not app.exception


@pytest.mark.parametrize(
    ("kind", "page", "reason"),
    [
        ("decision scores", "calibration", "holds decision scores"),
        ("hard labels", "curves", "Curves need scores"),
        ("probabilities", "multiclass", "more than two classes"),
        ("classes alone", "threshold", "no threshold to move"),
    ],
)
def test_a_page_that_does_not_apply_says_why_and_where_to_go(dashboard, kind, page, reason):
    app, _ = dashboard(holding(FILES[kind]))
    assert reason in visit(app, page) and app.get("page_link")


def test_a_direction_outlives_a_change_of_the_other_scores(dashboard):
    frame = binary().assign(low=lambda f: 9 - f.score, other=lambda f: f.score**2)
    app, holder = dashboard(holding(frame))
    app.selectbox("use low").set_value("Score").run()
    assert "no model is called better" in visit(app, "compare")
    visit(app, "upload")
    for column, use, lower in (
        ("low", "Score, low is positive", ("low",)),
        ("other", "Score", ("low",)),
        ("score", "Not used", ("low",)),
        ("low", "Not used", ()),
    ):
        app.selectbox(f"use {column}").set_value(use).run()
        assert holder.session.evaluation.dataset.columns.lower_is_positive == lower
    assert holder.session.evaluation.models == ["other"]


def test_a_file_that_is_refused_can_be_mended_in_the_table(dashboard):
    frame = binary().rename(columns={"y_true": "oracle_prediction"})
    app, holder = dashboard(uploads.drop(Session(), file(frame)))
    assert "No column holds the actual class" in app.error[0].value
    app.selectbox("use oracle_prediction").set_value("Truth").run()
    assert holder.session.evaluation.models == ["score"] and not app.error


@pytest.mark.parametrize(
    ("goal", "shown"),
    [
        (parse_goal("cost", ("flagged<=50",)), {"capacity": "50"}),
        (parse_goal("specificity", ("recall>=0.9",), 0.95), {"bound0": "0.9", "guarantee": 0.95}),
    ],
)
def test_the_controls_show_the_goal_after_the_columns_change(dashboard, goal, shown):
    session = forms.set_goal(
        forms.set_costs(holding(binary()), cost_fp=1, cost_fn=5), "score", goal
    )
    app, _ = dashboard(roles.say(session, score="score"))
    visit(app, "threshold")
    assert {key: app.session_state[key] for key in shown} == shown


@pytest.mark.parametrize("typed", [False, True])
def test_only_costs_that_were_typed_outlast_the_cost_form(dashboard, typed):
    app, holder = dashboard(holding(binary()))
    visit(app, "threshold")
    app.button_group("mode").set_value("cost").run()
    if typed:
        app.text_input("cost_fn").set_value("7").run()
    app.button_group("mode").set_value("target").run()
    assert (
        holder.session.evaluation.settings.costs.costed == typed
        and not holder.session.outcome.waiting
    )


def test_columns_can_be_changed_and_settings_survive_page_switches(dashboard):
    app, holder = dashboard(forms.change(holding(PAYMENTS), beta=1.5))
    app.selectbox("use boosted").set_value("Not used").run()
    visit(app, "threshold")
    app.text_input("beta").set_value("3").run()
    app.session_state["command_open"] = True
    visit(app, "report")
    assert "--score linear --positive 1" in app.code[0].value and "--beta 3.0" in app.code[0].value
    visit(app, "threshold")
    assert app.text_input("beta").value == "3" and holder.session.evaluation.models == ["linear"]


def _with_box(dashboard, key):
    session = forms.change(holding(binary()), cost_fp=1, cost_fn=5, prevalence=0.1, beta=1.5)
    goal = parse_goal("precision", ("recall>=0.8", "flagged<=900"))
    app, holder = dashboard(forms.set_goal(session, "score", goal))
    app.session_state["details"] = "Another prevalence"
    visit(app, "threshold")
    return app, holder, app.text_input(key)


@pytest.mark.parametrize(
    ("key", "typed", "option", "meant"),
    [
        ("beta", "0,5", "beta", 0.5),
        ("cost_fn", " 12,50 ", "cost_fn", 12.5),
        ("bound0", "0,9", "subject_to", ("recall>=0.9", "flagged<=900")),
        ("bound0", "90%", "subject_to", ("recall>=0.9", "flagged<=900")),
        ("bound0", "1,25%", "subject_to", ("recall>=0.0125", "flagged<=900")),
        ("bound1", "1.000", "subject_to", ("recall>=0.8", "flagged<=1000")),
        ("bound1", "1,000", "subject_to", ("recall>=0.8", "flagged<=1000")),
        ("bound1", "60%", "subject_to", ("recall>=0.8", "flagged_share<=0.6")),
        ("bound0", "1,000", "subject_to", ("recall>=1", "flagged<=900")),
        ("cost_fn", "$7", "cost_fn", 7),
        ("cost_fn", "$7", "cost_unit", "$"),
        ("cost_fn", "$1,000", "cost_fn", 1000),
        ("cost_fn", "1.234,50 €", "cost_fn", 1234.5),
        ("prevalence", "0,7", "prevalence", 0.007),
        ("prevalence", "2 %", "prevalence", 0.02),
        ("prevalence", "", "prevalence", None),
    ],
)
def test_numbers_are_read_as_people_type_them(dashboard, key, typed, option, meant):
    app, holder, box = _with_box(dashboard, key)
    box.set_value(typed).run()
    settings = holder.session.evaluation.settings
    assert getattr(settings, option) == meant
    assert not app.toast and not app.exception


@pytest.mark.parametrize(
    ("key", "typed", "cause"),
    [
        ("cost_fn", "1,000", "may mark thousands or decimals"),
        ("cost_fn", "-1", "0 or more"),
        ("cost_fn", "inf", "finite"),
        ("cost_fn", "2%", "not a share"),
        ("cost_fn", "1.000", "may mark thousands or decimals"),
        ("beta", "", "must be a number"),
        ("beta", "0", "above 0"),
        ("bound0", "![a](b)", "must be a number"),
        ("prevalence", "100", "below 100%"),
    ],
)
def test_a_number_that_cannot_be_used_changes_nothing(dashboard, key, typed, cause):
    app, holder, box = _with_box(dashboard, key)
    settings, shown = holder.session.evaluation.settings, box.value
    box.set_value(typed).run()
    (told,) = [message.value for message in (*app.toast, *app.error)]
    assert cause in told.replace("\\", "") and "![a](b)" not in told
    assert holder.session.evaluation.settings == settings and app.text_input(key).value == shown


POLICIES = {
    "band": (
        "two models",
        {
            "optimize": "cost",
            "cost_fp": 5,
            "cost_fn": "amount",
            "cost_review": 1,
            "subject_to": "reviewed<=50",
        },
    ),
    "band by targets": (
        "decision scores",
        {
            "subject_to": "specificity>=0.9",
            "lower_subject_to": "recall>=0.95",
            "recalibrate": "isotonic",
        },
    ),
    "expected loss": ("probabilities", {"scale_by": "amount", "optimize": "f1"}),
    "each class": ("multiclass", {"per_class": True, "subject_to": "accuracy>=0.9"}),
    "temperature": ("multiclass", {"recalibrate": "temperature", "min_confidence": 0.6}),
    "labels": (
        "multilabel",
        {
            "subject_to": ["precision>=0.7", "precision[cat]>=0.9"],
            "lower_subject_to": "recall>=0.99",
        },
    ),
}


@pytest.mark.parametrize("kind", POLICIES)
def test_every_page_with_every_policy_then_restored_and_then_without_a_truth(dashboard, kind):
    name, options = POLICIES[kind]
    frame = FILES[name].assign(
        amount=lambda f: f.index + 1.5, date=lambda f: [f"2026-0{i % 6 + 1}-13" for i in f.index]
    )
    session = holding(frame, time="date", find_slices=True, include_rows=True, **options)
    assert not session.pending and not session.outcome.waiting
    visit_everything(dashboard(session)[0])
    earlier = File(as_json(session.evaluation).encode(), "earlier.json")
    assert (
        uploads.drop(Session(), session.inputs.file, earlier).evaluation.policies
        == session.evaluation.policies
    )
    bare = frame.drop(columns=list(session.evaluation.dataset.columns.truth)).to_csv(index=False)
    app, _ = dashboard(uploads.drop(Session(), File(bare.encode(), "new.csv"), earlier))
    assert all("has no truth" in visit(app, page) for page in PAGES)


def test_a_label_is_corrected_in_its_own_row_where_the_file_is_split(dashboard):
    frame = binary(400).assign(split=["train", "test"] * 200)
    app, holder = dashboard(holding(frame))
    app.session_state["details"] = "Rows in a cell"
    visit(app, "threshold")
    box = next(box for box in app.selectbox if box.label.startswith("Label of row"))
    surest = frame.query("split == 'test' and y_true == 0").score.idxmax()
    assert box.label == f"Label of row {surest + 2}"
    box.select("1").run()
    assert holder.session.whole.dataset.corrected.changed.tolist() == [surest]
