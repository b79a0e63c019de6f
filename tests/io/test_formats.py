"""The same predictions, saved in each way that people save them."""

import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from evalcore import InputError
from evalcore.io.cells.labels import labels
from evalcore.io.table import Table
from evalcore.topics.findings import findings
from tests.helpers import binary, cells, codes, multiclass, opened, report, value

SAMPLES = {
    "binary": binary(70),
    "words": binary(70)
    .assign(y_true=lambda f: f.y_true.map({0: "ham", 1: "spam"}))
    .rename(columns={"y_true": "actual", "score": "prob_spam"}),
    "multiclass": multiclass(rows=70).round(4),
    "confidence": multiclass(rows=70).pipe(
        lambda f: pd.DataFrame(
            {
                "actual": f.actual,
                "predicted": f.iloc[:, 1:].idxmax(axis=1).str[2:],
                "confidence": f.iloc[:, 1:].max(axis=1).round(4),
            }
        )
    ),
}


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def workbook(sheets, **options):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, **options)
    return file.getvalue()


WAYS = {
    "semicolons": lambda f: csv(f, sep=";"),
    "tabs": lambda f: csv(f, sep="\t"),
    "pipes": lambda f: csv(f, sep="|"),
    "spaces": lambda f: csv(f, sep=" "),
    "aligned": lambda f: f.to_string(index=False),
    "comma and space": lambda f: csv(f).replace(",", ", "),
    "decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "percentages": lambda f: csv(f, float_format=lambda v: f"{100 * v:.2f}%"),
    "all quoted": lambda f: csv(f, quoting=1),
    "crlf": lambda f: csv(f, lineterminator="\r\n"),
    "cr": lambda f: csv(f, lineterminator="\r"),
    "bom": lambda f: csv(f).encode("utf-8-sig"),
    "utf-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "cp949": lambda f: csv(f.assign(메모="확인이 필요합니다")).encode("cp949"),
    "title": lambda f: "Results of the May run\n\n" + csv(f),
    "comments": lambda f: (
        "# Exported: 2024-11-14\n# Source: lab\n" + csv(f.assign(who="Ann 1 Lee"))
    ),
    "sep line": lambda f: "sep=;\n" + csv(f, sep=";"),
    "empty rows": lambda f: csv(f).replace("\n", "\n\n", 9) + ",\n\n",
    "trailing separators": lambda f: csv(f).replace("\n", ",\n"),
    "repeated header": lambda f: csv(f[:30]) + csv(f[30:]),
    "no units": lambda f: csv(f).replace("\n", "\n" + ",".join("-" * f.shape[1]) + "\n", 1),
    "totals row": lambda f: csv(f) + "Total" + ",12.5" * (f.shape[1] - 1) + "\n",
    "pandas index": lambda f: csv(f, index=True),
    "R row names": lambda f: csv(f, index=True, index_label=False, sep=" ", quoting=2),
    "upper case": lambda f: csv(f.rename(columns=str.upper)),
    "gzip": lambda f: gzip.compress(csv(f).encode()),
    "excel": lambda f: workbook({"Notes": pd.DataFrame({"about": ["May"]}), "Data": f}, startrow=2),
    "parquet": lambda f: f.to_parquet(),
    "json lines": lambda f: f.to_json(orient="records", lines=True),
}


def outcome(data):
    found = report(data)
    results = [(r["metric"], r.get("class"), r["value"]) for r in found["results"]]
    return found["task"], found["data"]["classes"], found["data"]["rows_dropped"], results


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_every_way_of_saving_gives_the_same_results(sample, way):
    assert outcome(WAYS[way](SAMPLES[sample])) == outcome(SAMPLES[sample])


def test_no_header():
    assert outcome(csv(SAMPLES["binary"], header=False)) == outcome(SAMPLES["binary"])


@pytest.mark.parametrize(
    "names",
    [
        ("été", "élevé", "modéré"),
        ("да", "нет", "может"),
        ("düşük", "ölü", "yüksek"),
        ("✅", "❌", "≤50"),
    ],
)
def test_utf8_is_never_taken_for_another_encoding(names):
    text = "actual,predicted\n" + "".join(f"{a},{p}\n" for a in names for p in names) * 5
    assert set(report(text)["data"]["classes"]) == set(names)


def test_an_encoding_can_be_named():
    text = "actual,predicted\nété,été\nmaïs,été\nthé,thé\n"
    for encoding in ("cp1252", "utf-16le"):
        assert set(report(text.encode(encoding), encoding=encoding)["data"]["classes"]) == {
            "été",
            "maïs",
            "thé",
        }
    with pytest.raises(InputError, match="not text in the encoding utf-8"):
        report(text.encode("cp1252"), encoding="utf-8")


