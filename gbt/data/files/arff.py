"""Weka's and OpenML's ARFF files, which declare each column's name and type."""

import csv
import re
from collections.abc import Iterator

import pandas as pd

from gbt.data.errors import DataError
from gbt.data.files.layout import Cells
from gbt.data.files.separators import lines_of
from gbt.data.files.sizes import check_shape
from gbt.data.phrases import quoted
from gbt.data.schema import ReadOptions

ARFF = re.compile(r"(?i)(?:\s*+%[^\r\n]*+)*+\s*+@relation\s")
ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('(?:\\.|[^'\\])*'|"[^"]*"|[^\s{]+)\s*(\w*)(.*)""")
#: The parser knows no dates, and would cut the decimals off a column declared as integers.
TYPES = {"numeric": "real", "real": "real", "integer": "real", "string": "string", "date": "string"}


def read_arff(text: str, options: ReadOptions) -> Cells:
    # The parser behind `fetch_openml`. SciPy's reads no text columns, accents or sparse rows.
    from sklearn.externals import _arff  # Only now, because importing it is slow.

    lines = [line.strip() for line in lines_of(text)]
    declared = list(filter(None, map(ATTRIBUTE.match, lines)))
    check_shape(sum(line[:1] not in ("", "%", "@") for line in lines), len(declared))
    reached = 0

    def followed() -> Iterator[str]:
        nonlocal reached
        for line in lines:
            reached += 1
            yield _in_plain_form(line)

    try:
        file = _arff.load(followed())
    except (_arff.ArffException, csv.Error, ValueError, IndexError) as error:
        raise DataError(
            f"Line {reached:,} of the ARFF file, {quoted(lines[reached - 1])}, is malformed or "
            "does not fit the declared attributes: mend it, or save the table as CSV."
        ) from error
    names = [name.replace("\\'", "'") for name, _ in file["attributes"]]
    frame = pd.DataFrame(file["data"], columns=range(len(names)))
    for position, (_, kind) in enumerate(file["attributes"]):
        if isinstance(kind, list):
            frame[position] = pd.Categorical(frame[position], [*dict.fromkeys(filter(None, kind))])
        else:
            frame[position] = frame[position].astype(float if kind == "REAL" else "str")
    found = ReadOptions(day_first=_day_first(declared) if options.day_first is None else None)
    return Cells(frame.set_axis(names, axis=1), [], found)


def _in_plain_form(line: str) -> str:
    """Weka also allows tabs, any name for the table, and ranges or remarks after a type."""
    if line[:9].lower() == "@relation":
        return "@relation table"
    if not (found := ATTRIBUTE.match(line)):
        return line
    name, word, rest = found.groups()
    kind = TYPES.get(word.lower(), word) or rest[: rest.rfind("}") + 1].replace("\t", " ")
    return f"@attribute {name} {kind}"


def _day_first(declared: list[re.Match[str]]) -> bool | None:
    """From patterns such as dd/MM/yyyy."""
    patterns = [found[3] for found in declared if found[2].lower() == "date"]
    orders = {p.find("d") < p.find("M") for p in patterns if re.search(r"[dM]\W[dM]+\Wy", p)}
    return orders.pop() if len(orders) == 1 else None
