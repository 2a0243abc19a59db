"""Tables as CSV files that are safe to open in a spreadsheet."""

import pandas as pd

#: Text that a spreadsheet would run. A signed number is only ever a number.
FORMULA = r"\s*[=+\-@]|[\t\r]"
SIGNED_NUMBER = r"[+-][$€£¥]?[.,]?\d[\d.,]*([eE][+-]?\d+)?( ?[%$€£¥])?"
#: Two quick tests, which spare nearly every cell the slow ones.
SUSPECT, PLAIN_NEGATIVE = r"[=@\t\r]|(?:^|[^0-9A-Za-z])[+-]", r"^-[0-9][0-9.,]*$"


def _defused(values: pd.Series, separator: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values):
        return values
    text = values.astype("str").reset_index(drop=True)
    is_suspect = text.str.contains(SUSPECT) & ~text.str.contains(PLAIN_NEGATIVE)
    if is_suspect.any():
        text[is_suspect] = _with_apostrophes(text[is_suspect], separator)
    return text


def _with_apostrophes(text: pd.Series, separator: str) -> pd.Series:
    is_formula = text.str.match(FORMULA) & ~text.str.fullmatch(SIGNED_NUMBER)
    text = text.mask(is_formula, "'" + text)
    # A spreadsheet set to split at another mark would start a new cell there.
    marks = ",;\t\r\n".replace(separator, "")
    return text.str.replace(rf'([{marks}][ "]*)([=@]|[+-][^\d\s.])', r"\1'\2", regex=True)


def safe_csv(
    frame: pd.DataFrame, separator: str = ",", decimal: str = ".", header: bool = True
) -> bytes:
    """The columns, without the index. Text that looks like a formula gets a leading apostrophe."""
    safe = pd.DataFrame(dict(enumerate(_defused(x, separator).array for _, x in frame.items())))
    names = list(_defused(pd.Series([str(name) for name in frame], dtype="str"), separator))
    text = safe.to_csv(
        sep=separator, decimal=decimal, index=False, header=header and names, lineterminator="\r\n"
    )
    # Excel needs the byte order mark to take the file as UTF-8.
    return text.encode("utf-8-sig" if header else "utf-8")
