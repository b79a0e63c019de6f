"""Random sequences of actions through the real pages, checked against the command.

`python -m tests.pages.walks FIRST LAST` runs the walks with those seeds, and prints each fault.
"""

import contextlib
import logging
import random
import re
import shlex
import sys
import tempfile
import traceback
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.testing.v1 import AppTest

from benchmarks.raters import Study
from evalcore import cli
from evalcore.evaluation import repetition
from evalcore.evaluation.comparison.release import reviews
from evalcore.loading.entry import open_evaluation
from evalcore.loading.file_sets import Role
from evalcore.report.json_format import as_json
from evalcore.report.writers.spreadsheets import as_csv
from evalcore.session.store import Holder
from tests.helpers import (
    DIGITS,
    EXAMPLES,
    PAYMENTS,
    ROOT,
    TWENTY,
    binary,
    multiclass,
    multilabel,
    opened,
)

ACTIONS = 15
# How often each page is gone to, and the key of its tabs.
PAGES = {
    "threshold": (8, "details"),
    "upload": (3, None),
    "calibration": (3, None),
    "compare": (4, "compare_tabs"),
    "errors": (2, "error_tabs"),
    "curves": (1, None),
    "multiclass": (2, "class_tabs"),
    "report": (1, None),
    "label": (1, None),
}
FOLDS = (
    "more",
    "columns_open",
    "reading_open",
    "truth_open",
    "apply_open",
    "command_open",
    "gain",
    "label_mistakes",
    "dropped 0 open",
    "dropped 1 open",
)
TYPED = {
    "Slider": ("0.05", "0.3", "0.6", "0.9", "none", "65", "oops"),
    "threshold": ("0.1", "0.45", "0.8", "none"),
    "Limit": ("0.5", "0.8", "0.999", "40"),
    "Cost": ("1", "5", "200", "$7"),
    "most": ("", "20", "100", "5%"),
    "Share of positives": ("", "1", "20"),
    "Beta": ("0.5", "3"),
    "Hold out": ("", "2026-04-01"),
    "Rows to label": ("20", "3"),
    "width of each": ("0.4", ""),
    "Unit": ("", "€"),
}
DECIDING = ("Let ", 'Use "', "Use it despite")


def csv(frame):
    return frame.to_csv(index=False).encode()


@cache
def scenes():
    """The files that a walk starts with, and those that it may drop in later."""
    rows = binary(240).assign(
        id=[f"c{i}" for i in range(240)],
        amount=np.arange(240) % 37 * 5 + 2.5,
        shop=["north", "south", "east"] * 80,
        date=[f"2026-0{i % 6 + 1}-13" for i in range(240)],
    )
    noise = np.random.default_rng(1).random(240).round(4)
    several = rows.rename(columns={"score": "score_live"}).assign(
        score_poor=noise, score_new=(0.9 * rows.score + 0.1 * rows.y_true).round(4)
    )
    split = ["validation", "test"] * 120
    runs = {
        "live.csv": csv(rows[["id", "score"]]),
        "poor.csv": csv(rows[["id"]].assign(score=noise)),
        "answers.csv": csv(rows[["id", "y_true", "shop"]]),
    }
    may = binary(200, seed=2)
    report = as_json(opened(csv(may), threshold=0.3, lower_threshold=0.2)).encode()
    goal = {"threshold_by": "shop", "optimize": "recall", "subject_to": "flagged<=90"}
    by_shop = as_json(opened(csv(rows.assign(shop=["a", "b"] * 120)), **goal)).encode()
    classes = multiclass(rows=180).assign(split=split[:180], shop=["a", "b", "b"] * 60)
    return [
        ({TWENTY.name: TWENTY.read_bytes()}, {"broken.csv": b"a\n1\n"}),
        ({PAYMENTS.name: PAYMENTS.read_bytes()}, {}),
        ({DIGITS.name: DIGITS.read_bytes()}, {}),
        ({"models.csv": csv(several.assign(split=split, sample_weight=1 + noise))}, {}),
        ({"models.csv": csv(several)}, {"broken.csv": b""}),
        (runs, {"new.csv": csv(several[["id", "score_new"]])}),
        (
            {"val.csv": csv(binary(160)), "test.csv": csv(binary(120, seed=1))},
            {"more.csv": csv(binary(90, seed=3))},
        ),
        ({"june.csv": csv(binary(180, seed=4)), "may.json": report}, {"file.csv": csv(may)}),
        ({"classes.csv": csv(classes)}, {}),
        ({"labels.csv": csv(multilabel(rows=120))}, {}),
        ({"few.csv": csv(rows.assign(y_true=rows.y_true.where(noise < 0.4)))}, {}),
        ({"rated.csv": csv(pd.DataFrame(Study(120, 3, grades=5).table(0, 120)).astype(int))}, {}),
        ({"runs.csv": csv(pd.DataFrame(Study(90, 2, runs=2).table(0, 90)).astype(int))}, {}),
        ({"shops.csv": csv(rows.assign(shop=["a", "b"] * 120)), "shops.json": by_shop}, {}),
    ]


