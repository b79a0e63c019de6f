"""Marked secrets, in every column without a role and among the truths and the answers."""

import base64
import gzip
import io
import re
import zipfile

import numpy as np
import pytest

from evalcore.report import files
from tests.helpers import binary, multiclass, opened, whole_text

WHO = np.arange(600) % 10
SECRETS = {
    "ssn": [f"900-45-{7310 + i}" for i in WHO],
    "holder": [f"Zelda Quixot{'abcdefghij'[i]}" for i in WHO],
    "owner": [f"quixot{i}" for i in WHO],
    "card": 4111731000000000 + WHO,
    "remark": [f"rang about the quixot matter, visit {i}" for i in WHO],
}


def everything_written(evaluation):
    texts = [whole_text(evaluation)]
    for suffix in (suffix for suffix in files.KINDS if suffix != ".csv" or evaluation.acting):
        content = files.render(evaluation, suffix)
        if suffix == ".xlsx":
            book = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(book.read, book.namelist()))
        elif suffix == ".html":
            payload = re.search(rb'id="payload"[^>]*>([^<]*)', content)
            content = content[: payload.start()] + gzip.decompress(base64.b64decode(payload[1]))
        texts.append(content.decode())
    return " ".join(texts).casefold()


def holds_a_secret(evaluation):
    return bool(re.search(r"quixot|900-45|4\.?111731", everything_written(evaluation)))


@pytest.mark.parametrize("column", SECRETS)
def test_a_weak_spot_names_nobody(column):
    frame = binary(600, gap=4).assign(**{column: SECRETS[column]})
    frame["score"] = frame.score.mask(WHO == 3, 1 - frame.score)
    evaluation = opened(frame, find_slices=True)
    assert f"where {column} has one particular value" in everything_written(evaluation)
    assert not holds_a_secret(evaluation)
    assert holds_a_secret(opened(frame, find_slices=True, include_rows=True))


@pytest.mark.parametrize("column", ["ssn", "holder", "remark"])
@pytest.mark.parametrize("where", ["answer", "binary answer", "binary truth"])
def test_a_stray_truth_or_answer_is_counted_and_not_quoted(column, where):
    frame = multiclass(rows=600).assign(predicted=lambda f: f.actual[::-1].to_numpy())
    frame = frame[["actual", "predicted"]]
    if where != "answer":
        frame = binary(600).assign(y_true=lambda f: f.y_true.map({0: "no", 1: "yes"}))
        frame = frame if where == "binary truth" else frame.assign(score=frame.y_true)
        frame = frame if where == "binary truth" else frame.rename(columns={"score": "y_pred"})
    frame.iloc[:2, 0 if where == "binary truth" else 1] = SECRETS[column][:2]
    assert not holds_a_secret(opened(frame))


@pytest.mark.parametrize("where", ["human_1", "y_true"])
def test_a_short_note_in_place_of_a_label_is_counted_and_not_quoted(where):
    frame = binary(600).assign(y_true=lambda f: f.y_true.map({0: "no", 1: "yes"}))
    if where == "human_1":
        frame = frame.assign(**{f"human_{n}": frame.y_true for n in range(3)}).drop(
            columns="y_true"
        )
    frame.loc[:1, where] = ["quixot has flu", "ask quixot"]
    assert "2 rare values are left out" in everything_written(opened(frame))
    assert not holds_a_secret(opened(frame))
