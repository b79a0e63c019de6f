"""The manual's examples run, its links lead somewhere, and it names all that is public."""

import ast
import doctest
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from evalcore import api, cli, result
from evalcore.blocks import METHODS
from evalcore.stats.metrics import METRICS
from tests import manual
from tests.helpers import EXAMPLES, ROOT, TWENTY, report

# CI itself runs the set-up commands, and tests/browser/test_hosting.py runs the other two.
ELSEWHERE = {("sh", "setup"), ("sh", "server"), ("nginx", "")}
SHAPES = {
    "score.csv": ("binary", {"score"}),
    "classes.csv": ("multiclass", {"prob"}),
    "predicted.csv": ("multiclass", {"predicted"}),
    "confidence.csv": ("binary", {"prediction_score"}),
    "models.csv": ("binary", {"score_old", "score_new"}),
    "indicators.csv": ("multilabel", {"p"}),
    "lists.csv": ("multilabel", {"predicted"}),
}


def assert_it_comments(script, folder):
    """With a function in place of `gh`, which keeps the comment."""
    stand_ins = (
        f'gh() {{ cp "$5" comment.md; }}; evalcore() {{ "{sys.executable}" -m evalcore "$@"; }}\n'
    )
    for margin, status in (("", 0), ("+0.5", 1)):
        gated = script.replace(">=baseline", f">=baseline{margin}")
        done = subprocess.run(["bash", "-e", "-c", stand_ins + gated], capture_output=True)
        comment = (folder / "comment.md").read_text("utf-8")
        assert (done.returncode, "Failed" in comment) == (status, bool(status)), done.stderr


@pytest.mark.parametrize("page", [page for page in manual.PAGES if manual.examples(page)])
def test_every_example_runs(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (tmp_path / "mlruns").as_uri())
    printed = ""
    for language, tag, content in manual.examples(page):
        if language == "csv":
            (tmp_path / tag).write_text(content, "utf-8")
        elif language == "python":
            exec(content, names := {})
            for name in (name for name in names if name.startswith("test_")):
                names[name]()
        elif language == "bash":
            assert_it_comments(content, tmp_path)
        elif language == "text":
            for line in content.splitlines():
                assert line in " ".join(printed.split())
        elif (language, tag) not in ELSEWHERE:
            for line in content.splitlines():
                command, *arguments = shlex.split(line)
                done = CliRunner().invoke(cli.cli, arguments, catch_exceptions=False)
                assert (command, done.exit_code) == ("evalcore", 0), done.output
                printed = done.output


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_is_read_as_the_manual_says(name):
    found = report({tag: content for _, tag, content in manual.examples("input.md")}[name])
    assert (found["task"], {row["model"] for row in found["results"]}) == SHAPES[name]


@pytest.mark.parametrize("page", manual.PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", manual.text(page)):
        assert (manual.PAGES[page].parent / target).exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.+)", manual.text(target.rpartition("/")[2] or page), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def finding_codes():
    """A code that isn't written out where its finding is made can't be checked, and fails."""
    trees = (ast.parse(path.read_text("utf-8")) for path in (ROOT / "evalcore").rglob("*.py"))
    calls = (n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Call))
    codes = [call.args[0] for call in calls if getattr(call.func, "id", "") == "Finding"]
    either = (
        c
        for code in codes
        for c in ([code.body, code.orelse] if isinstance(code, ast.IfExp) else [code])
    )
    return set(map(ast.literal_eval, either))


def test_it_names_every_metric_method_finding_option_and_key():
    findings = finding_codes()
    options = [option.opts[-1] for option in cli.report.params if option.name != "file"]
    assert {"one_class", "few_positives"} <= findings and "--truth" in options
    names = [*METRICS, *METHODS, *findings, *options, *report(TWENTY, find_slices=True)]
    assert [name for name in names if f"`{name}`" not in manual.text("reference.md")] == []


@pytest.mark.parametrize("module", [api, result])
def test_the_examples_in_public_docstrings_run(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted >= 4 and not outcome.failed