def slider_in_place_of(name, **_):
    """AppTest runs no script, so a box stands in for each handle of the live panel."""

    def mount(key, data, on_threshold_change=None, **_):
        def send(handle):
            typed = {"handle": handle, "text": st.session_state[f"slider{handle}"]}
            st.session_state[key] = {"threshold": typed}
            on_threshold_change()

        for handle, stop in enumerate(data.get("chosen", ()) if isinstance(data, dict) else ()):
            st.session_state[f"slider{handle}"] = stop["threshold"]
            st.text_input("Slider", key=f"slider{handle}", on_change=send, args=(handle,))

    return mount


def figures(evaluation):
    """What a person would act on."""
    if not evaluation.has_truth:
        return evaluation.deciding, evaluation.policies
    counts = [
        (name, np.round(evaluation.of(subset, name).goal_point.counts.cells, 6).tolist())
        for subset in evaluation.subsets
        for name in evaluation.choices
    ]
    reviewed = [
        evaluation.of(evaluation.choosing, policy.score.name).point.of_review()["reviewed"].value
        for policy in evaluation.policies
        if policy.reviews
    ]
    settings = evaluation.settings
    options = settings.by, settings.prevalence, settings.cost_fp, settings.cost_fn, settings.match
    return evaluation.deciding, evaluation.baseline, evaluation.models, counts, reviewed, options


def in_force(evaluation):
    """By its key, what each of these controls must show."""
    settings, columns = evaluation.settings, evaluation.dataset.columns
    matches = {"flagged": "the same alerts", "recall": "the same recall", "fpr": "the same FPR"}
    return {
        "baseline": evaluation.baseline or "(none)",
        "match": matches.get(settings.match, "its own threshold"),
        "recalibrate": settings.recalibrate or "",
        "by": list(settings.by),
        "per_class": any(policy.kind == "per_class" for policy in evaluation.policies),
        "threshold_by": f"One for each {settings.threshold_by}"
        if settings.threshold_by
        else "One threshold for all",
        "find_slices": settings.find_slices,
        "time": columns.time or "(none)",
        "scale_by": f"its probability × {settings.scale_by}" if settings.scale_by else "its score",
    }


