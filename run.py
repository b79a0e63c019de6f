"""Set evalcore up in .venv, then open the dashboard or run the checks.

python3 run.py [FILE]        the dashboard
python3 run.py test          ruff, mypy and the tests, with the main job in a browser
python3 run.py test --all    also the slow ones, and the unit tests on the oldest libraries
python3 run.py benchmark     the simulations and timings; takes the names of some to run only those
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def run(*arguments: str, cwd: "Path | None" = ROOT, python: Path = PYTHON) -> None:
    status = subprocess.call([str(python), "-m", *arguments], cwd=cwd)
    if status:
        sys.exit(status)


def install(*requirements: str) -> None:
    """Only once for each state of the dependency lists."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = (
        VENV / f"installed-{hashlib.sha256(lists + repr(requirements).encode()).hexdigest():.12}"
    )
    if stamp.exists():
        return
    print("Installing into .venv; the first time takes a few minutes.", flush=True)
    if not (VENV / "ready").exists():
        venv.create(VENV, with_pip=True)
        (VENV / "ready").touch()
    run("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", *requirements)
    run("compileall", "-q", "evalcore")  # as pip does for a wheel; it halves the command's start
    stamp.touch()


def install_browser() -> None:
    if not (os.environ.get("CHROMIUM") or any(map(shutil.which, BROWSERS))):
        run("playwright", "install", "--with-deps", "chromium")


def test(everything: bool) -> None:
    install(".[test,spark]" if everything else ".[test]")
    install_browser()
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    run(
        "pytest",
        "--numprocesses=2",
        "--dist=loadfile",
        *(["-m", "", "--cov"] if everything else []),
    )
    if everything:
        test_on_lowest()


def test_on_lowest() -> None:
    """The unit tests once more, on the oldest version of each library that is declared to work."""
    declared = (ROOT / "requirements.txt").read_text("utf-8") + (ROOT / "pyproject.toml").read_text(
        "utf-8"
    )
    pins = {
        f"{name}=={version}"
        for name, version in re.findall(r"([\w-]+)>=([\d.]+)", declared)
        if name != "pyspark"
    }
    lowest = VENV / "lowest"
    venv.create(lowest, with_pip=True)
    python = lowest / PYTHON.relative_to(VENV)
    references = ("fairlearn", "krippendorff")
    tools = (*references, "hypothesis", "openpyxl", "polars", "pytest", "pytest-xdist")
    run("pip", "install", "--quiet", "--disable-pip-version-check", *pins, *tools, python=python)
    parts = ("io", "columns", "stats", "policy", "evaluation", "report", "session")
    run("pytest", "--numprocesses=2", *(f"tests/{part}" for part in parts), python=python)


def benchmark(names: list[str]) -> None:
    import tomllib  # here, so that an older Python gets as far as the message in main()

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    install(".[test]", *project["dependency-groups"]["benchmark"])
    install_browser()
    run("benchmarks", *names)


def main() -> None:
    arguments = sys.argv[1:]
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit("evalcore needs Python 3.11 or later.")
    if arguments in (["test"], ["test", "--all"]):
        test(everything="--all" in arguments)
    elif arguments[:1] == ["benchmark"]:
        benchmark(arguments[1:])
    elif arguments[:1] in (["test"], ["-h"], ["--help"]):
        print(__doc__)
    else:
        install(".")
        run("evalcore", "serve", *arguments, cwd=None)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
