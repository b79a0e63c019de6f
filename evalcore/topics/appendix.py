"""What it takes to apply and repeat the results."""

from evalcore.blocks import Block, Cell, Code, Grid, Section, Text
from evalcore.columns.formulas.code import NoSuchCode
from evalcore.evaluation import repetition
from evalcore.evaluation.evaluation import Evaluation
from evalcore.policy.export import as_python, as_sql
from evalcore.policy.policy import Policies
from evalcore.topics.registry import APPENDIX, section

_LONGEST_CODE = 60_000
_EVERY_DIGIT = (
    "The code has every digit of the threshold, and is the one to deploy. The summary shows the "
    "shortest number that gives the same counts on these rows."
)


@section(APPENDIX)
def applying(evaluation: Evaluation) -> Section | None:
    deciding = (None, *(policy.score.name for policy in evaluation.acting))
    if not evaluation.acting or evaluation.deciding not in deciding:
        return None
    return Section(
        "Apply the threshold, in Python or SQL", exported(evaluation, evaluation.deployed())
    )


def exported(evaluation: Evaluation, policies: Policies, dialect: str = "duckdb") -> list[Block]:
    table = evaluation.dataset.head
    try:
        blocks = [
            _code("python", as_python(policies, table)),
            _code("sql", as_sql(policies, table, dialect)),
        ]
    except NoSuchCode as error:
        return [Text(error.message, "aside")]
    if any(evaluation.as_shown(policy.score.name) != policy for policy in policies):
        blocks.append(Text(_EVERY_DIGIT, "aside"))
    return blocks


@section(APPENDIX + 10, truth=None)
def how_to_repeat(evaluation: Evaluation) -> Section:
    tables = [
        t for t in (evaluation.dataset.table, evaluation.dataset.test_table) if t and t.sha256
    ]
    rows: list[list[Cell]] = [[f"SHA-256 of {table.name}", table.sha256 or ""] for table in tables]
    rows.append(["Beta", f"{evaluation.settings.beta:g}"])
    rows.append(["Seed", str(evaluation.settings.seed)])
    rows.append(
        [
            "Versions",
            ", ".join(f"{name} {version}" for name, version in repetition.versions().items()),
        ]
    )
    return Section("Repeat it", [_code("bash", repetition.command(evaluation)), Grid([], rows)])


def _code(language: str, text: str) -> Block:
    if len(text) > _LONGEST_CODE:
        return Text(
            f"With this many columns the {language} is too long to show. The JSON report has "
            "every setting.",
            "aside",
        )
    return Code(language, text)
