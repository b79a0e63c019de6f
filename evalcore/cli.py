"""The `evalcore` command."""

import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TextIO

import click

from evalcore import phrasing, serving
from evalcore.blocks import Text
from evalcore.cli_help import GroupedHelp
from evalcore.errors import MOST_ANSWERS, InputError, Question, flag
from evalcore.evaluation.gates.requirements import failures
from evalcore.evaluation.repetition import option_words
from evalcore.evaluation.tasks import TASKS
from evalcore.io import row_writer
from evalcore.labelling.pool import pool_in
from evalcore.labelling.sample import sample_for
from evalcore.labelling.sheet import sheet_of
from evalcore.loading.entry import file_set, open_evaluation, paths_among, unmet_goal
from evalcore.loading.file import saved_at
from evalcore.options import OPTIONS, Reading, Settings
from evalcore.parsing import parse_threshold
from evalcore.policy.apply import of_model, share_in, with_kind_of
from evalcore.policy.apply_file import apply_to_file
from evalcore.progress import progress
from evalcore.report import files
from evalcore.report.json_format import as_json
from evalcore.report.writers import html
from evalcore.report.writers.terminal import as_text, blocks_as_text
from evalcore.topics.findings import findings
from evalcore.version import __version__

_CLOSED_PIPE = 141
_EXAMPLES = f"""\b
Examples:
  evalcore report predictions.csv -o report.html
  evalcore report p.csv --optimize precision --subject-to 'recall>=0.8' --guarantee 0.95
  evalcore report p.csv --optimize cost --cost-fp 5 --cost-fn amount --subject-to 'flagged<=500'
  evalcore report validation.csv --test test.csv --optimize f1 -o may.json
  evalcore apply unlabelled.csv --from-report may.json -o decisions.csv
  evalcore sample scored.csv --size 500 --threshold 0.5 -o to_label.csv
  evalcore report june.csv --from-report may.json --require 'recall>=0.75'

\b
The manual's example files, such as payments.csv, are in:
  {Path(__file__).with_name("examples")}

Exit status: 0 done, 1 a --require failed, 2 bad input or usage; 130, 141 or 143 if it was
stopped."""


_OF_A_SAMPLE = (
    *("threshold", "seed", "unlabelled", "model", "truth", "score", "class_score", "pred"),
    *("confidence_column", "positive", "lower_is_positive", "score_kind", "missing_score"),
    *("id", "stack", "rater", "ordered", "class_order"),
    *vars(Reading()),
)


class _GateFailed(SystemExit):
    """The only exit with the status 1."""


def _values(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...]:
    """An option that was given no value would take the next option for one."""
    flags = {name for parameter in context.command.params for name in parameter.opts}
    if swallowed := next((value for value in given if value in flags and value[0] == "-"), None):
        raise click.UsageError(f"{option.opts[0]} needs a value, and {swallowed} came next.")
    return given