class Walk:
    def __init__(self, seed, scene, folder):
        self.random, self.folder, self.log = random.Random(seed), folder, []
        first, later = scenes()[scene % len(scenes())]
        self.later, self.named_a_model, self.checked = dict(later), False, None
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        self.app.session_state["holder"] = self.holder = Holder()
        self.page, self.tab = "upload", None
        self.run()
        self.drop(first)
        assert self.session.inputs, self.log

    @property
    def session(self):
        return self.holder.session

    @property
    def result(self):
        return self.session.inputs and figures(self.session.evaluation)

    def run(self):
        known = list(self.app.session_state)
        for key in (*FOLDS, *(key for key in known if key.startswith("ratios "))):
            self.app.session_state[key] = True
        if self.tab:
            self.app.session_state[PAGES[self.page][1]] = self.tab
        self.app.run()
        assert not self.app.exception, "\n".join(
            [self.app.exception[0].message, *self.app.exception[0].stack_trace[-4:]]
        )
        self.check_words()
        self.check()

    def check_words(self):
        shown = [e.proto.body for e in self.app.get("html") if "<style" not in e.proto.body]
        shown += [e.value for kind in ("toast", "error", "info") for e in getattr(self.app, kind)]
        flags = [found for text in shown for found in re.findall(r".{,60} \\?--[a-z]+", text)]
        assert not flags, f"a page names a flag: {flags}"

    def drop(self, files):
        self.log.append(f"drop {list(files)}")
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        self.app.file_uploader[0].set_value([(*file, "text/csv") for file in files.items()])
        self.run()

    def go(self):
        (self.page,) = self.random.choices(list(PAGES), [often for often, _ in PAGES.values()])
        self.log.append(f"go to {self.page}")
        self.app.switch_page(f"pages/{self.page}.py")
        before, self.tab = self.result, None
        self.run()
        if len(self.app.tabs) > 1 and self.random.random() < 0.6:
            self.tab = self.random.choice(self.app.tabs[1:]).label
            self.log.append(f"open {self.tab}")
            self.run()
        assert self.result == before, "looking changed the result"

    def controls(self):
        kinds = ("button", "selectbox", "button_group", "checkbox", "text_input", "multiselect")
        found = [control for kind in kinds for control in getattr(self.app, kind)]
        return [c for c in found if not c.disabled and (c.type != "text_input" or texts_for(c))]

    def act(self):
        if not self.session.inputs:
            self.log.append("undo")
            next(button for button in self.app.button if button.label == "Undo").click()
            return self.run()
        if self.random.random() < 0.3 or len(self.controls()) < 3:
            self.go()
        if self.page == "upload" and self.later and self.random.random() < 0.3:
            return self.drop(dict([self.later.popitem()]))
        if not (controls := self.controls()):
            return None
        (control,) = self.random.choices(controls, list(map(appeal, controls)))
        if control.type == "button":
            return self.press(control)
        return self.change(control)

    def press(self, button):
        self.log.append(f"press {button.label}")
        self.named_a_model |= button.label.startswith(DECIDING)
        before, past = self.result, self.session.past
        button.click()
        self.run()
        if button.label.startswith(("Choose a", "See ", "How much", "Open it")):
            self.page, self.tab = "threshold", None  # it has switched to another page
            self.app.switch_page("pages/threshold.py")
            self.run()
        elif len(self.session.past) > len(past) and button.label != "Redo":
            self.maybe_undo(before)

    def maybe_undo(self, before):
        if self.random.random() < 0.15:
            self.log.append("undo")
            next(button for button in self.app.button if button.label == "Undo").click()
            self.run()
            assert self.result == before, "Undo gave another result"

    def change(self, control):
        before, old, new = self.result, control.value, self.another_value(control)
        whole = self.session.inputs and not self.session.pending and self.is_reversible(control)
        self.log.append(f"set {control.label} from {old!r} to {new!r}")
        self.named_a_model |= control.key == "deciding"
        focus = self.session.focus
        control.set_value(new)
        self.run()
        if focus and not self.session.focus and control.label != "Class":
            return  # it has ended the view of one class, and said so
        if control.key == "model":
            assert self.result == before, "looking at a model changed the result"
        same = (c for c in self.controls() if (c.key, c.label) == (control.key, control.label))
        again = next(same, None) if control.key else None
        if whole and again is not None and again.value != old and self.random.random() < 0.3:
            if again.type == "selectbox" and old not in values_of(again):
                return
            self.log.append(f"set it back to {old!r}")
            again.set_value(old)
            self.run()
            assert self.result == before, f"its reverse gave\n{self.result}\nfor\n{before}"

    def is_reversible(self, control):
        """The buttons of the modes are for all models, so they can't restore a mix of modes; and
        a number that is typed back is by hand, where a goal, a match or a map gave it before."""
        if Role.TEST in self.session.opened.files.said.values() and ".csv" in control.label:
            return False  # there is one test file, so a second takes the first one's role
        if self.session.outcome.waits("mode") and control.label == "Slider":
            return False
        choices = self.session.evaluation.choices.values()
        ways = {"goal" if choice.how == "unmet" else choice.how for choice in choices}
        if "hreshold" in control.label or control.label == "Slider":
            if control.type == "text_input":
                plain = not self.session.evaluation.dataset.maps and not self.session.form.band
                return ways <= {"hand", "default"} and plain and not self.session.form.freeze
            return not ("goal" in ways and ways - {"goal"})
        return True

    def another_value(self, control):
        if control.type == "checkbox":
            return not control.value
        if control.type == "text_input":
            return self.random.choice(texts_for(control))
        values = values_of(control)
        if control.type == "multiselect":
            return self.random.sample(values, min(self.random.randrange(3), len(values)))
        return self.random.choice([v for v in values if v != control.value] or values)

    def check(self):
        if not self.session.inputs:
            return
        evaluation = self.session.evaluation
        if not self.session.pending:
            self.check_controls(evaluation)
        if evaluation is not self.checked:
            self.checked = evaluation
            self.check_decision(evaluation)
            by_command = self.by_command(evaluation)
            assert figures(by_command) == figures(evaluation), (
                f"{repetition.command(evaluation)} gives\n{figures(by_command)}\nand the "
                f"dashboard\n{figures(evaluation)}"
            )

    def check_controls(self, evaluation):
        shown = {control.key: control.value for control in self.controls()}
        for key, value in in_force(evaluation).items():
            assert shown.get(key, value) == value, f"{key} shows {shown[key]!r} for {value!r}"
        header = next((e.proto.body for e in self.app.get("html") if " rows" in e.proto.body), "")
        if shown.get("model") in evaluation.models and "Model " in header:
            assert f"Model {shown['model'][:25]}" in header, f"{header} over {shown['model']}"
        name = shown.get("model") or next(iter(evaluation.choices), None)
        if "mode" in shown and not self.app.error and not evaluation.settings.match:
            choice = evaluation.choices[name]
            if choice.policy.slides and not choice.policy.reviews:
                assert (shown["mode"] == "hand") == (choice.goal is None), shown["mode"]

    def check_decision(self, evaluation):
        if not evaluation.has_truth:
            return
        if evaluation.settings.match:
            matched = [evaluation.choices[name] for name in evaluation.candidates]
            assert any(choice.goal for choice in matched), "nothing is matched"
        found = reviews(evaluation, evaluation.reported)
        if evaluation.deciding in {
            review.candidate for review in found if review.outcome == "worse"
        }:
            assert any("despite" in line for line in self.log), "a worse candidate decides"

    def by_command(self, evaluation):
        """The repeat command, read anew from the disk. It names no model unless the user did."""
        words = shlex.split(repetition.command(evaluation))[2:]
        if "--model" in words and not (self.named_a_model or evaluation.saved):
            del words[words.index("--model") : words.index("--model") + 2]
        if corrections := self.session.work.corrections:
            (self.folder / "corrections.csv").write_bytes(as_csv(corrections.as_rows("truth")))
        for typed in (f for f in self.session.opened.files.files if f.name == "to_label.csv"):
            (self.folder / typed.name).write_bytes(typed.content)
        for example in (TWENTY, PAYMENTS, DIGITS, EXAMPLES / "audit.csv"):
            if not (self.folder / example.name).exists():
                (self.folder / example.name).symlink_to(example)
        with contextlib.chdir(self.folder):
            options = cli.report.make_context("report", words).params
            file, truth, test, report = map(
                options.pop, ("file", "truth_file", "test", "from_report")
            )
            del options["print_json"], options["outputs"]
            found = open_evaluation(file, test, report, options, truth)
        return replace(found, settings=replace(found.settings, match=evaluation.settings.match))


