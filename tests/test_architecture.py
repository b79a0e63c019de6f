import ast
import re
import subprocess
import sys

from evalcore.policy.policy import KINDS
from tests.helpers import ROOT, TWENTY

# A module may import from its own part, and from the layers above its own in this list.
SHARED = "caching errors findings grouping limits options parsing phrasing plugins predictions"
LAYERS = [
    {"design"},
    {*SHARED.split(), "progress", "version"},
    {"io", "stats"},
    {"columns"},
    {"policy"},
    {"evaluation"},
    {"charts"},
    {"blocks"},
    {"topics"},
    {"report"},
    {"loading"},
    {"labelling"},
    {"session"},
    {"result", "serving", "cli_help"},
    {"api"},
    {"cli", "__init__"},
    {"__main__"},
]
CORE = sorted((ROOT / "evalcore").rglob("*.py"))
PAGES = [ROOT / "app.py", *sorted((ROOT / "pages").rglob("*.py"))]


def nodes(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def imported(path):
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_run_one_way():
    depth = {part: number for number, layer in enumerate(LAYERS) for part in layer}
    for path in CORE:
        own = path.relative_to(ROOT / "evalcore").parts[0].removesuffix(".py")
        for package, *rest in imported(path):
            assert package not in ("streamlit", "pages", "tests", "benchmarks"), path
            if package == "evalcore" and rest[0] != own:
                assert depth[rest[0]] < max(depth[own], 2 * bool(depth[own])), (
                    f"{path} imports {rest[0]}"
                )


def test_pages_hold_no_arithmetic():
    assert len(PAGES) > 7
    for path in PAGES:
        assert not {parts[0] for parts in imported(path)} & {"numpy", "scipy", "sklearn"}, path


def test_pages_load_and_decide_only_through_the_session():
    behind = {"read_bytes", "open_source", "load", "choose_policies", "best_threshold", "TASKS"}
    for path in PAGES:
        assert not {parts[-1] for parts in imported(path)} & behind, path
        is_page = path.parent.name == "pages"
        assert not (is_page and "session_state" in path.read_text("utf-8")), path
        assert all(parts[:2] == ["pages", "ui"] for parts in imported(path) if parts[0] == "pages")


def test_only_the_tasks_know_their_names():
    asks = re.compile(r"""(==|!=|\bin) *[({]?"(binary|multiclass|multilabel)" """.strip())
    assert asks.search('task == "binary"')
    assert [path for path in (*CORE, *PAGES) if asks.search(path.read_text("utf-8"))] == []


def test_only_the_design_reads_what_a_variance_is_made_of():
    reads = re.compile(r"\.squares\b|cells\.clusters\b|\.multinomial\(|standard_gamma")
    readers = {path.parent.name for path in CORE if reads.search(path.read_text("utf-8"))}
    assert readers == {"design"}


def test_the_command_needs_neither_streamlit_nor_scikit_learn(tmp_path):
    command = ["-X", "importtime", "-m", "evalcore", "report", TWENTY, "-o", tmp_path / "a.html"]
    done = subprocess.run(
        [sys.executable, *command], cwd=ROOT, capture_output=True, text=True, check=True
    )
    loaded = set(re.findall(r"\| +(\w+)\.", done.stderr))
    assert "numpy" in loaded and not loaded & {"streamlit", "sklearn"}


def test_only_the_policy_package_knows_the_kinds():
    outside = [path for path in (*CORE, *PAGES) if ROOT / "evalcore/policy" not in path.parents]
    names = {kind.__name__ for kind in KINDS.values()}
    assert "Band" in names
    for path in outside:
        assert all(parts[:3] != ["evalcore", "policy", "kinds"] for parts in imported(path)), path
        assert "KINDS" not in (parts[-1] for parts in imported(path)), path
