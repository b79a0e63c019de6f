import duckdb
import numpy as np
import pandas as pd
import pytest

import evalcore
from evalcore.errors import InputError
from tests.helpers import PAYMENTS, binary, cells, counted, message, report, saved, value

FRAME = binary(600).assign(
    age=np.where(np.arange(600) % 50, np.arange(600) % 60, np.nan),
    region=np.resize(["North", "south", None], 600),
    opened=np.resize(["2025-12-31", "2026-01-01", "2026-01-20", "2026-02-02"], 600),
)


@pytest.mark.parametrize("source", [lambda frame: frame, duckdb.from_df])
@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("age >= 18", FRAME.age >= 18),
        ("age!=7", FRAME.age.notna() & (FRAME.age != 7)),
        ("Region=north", FRAME.region == "North"),
        ("region!=north", FRAME.region == "south"),
        ("opened<2026-01-01", FRAME.opened == "2025-12-31"),
        ("opened<=2026-01", FRAME.opened < "2026-02"),
        (["age<30", "region=south"], (FRAME.age < 30) & (FRAME.region == "south")),
    ],
)
def test_only_those_rows_are_judged(rules, kept, source):
    found = report(source(FRAME), where=rules)
    assert cells(found) == counted(FRAME.y_true[kept], FRAME.score[kept] >= 0.5)
    assert "--where" in found["command"]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("age", "such as age>=18"),
        ("age>900", "No row"),
        ("region=west", "never holds"),
        ("height>2", "no column"),
        ("opened<03/04/26", "such as 2026-05-01"),
    ],
)
def test_a_rule_that_fits_nothing_is_an_error(rule, said):
    with pytest.raises(InputError, match=said):
        report(FRAME, where=rule)


def test_the_policy_still_decides_every_row_then_and_later(tmp_path):
    assert evalcore.evaluate(FRAME, where="age>=18").apply(FRAME).decision.notna().all()
    earlier = saved(tmp_path, FRAME, where="age>=18")
    assert report(FRAME, from_report=earlier)["data"]["rows"] == len(FRAME)
    later = report(FRAME.drop(columns="y_true"), from_report=earlier, where="age<18")
    assert value(later, "flagged", split="all_rows") == (FRAME.score[FRAME.age < 18] >= 0.5).sum()


@pytest.mark.parametrize("part", ["validation", "test"])
def test_a_rule_may_leave_one_part_of_the_split(part):
    rows = pd.read_csv(PAYMENTS).query("split == @part")
    found = report(PAYMENTS, score="boosted", where=f"split={part}")
    assert cells(found, split=part) == counted(rows.fraud, rows.boosted >= 0.5)
    assert f"Evaluated on the 3,000 {part} rows" in message(found, "default_applied")
