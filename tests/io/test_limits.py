import gzip
import sys

import numpy as np
import pandas as pd
import pytest

from evalcore import InputError, limits
from tests.helpers import binary, report


@pytest.mark.parametrize("rows", [6_000, 300_000])
def test_an_id_as_the_truth_is_refused(rows):
    with pytest.raises(InputError, match=r'"id".*limit.*5,000'):
        report(binary(rows).assign(id=np.arange(rows)), truth="id", score="score")


def test_too_many_columns_models_and_segments():
    with pytest.raises(InputError, match="Columns: 10,001, and the limit is 10,000"):
        report(",".join(f"c{i}" for i in range(10_001)) + "\n" + ",".join("1" * 10_001))
    frame = binary(300)
    models = pd.DataFrame({f"m{i}": frame.score for i in range(21)})
    with pytest.raises(InputError, match="Models: 21"):
        report(frame.join(models), score=list(models))
    with pytest.raises(InputError, match='"shop": 300, and the limit is 200'):
        report(frame.assign(shop=[f"s{i}" for i in range(300)]), by="shop")


def test_the_unpacked_size_counts(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="over the limit"):
        report(gzip.compress(b"y_true,score\n" + b"1,0.5\n" * 50_000))
    with pytest.raises(InputError, match="unpacks to over"):
        report(binary().assign(note="x" * 5000).to_parquet())


def test_a_large_file_without_duckdb_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    monkeypatch.setitem(sys.modules, "duckdb", None)
    binary().to_csv(tmp_path / "large.csv")
    with pytest.raises(InputError, match="pip install duckdb"):
        report(tmp_path / "large.csv")


def test_a_row_of_megabytes_is_read():
    frame = binary(100).assign(note=["x" * 2_500_000] + ["short"] * 99)
    assert report(frame.to_csv(index=False))["data"]["rows"] == 100