def texts_for(box):
    return next((texts for word, texts in TYPED.items() if word in box.label), ())


def values_of(control):
    """AppTest knows the options only as they are worded."""
    if control.type == "multiselect":
        return list(control.options)
    usual = ("", "hand", "f1", "target", "cost", "logistic", "isotonic", "temperature", True, False)
    plain = [word.removeprefix("Model: ").removeprefix("Label: ") for word in control.options]
    plain += [word.removesuffix(" against the rest").removeprefix("its ") for word in plain]
    others = (">=", "<=", 0.0, 0.9, 0.95, "recall", "precision", "flagged", "accuracy", "coverage")
    by_word = {}
    for value in (*control.options, *plain, *usual, *others, "tp", "fp", "fn", "tn"):
        with contextlib.suppress(LookupError, TypeError):
            if (word := control.format_func(value)) in control.options:
                by_word.setdefault(word, value)
    return list(by_word.values()) or [control.value]


def appeal(control):
    """The many boxes for rare roles and single rows would crowd out the main controls."""
    main = {
        "mode",
        "slider0",
        "model",
        "focus",
        "recalibrate",
        "baseline",
        "match",
        "band",
        "by",
        "threshold_by",
        "group",
    }
    if control.key in main or control.label.startswith(
        ("Freeze", "Back to", "Draw the", *DECIDING)
    ):
        return 12
    rare = (
        "Label of row",
        "Role of the column",
        "20 rows",
        "Payment fraud",
        "Ten digits",
        "Few labels",
        "Start afresh",
    )
    return 1 if control.label.startswith(rare) else 3


def walk(seed, scene=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        # AppTest renders nothing from an st.App file, so this runs the router in its place.
        mock.patch("streamlit.App", lambda main, **_: main()),
        mock.patch("streamlit.components.v2.component", slider_in_place_of),
    ):
        person = Walk(seed, seed if scene is None else scene, Path(folder))
        try:
            for _ in range(ACTIONS):
                person.act()
        except Exception as fault:
            fault.add_note("\n".join([f"Seed {seed}:", *person.log]))
            raise


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    seeds, faults = range(*map(int, sys.argv[1:])), 0
    for seed in seeds:
        try:
            walk(seed)
        except Exception as fault:
            faults += 1
            print(*traceback.format_exception(fault, limit=-2), sep="", flush=True)
    print(f"{len(seeds)} walks, {faults} with a fault")
    sys.exit(bool(faults))
