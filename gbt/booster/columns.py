"""One column of a table as floats: its numbers, or each cell's position among its categories."""

from decimal import Decimal, InvalidOperation
from numbers import Number

import numpy as np
import pandas as pd
import pyarrow as pa

MAX_CATEGORIES = 255
#: Text with more different numerals than this, and little else, may well be an amount.
MOST_NUMERALS = 20


def categories_of(column: pd.Series) -> pd.Index | None:
    """The most frequent categories, or None if the column is numeric."""
    is_declared = isinstance(column.dtype, pd.CategoricalDtype) or _is_dictionary(column)
    if not (is_declared or _is_mixed(column) or _is_text(column)):
        return None
    coded = _coded(column)
    counts = np.bincount(coded.codes + np.intp(1), minlength=len(coded.categories) + 1)[1:]
    kept = np.flatnonzero(counts)
    if len(kept) > MAX_CATEGORIES:
        if is_declared:  # Names settle ties, so that the order of the categories cannot matter.
            kept = kept[coded.categories[kept].astype(str).argsort()]
        kept = np.sort(kept[np.argsort(-counts[kept], kind="stable")[:MAX_CATEGORIES]])
    frequent = coded.categories[kept]
    if not is_declared and len(frequent) > MOST_NUMERALS:
        _refuse_amounts(column, frequent)
    return frequent


def column_as_numbers(column: pd.Series, categories: pd.Index | None) -> np.ndarray:
    """A category that is not in `categories` becomes missing."""
    if categories is not None:
        coded = _coded(column)
        positions = np.append(_positions(coded, categories, column.name), -1)
        return np.where(positions < 0, np.nan, positions)[coded.codes]
    if column.dtype.kind in "mMc":
        raise ValueError(f"Column {column.name!r} holds {column.dtype}; turn it into numbers.")
    try:
        return column.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} should hold numbers: {error}") from error


def _is_dictionary(column: pd.Series) -> bool:
    is_arrow = isinstance(column.dtype, pd.ArrowDtype)
    return is_arrow and pa.types.is_dictionary(column.dtype.pyarrow_dtype)


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind in "OU" and pd.api.types.infer_dtype(column) == "string"


def _is_mixed(column: pd.Series) -> bool:
    return column.dtype == object and pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer")


def _coded(column: pd.Series) -> pd.Categorical:
    if _is_dictionary(column):
        return pa.array(column).to_pandas().array
    if _is_mixed(column):  # pandas reads a long file in pieces: 1 in one may be "1" in the next.
        column = column.map(lambda x: str(x) if isinstance(x, Number) else x, na_action="ignore")
    return column.astype("category").array


def _refuse_amounts(column: pd.Series, frequent: pd.Index) -> None:
    """Whole numbers alone may be codes. Fractions, or a few stray cells, mean a misread amount."""
    sample = frequent[:: len(frequent) // MOST_NUMERALS].tolist()
    if sum(isinstance(_meaning(cell), Decimal) for cell in sample) < 0.8 * len(sample):
        return
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    for is_odd in (numbers.isna() & column.notna(), numbers % 1 > 0):
        if is_odd.any():
            row, cell = next(column[is_odd].items())
            raise ValueError(
                f"Column {column.name!r} looks like numbers, but row {row!r} holds the text "
                f'{str(cell)!r}. Use pd.to_numeric(column, errors="coerce") for numbers, or '
                'column.astype("category") for categories.'
            )


def _positions(coded: pd.Categorical, known: pd.Index, name: object) -> np.ndarray:
    """Of each of `coded`'s categories in `known`, or -1. So 2 finds "2", and "True" finds True."""
    values = coded.categories
    positions = known.get_indexer(values)
    if (positions >= 0).all() or known.inferred_type == values.inferred_type == "string":
        return positions
    by_meaning: dict[object, list[int]] = {}
    for position, category in enumerate(known.to_numpy()):
        by_meaning.setdefault(_meaning(category), []).append(position)
    used, cells = np.unique(coded.codes[coded.codes >= 0]), values.to_numpy()
    kinds = set()
    for code in used[positions[used] < 0]:
        kinds.add(type(meaning := _meaning(cells[code])))
        found = by_meaning.get(meaning, [])
        if isinstance(cells[code], str):  # Text that is spelt differently is different.
            found = [position for position in found if not isinstance(known[position], str)]
        if len(found) > 1:
            raise ValueError(
                f"Column {name!r} holds {cells[code]}, which could be any of "
                f"{known[found].tolist()}. Read it as text, as in training."
            )
        positions[code] = found[0] if found else -1
    is_unmatched = len(used) and len(known) and (positions[used] < 0).all()
    if is_unmatched and kinds.isdisjoint(map(type, by_meaning)):
        raise ValueError(
            f"Column {name!r} holds values like {values[used[:1]].tolist()[0]!r}, "
            f"but in training it held categories like {known.tolist()[0]!r}."
        )
    return positions


def _meaning(cell: object) -> object:
    """The number that a cell is or spells, or else the cell itself."""
    if not isinstance(cell, (str, Number, np.bool)):
        return cell
    text = str(cell).strip().lower()
    try:
        number = Decimal({"false": "0", "true": "1"}.get(text, text))
    except InvalidOperation:
        return cell
    return number if number.is_finite() else cell