def _last(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> str | None:
    _values(context, option, given)
    if len(set(given)) > 1:
        _complain(
            f"Warning: {option.opts[0]} takes one value, so only the last counts: "
            f"{phrasing.quoted(given[-1])}."
        )
    return given[-1] if given else None


def _with_options(
    command: Callable[..., None], names: Iterable[str] = OPTIONS
) -> Callable[..., None]:
    for name, option in [(name, OPTIONS[name]) for name in names][::-1]:
        kind: dict[str, Any] = {
            "metavar": option.takes.removesuffix("..."),
            "multiple": True,
            "callback": _values if option.repeats else _last,
        }
        kind = kind if option.takes else {"is_flag": True}
        text = option.help + (" It can be repeated." if option.repeats else "")
        hidden = name == "min_confidence"  # it is --threshold, for several classes
        command = click.option(flag(name), help=text, hidden=hidden, **kind)(command)
    return command


@click.group(
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_EXAMPLES,
)
@click.version_option(__version__, message="evalcore %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Judge a classifier and choose its threshold. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        serving.serve(None, {})


@cli.command()
@click.argument("file", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The default is 8501, or the next free one."
)
@click.option(
    "--host", metavar="ADDRESS", help="Listen here in place of 127.0.0.1. There is no log-in."
)
@click.option(
    "--allow-host",
    metavar="NAME",
    multiple=True,
    help="A host name that visitors use, behind a proxy.",
)
@click.option("--url-prefix", metavar="PATH", help="Serve under this path, such as /evalcore.")
def serve(
    file: Path | None,
    port: int | None,
    host: str | None,
    allow_host: tuple[str, ...],
    url_prefix: str | None,
) -> None:
    """Open the dashboard, with FILE already loaded."""
    names = [*allow_host, *([host] if host else [])]
    serving.serve(
        file,
        {
            "server.port": [str(port)] if port else [],
            "server.address": [host] if host else [],
            "server.baseUrlPath": [url_prefix.strip("/")] if url_prefix else [],
            "server.allowedHosts": [*names, "localhost", "127.0.0.1"] if names else [],
        },
    )


@cli.command(cls=GroupedHelp, epilog=_EXAMPLES)
@click.argument("file", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@_with_options
@click.option(
    "--truth-file", metavar="FILE", multiple=True, callback=_last, help="The truth is in this file."
)
@click.option(
    "--test",
    metavar="FILE",
    multiple=True,
    callback=_last,
    help="Apply the threshold, frozen, to this second file.",
)
@click.option(
    "--from-report",
    metavar="PATH",
    multiple=True,
    callback=_last,
    help="Take the columns and the threshold from a JSON report.",
)
@click.option("--json", "print_json", is_flag=True, help="Print JSON in place of text.")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    help="Write a report: .html, .json, .md, .xlsx, or .csv for the threshold table.",
)
def report(
    file: tuple[Path, ...],
    truth_file: str | None,
    test: str | None,
    from_report: str | None,
    print_json: bool,
    outputs: tuple[Path, ...],
    **options: Any,
) -> None:
    """Evaluate the predictions in FILE. Several files are a model each.

    Column options are needed only where a file is ambiguous.
    """
    for path in outputs:
        files.check_destination(path, paths_among(file, test, from_report, options, truth_file))
    if any(path.suffix.lower() == ".html" for path in outputs):
        html.prepare()
    with progress() as step:
        step(f"Reading {phrasing.printable(file[0].name)}")
        evaluation = open_evaluation(file, test, from_report, options, truth_file)
        step("Working out the results and their intervals")
        failed = failures(evaluation)
        printed = as_json(evaluation) if print_json else as_text(evaluation, _rest(outputs))
        step("Writing the reports")
        refusal = unmet_goal(evaluation)
        if refusal is None:
            files.write({path: files.render(evaluation, path.suffix.lower()) for path in outputs})
    _say(printed)
    for finding in findings(evaluation):
        if finding.cells:
            _complain(f"Note: {finding.with_cells().message}")
    if refusal:
        raise refusal
    if failed:
        _complain("\n".join(failed))
        raise _GateFailed(1)


def _rest(outputs: tuple[Path, ...]) -> str:
    whole = [path for path in outputs if path.suffix.lower() in (".html", ".md", ".xlsx")]
    return f"The rest is in {whole[0]}:" if whole else "For the rest, add -o report.html:"


_rows_output = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, readable=False),
    help="Where to write the rows: .csv, .tsv or .parquet.",
)


@cli.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--from-report", metavar="PATH", required=True, help="The JSON report that holds the policy."
)
@click.option("--model", metavar="NAME", help="Another model than the one that the report names.")
@_rows_output
@partial(_with_options, names=(*vars(Reading()), "score_kind", "missing_score"))
def apply(file: Path, from_report: str, model: str | None, output: Path, **options: Any) -> None:
    """Write FILE's rows with a column of decisions. It needs no truth, and may be of any size."""
    files.check_destination(output, [file, Path(from_report)], row_writer.SUFFIXES)
    saved, given = saved_at(Path(from_report)), Settings(**options)
    policies = of_model(
        saved.policies, model or saved.settings.model, "labels" in TASKS[saved.task].traits
    )
    expected = None if given.score_kind else share_in(saved.figures(policies[0].score.name))
    policies = tuple(with_kind_of(policy, given.columns) for policy in policies)
    reading, suffix = saved.reading(given.reading), output.suffix.lower()
    with progress() as step, files.replacing(output) as out:
        step(f"Deciding the rows of {phrasing.printable(file.name)}")
        done = apply_to_file(file, reading, policies, out, suffix, expected)
    _say(phrasing.printable(f"{done}\n"))


