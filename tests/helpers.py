"""Synthetic data, and short ways to ask evalcore about it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import evalcore
from evalcore.blocks import Text
from evalcore.evaluation.comparison.release import with_verdict
from evalcore.loading.entry import open_evaluation, requested
from evalcore.loading.file import File
from evalcore.loading.file_sets import FileSet
from evalcore.report import outline
from evalcore.report.json_format import as_json
from evalcore.report.writers.terminal import blocks_as_text
from evalcore.session import uploads
from evalcore.session.state import Session

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = Path(evalcore.__file__).with_name("examples")
TWENTY, PAYMENTS, DIGITS = (EXAMPLES / f"{name}.csv" for name in ("twenty", "payments", "digits"))
HOSTILE = [
    "</script><script>window.hacked=1</script>",
    "<img src=x onerror=window.hacked=1>",
    "![x](http://127.0.0.1:9/a.png) [y](http://127.0.0.1:9)",
    "=1+1",
    'it\'s "환불" | **bold** $x$ {tp}',
]


def opened(data, **options):
    """Text and bytes stand for a file's content."""
    if isinstance(data, str | bytes):
        content = data.encode() if isinstance(data, str) else data
        return with_verdict(requested(FileSet((file(content),)), options))
    test, earlier = options.pop("test", None), options.pop("from_report", None)
    truth = options.pop("truth_file", None)
    return open_evaluation(data, test, earlier, options, truth)


def file(data, name="file.csv", **saving):
    content = (
        data.to_csv(index=False, **saving).encode() if isinstance(data, pd.DataFrame) else data
    )
    return File(content, data.name if isinstance(data, Path) else name)


def holding(data, name="file.csv", **options):
    """A session with this frame or file open. It takes options from the command's report."""
    files = [file(data, name)]
    if options:
        files.append(File(as_json(opened(files[0].content, **options)).encode(), "options.json"))
    session = uploads.drop(Session(), *files)
    assert session.inputs, session.pending.error
    return session


def report(data, **options):
    return json.loads(as_json(opened(data, **options)))


def row(document, metric, **keys):
    """The one result with exactly these keys; the model may be left out if there is one."""
    keys = {key.rstrip("_"): value for key, value in keys.items()}
    compared = {
        "split",
        "segment",
        "class",
        "average",
        "decile",
        "prevalence",
        "versus",
        "fold",
        "period",
        *keys,
    }
    (found,) = (
        r
        for r in document["results"]
        if r["metric"] == metric and all(r.get(key) == keys.get(key) for key in compared)
    )
    return found


def value(document, metric, **keys):
    return row(document, metric, **keys)["value"]


def cells(document, **keys):
    return tuple(value(document, name, **keys) for name in ("tp", "fp", "fn", "tn"))


def counted(actual, flagged):
    actual, flagged = np.asarray(actual, bool), np.asarray(flagged, bool)
    pairs = ((True, True), (False, True), (True, False), (False, False))
    return tuple(int(((actual == a) & (flagged == f)).sum()) for a, f in pairs)


def codes(document):
    return {finding["code"] for finding in document["findings"]}


def binary(rows=200, prevalence=0.3, seed=0, gap=2.0, decimals=4):
    random = np.random.default_rng(seed)
    actual = (random.random(rows) < prevalence).astype(int)
    logit = random.normal(size=rows) + gap * (actual - 0.5)
    return pd.DataFrame({"y_true": actual, "score": (1 / (1 + np.exp(-logit))).round(decimals)})


def multiclass(classes=("cat", "dog", "fox"), rows=150, seed=0, gap=2.0):
    random = np.random.default_rng(seed)
    actual = random.integers(len(classes), size=rows)
    scores = random.normal(size=(rows, len(classes)))
    scores[np.arange(rows), actual] += gap
    scores = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    columns = {f"p_{name}": scores[:, i] for i, name in enumerate(classes)}
    return pd.DataFrame({"actual": np.array(classes)[actual], **columns})


@st.composite
def binary_frames(draw):
    """Both classes, many ties, and a column `mass` of weights and `times` of counts."""
    score = st.integers(0, 10).map(lambda tenths: tenths / 10) | st.floats(0.001, 0.999)
    case = st.tuples(st.integers(0, 1), score, st.floats(0.1, 10), st.integers(1, 4))
    frame = pd.DataFrame(
        draw(st.lists(case, min_size=2, max_size=40)), columns=["y_true", "score", "mass", "times"]
    )
    frame.loc[:1, "y_true"] = [0, 1]
    return frame


def message(document, code):
    return " ".join(f["message"] for f in document["findings"] if f["code"] == code)


def saved(folder, data, **options):
    """The path of a JSON report on this data."""
    (folder / "earlier.json").write_text(as_json(opened(data, **options)), "utf-8")
    return folder / "earlier.json"


def clustered(clusters=60, size=8, seed=0, shared=0.9):
    """Each patient has one truth, and rows that mostly share their luck."""
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(clusters), size)
    actual = (random.random(clusters) < 0.4)[patient] * 1
    noise = shared**0.5 * random.normal(size=clusters)[patient] + (
        1 - shared
    ) ** 0.5 * random.normal(size=len(patient))
    score = 1 / (1 + np.exp(-(noise + 1.5 * (actual - 0.5))))
    return pd.DataFrame({"patient_id": patient, "y_true": actual, "score": score})


def multilabel(names=("a", "b", "c"), rows=300, seed=0):
    each = {name: binary(rows, seed=seed + i) for i, name in enumerate(names)}
    return pd.DataFrame(
        {f"true_{n}": f.y_true for n, f in each.items()}
        | {f"p_{n}": f.score for n, f in each.items()}
    )


def whole_text(evaluation):
    """As a terminal would have it, with every fold open."""
    sections = outline.first_page(evaluation) + outline.folds(evaluation, with_appendix=False)
    return blocks_as_text([b for s in sections for b in (Text(s.heading), *s.blocks)])
