"""Tables as CSV files that are safe to open in a spreadsheet."""

import pandas as pd

#: Text that a spreadsheet would run. A signed number is only ever a number.
FORMULA = r"\s*[=+\-@]|[\t\r]"
SIGNED_NUMBER = r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def _defused(values: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values):
        return values
    text = values.astype("str")
    is_formula = text.str.match(FORMULA) & ~text.str.fullmatch(SIGNED_NUMBER)
    text = text.mask(is_formula, "'" + text)
    # A spreadsheet set to split at semicolons or tabs would start a new cell there.
    return text.str.replace(r'([;\t\r\n][ "]*)([=@]|[+-][^\d\s.])', r"\1'\2", regex=True)


def safe_csv(frame: pd.DataFrame) -> bytes:
    """The columns, without the index. Text that looks like a formula gets a leading apostrophe."""
    safe = pd.DataFrame({i: _defused(column).array for i, (_, column) in enumerate(frame.items())})
    names = _defused(pd.Series([str(name) for name in frame.columns], dtype="str"))
    # Excel needs the byte order mark to take the file as UTF-8.
    return safe.to_csv(index=False, header=list(names), lineterminator="\r\n").encode("utf-8-sig")