def test_a_guessed_encoding_is_shown_with_its_words():
    text = "actual,predicted\n" + "배송,환불\n환불,환불\n결제 오류,배송\n" * 9
    (told,) = (f for f in findings(opened(text.encode("cp949"))) if "encoding" in f.code)
    assert "배송" in told.cells and "배송" not in told.message
    assert "encoding_guessed" not in codes(report(text))


def test_two_likely_sheets_are_asked_about():
    data = workbook({"May": binary(seed=1), "June": binary(seed=2)})
    with pytest.raises(InputError, match=r"May.*June.*--sheet"):
        report(data)
    assert cells(report(data, sheet="june")) == cells(report(binary(seed=2)))


def test_a_comma_that_could_mean_thousands_is_asked_about():
    text = 'y_true,score\n1,"1,234"\n0,"2,500"\n'
    with pytest.raises(InputError, match="--decimal"):
        report(text)
    assert cells(report(text, decimal="point", threshold=2000)) == (0, 1, 1, 0)


def test_dropped_rows_are_counted_with_their_row_numbers():
    found = report("Title\ny_true,score\n1,0.9\n,0.5\n\n0,NA\n0,0.1\n")
    assert (found["data"]["rows"], found["data"]["rows_dropped"]) == (2, 2)
    assert "rows 4 and 6" in next(
        f["message"] for f in found["findings"] if f["code"] == "rows_dropped"
    )


def test_spellings_of_a_label_are_one_class():
    assert report("y_true,score\n1,0.9\n1.0,0.8\n 1 ,0.7\n0,0.1\n")["data"]["classes"] == {
        "0": 1,
        "1": 3,
    }
    found = report("actual,predicted\nCat,cat\ncat,dog\ndog ,fox\nfox,fox\n")
    assert found["data"]["classes"] == {"cat": 2, "dog": 1, "fox": 1} and "labels_merged" in codes(
        found
    )


def test_na_is_a_class_only_where_it_is_predicted():
    rows = "actual,predicted\nEU,EU\nAS,EU\nAF,AS\n"
    assert report(rows + "NA,NA\n")["data"]["classes"]["NA"] == 1
    assert report(rows + "NA,EU\n")["data"]["rows_dropped"] == 1


GOOD = "y_true,score\n1,0.9\n0,0.2\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("y_true,score\n", "no data rows"),
        (GOOD + "1,n/a?\n", r'"score".*"n/a\?" in row 4'),
        (GOOD + "1,0.3,7\n0,0.1\n", "Row 4 has 3 cells"),
        (GOOD + "1", "Row 4 has 1 cell.*cut short"),
        (GOOD + '1,"0.3\n0,0.1\n', "Row 4 has a quotation mark"),
        ("y,score,score\n1,0.9,0.8\n", 'duplicate name "score"'),
        ("y,,score\n1,0.9,0.8\n0,0.1,0.3\n", "Column 2 has values"),
        (bytes(range(256)) * 8, "binary"),
        (gzip.compress(GOOD.encode())[:-9], "cut short"),
        (binary().to_parquet()[:300], "cut short"),
        (workbook({"a": binary()})[:900], "not a workbook"),
        ('{"y": 1, "score": 0.4}\n{"y": 0, "sco', "Row 2 is not valid JSON"),
        (csv(binary().assign(y_true=lambda f: f.score * 9)), '"y_true" holds continuous'),
    ],
    ids=lambda item: item if isinstance(item, str) and "\n" not in item else "",
)
def test_broken_input_names_its_place(data, message):
    with pytest.raises(InputError, match=message):
        report(data)


@pytest.mark.parametrize("last", ["1", "10", "", None])
def test_a_long_column_of_short_labels_is_counted_rightly(last):
    cells = ["0", "1", "x", "0"] * 60_000 + [last]
    chunked = pa.chunked_array([cells[:7], cells[7:]], pa.string())
    found = labels(Table("long", pa.table({"y": chunked}), range(len(cells))), "y")
    assert np.array([*found.names, ""])[found.codes].tolist() == [cell or "" for cell in cells]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_comes_late_in_a_long_file(encoding):
    rows = "1,0.9,north\n0,0.2,north\n" * 20_000 + "1,0.3,Orléans\n"
    found = report(f"y_true,score,town\n{rows}".encode(encoding), by="town")
    assert value(found, "fn", segment="Orléans") == 1


def test_an_encoding_may_have_the_name_that_python_gives_it():
    content = "y_true,score\n1,0.9\n0,0.2\n".encode("utf-8-sig")
    assert cells(report(content, encoding="utf-8-sig")) == (1, 0, 0, 1)
