"""`gbt predict` and `gbt compare`. Results go to standard output, and notes to standard error."""

import argparse
import codecs
import os
import signal
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from pathlib import Path

from gbt.data.errors import AmbiguityError, DataError
from gbt.data.notes import sentences
from gbt.data.phrases import counted, quoted
from gbt.data.pieces.rows import SecondTable
from gbt.data.schema import ALLOWED, ReadOptions
from gbt.models.registry import MODELS
from gbt.projects.project import open_project
from gbt.projects.scoring import predicted_csv, written_whole

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141
REMEDIES = {"decimal": "--decimal . or --decimal ,", "day_first": "--day-first or --no-day-first"}


def run(arguments: Sequence[str]) -> int:
    """The exit code. Wrong usage exits with 2."""
    asked = _parser().parse_args(arguments)
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that drafts go.
    try:
        asked.command(asked)
    except AmbiguityError as error:
        _tell([f"gbt: {error.doubt}: pass {REMEDIES[error.option]}"])
    except DataError as error:
        _tell([f"gbt: {error}"])
    except BrokenPipeError:  # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        _tell([f"gbt: {error.strerror or error}: {error.filename}".removesuffix(": None")])
    except KeyboardInterrupt:
        _tell(["gbt: stopped."])
        return INTERRUPTED
    else:
        return 0
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return FAILED


def _predict(asked: argparse.Namespace) -> None:
    _check_outputs([asked.project, asked.table], [asked.output])
    project = open_project(asked.project, only_model=True)
    if asked.threshold is not None:
        if project.schema.positive_class is None:
            raise DataError("A threshold needs a target with two classes.")
        project = replace(project, threshold=asked.threshold)
    table = SecondTable(project.schema, project.learned, asked.table, _reading(asked), _progress)
    n_rows = 0
    with ExitStack() as files:
        file = files.enter_context(written_whole(asked.output)) if asked.output else None
        for text, count in predicted_csv(project, table):
            # Only a spreadsheet wants the byte order mark.
            is_piped = not file and not n_rows
            (file or sys.stdout.buffer).write(text[len(codecs.BOM_UTF8) :] if is_piped else text)
            n_rows += count
        sys.stdout.buffer.flush()
    _tell([*sentences(table.notes), f"Predicted {counted(n_rows, 'row')}."])


def _compare(asked: argparse.Namespace) -> None:
    from gbt.projects import comparing  # Only now, because importing Plotly is slow.

    _check_outputs([asked.table], [asked.report, asked.project])
    if asked.with_table and not asked.project:
        raise DataError("--with-table needs --project.")
    with ExitStack() as files:  # Opened first, so that a wrong path costs no search.
        report, project = (
            path and files.enter_context(written_whole(path))
            for path in (asked.report, asked.project)
        )
        work = comparing.compared(asked, _reading(asked), _progress)
        _tell([*work.prepared.notes, *work.found.notes])
        print(_printable(work.summary()), flush=True)
        if report:
            report.write(work.report(_progress).encode())
        if project:
            project.write(work.project(asked.with_table).to_bytes())
    _tell(f"Wrote {path}." for path in (asked.report, asked.project) if path)


def _check_outputs(inputs: list[Path], outputs: list[Path | None]) -> None:
    taken = [path.resolve() for path in inputs]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise DataError(f"Writing to {quoted(path.name)} would lose a file: name another.")
        taken.append(path.resolve())


def _reading(asked: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{each.name: getattr(asked, each.name) for each in fields(ReadOptions)})


def _progress(doing: str, share: float) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{_printable(doing)}: {share:.0%}", end="", file=sys.stderr, flush=True)


def _tell(lines: Iterable[str]) -> None:
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)
    for line in lines:
        print(_printable(line), file=sys.stderr)


def _printable(text: str) -> str:
    """A cell's control characters must not reach the terminal."""
    return "".join(c if c.isprintable() or c in "\n\xa0\u202f" else "\ufffd" for c in text)


def _share(text: str) -> float:
    if not 0 < (share := float(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return share


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("gbt")
    commands = parser.add_subparsers(required=True)

    predict = commands.add_parser("predict", description="Add a project's predictions to a table.")
    predict.set_defaults(command=_predict)
    predict.add_argument("project", type=Path, help="a .gbt project")
    predict.add_argument("table", type=Path, help="new rows, with the columns that the model uses")
    predict.add_argument(
        "-o", "--output", type=Path, help="a CSV file; by default, standard output"
    )
    predict.add_argument("--threshold", type=_share, help="in place of the project's")

    compare = commands.add_parser("compare", description="Say which model predicts a column best.")
    compare.set_defaults(command=_compare)
    compare.add_argument("table", type=Path)
    add = compare.add_argument
    add("--target", metavar="COLUMN", help="the column to predict; by default, a guess")
    add("--task", choices=ALLOWED["task"])
    add("--positive-class", metavar="LABEL")
    add("--leave-out", metavar="COLUMN", action="append", default=[], help="may be repeated")
    add("--split-by", metavar="COLUMN", help="hold out whole groups, or the latest dates")
    extras = [name for name, model in MODELS.items() if model.on_request]
    add("--add", choices=extras, action="append", default=[], help="a model; may be repeated")
    add("--test-size", type=_share, default=0.3, help="the share of rows to hold out (0.3)")
    add("--seed", type=_seed, default=0)
    add = compare.add_argument_group("threshold, for two classes").add_argument
    add("--threshold", type=_share)
    add("--miss", type=float, metavar="COST", help="of a positive row that is not acted on")
    add("--false-alarm", type=float, metavar="COST", help="of a negative row that is acted on")
    add("--capacity", type=_share, help="the share of rows that can be acted on")
    add = compare.add_argument_group("files to write").add_argument
    add("--report", type=Path, metavar="FILE.html")
    add("--project", type=Path, metavar="FILE.gbt", help="with the tuned booster, for gbt predict")
    add("--with-table", action="store_true", help="put the table and the results in the project")

    for command in predict, compare:
        add = command.add_argument_group("reading the table, if a guess is wrong").add_argument
        add("--separator", type=lambda text: text.replace("\\t", "\t"), help=r"\t is a tab")
        add("--encoding")
        add("--header", action=argparse.BooleanOptionalAction)
        add("--sheet", help="of a workbook, by name")
        add("--skip-rows", type=int, metavar="N")
        add("--decimal", choices=ALLOWED["decimal"], metavar=".|,")
        add("--day-first", action=argparse.BooleanOptionalAction)
    return parser