@cli.command()
@click.argument("file", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--size", type=int, metavar="N", help="How many rows. The default is 500.")
@click.option(
    "--width",
    metavar="[METRIC=]W",
    help="In place of a size: as many rows as make the 95% intervals this wide, such as 0.1.",
)
@click.option("--move-to", metavar="T", help="Aim at the rows between the threshold and this one.")
@click.option("--from-report", metavar="PATH", help="Take the threshold from a JSON report.")
@click.option("--truth-file", metavar="FILE", help="The labels so far. They are carried over.")
@_rows_output
@partial(_with_options, names=_OF_A_SAMPLE)
def sample(
    file: tuple[Path, ...],
    size: int | None,
    width: str | None,
    move_to: str | None,
    from_report: str | None,
    truth_file: str | None,
    output: Path,
    **options: Any,
) -> None:
    """Choose the rows of FILE to label next. It needs no truth."""
    inputs = paths_among(file, None, from_report, options, truth_file)
    files.check_destination(output, inputs, row_writer.SUFFIXES)
    pool = pool_in(file_set(file, None, from_report, truth_file, options["stack"]), options)
    moved = None if move_to is None else parse_threshold("move_to", move_to)
    planned = sample_for(pool, size, width, moved)
    content = sheet_of(planned, Settings(**options).seed).as_bytes(output.suffix.lower())
    if output.is_file() and output.read_bytes() != content:
        raise InputError(
            f"{phrasing.quoted(output.name)} is there already, and may hold labels. Choose another "
            "name, or delete it."
        )
    files.write({output: content})
    given = [
        word for name in options if name != "seed" for word in option_words(name, options[name])
    ]
    given += ["--from-report", from_report] if from_report else []
    again = shlex.join(["evalcore", "report", *map(str, file), "--truth-file", str(output), *given])
    step = (
        f"Fill in {phrasing.quoted(pool.truth)} with {phrasing.listed(pool.classes, joint='or')}, "
        f"from the top down. You can stop at any row. Then run:"
    )
    _say(blocks_as_text([*planned.blocks, Text(step)]) + phrasing.printable(f"  {again}\n"))


def _listed(question: Question) -> str:
    """With a line for each answer, and what to type for it where that is one word."""
    if len(question.answers) > MOST_ANSWERS:
        return str(question)
    lines = [question.message]
    for answer in question.answers:
        line = f"- {phrasing.quoted(answer.label)}" + f": {answer.evidence}" * bool(answer.evidence)
        match list(answer.options.items()):
            case [(name, str(value))] if value and name in OPTIONS:
                line += f" [{shlex.join(option_words(name, value))}]"
        lines.append(line)
    return "\n".join([*lines, f"Use {question.option}."])


def _say(text: str) -> None:
    try:
        click.echo(text.encode(errors="replace"), nl=False)
    except OSError as error:
        _silence(sys.stdout)
        if isinstance(error, BrokenPipeError):
            sys.exit(_CLOSED_PIPE)
        raise InputError(
            f"The output can't be written: {error.strerror}. Make room for it."
        ) from None


def _silence(stream: TextIO) -> None:
    """Or Python would try to flush it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _complain(message: str) -> None:
    try:
        click.echo(phrasing.printable(message).encode(errors="replace"), err=True)
    except OSError:
        _silence(sys.stderr)


def main() -> None:
    """Python's and Click's own status for any trouble, 1, would read as a failed requirement."""
    received: list[int] = []

    def stop(number: int, frame: object) -> NoReturn:
        """As an exit, so that a half-written file is cleared away. The status is the shell's."""
        received.append(128 + number)
        sys.exit(received[0])

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        cli(prog_name="evalcore")
    except InputError as error:
        if received:  # DuckDB turns the exit into an error of its own
            sys.exit(received[0])
        _complain(f"Error: {_listed(error) if isinstance(error, Question) else error}")
    except MemoryError:
        _complain(
            "Error: there is not enough memory for this file. Keep only the columns that you "
            "need, or count it with DuckDB."
        )
    except Exception as error:
        _complain(f"Error: a fault in evalcore stopped it ({error!r}). Please report this.")
    except SystemExit as ending:
        if ending.code != 1 or isinstance(ending, _GateFailed):
            raise
        _silence(sys.stdout)  # Click met a closed pipe while it printed the help
        sys.exit(_CLOSED_PIPE)
    sys.exit(2)
