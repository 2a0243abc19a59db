"""Labels: one spelling for each, and missing only where the file means missing."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.cells.text import ALWAYS_MISSING, MAYBE_MISSING, Text, matches
from gbt.data.phrases import counted, listed, quoted

#: With more values than this a column holds names or codes, in which case may matter.
MOST_MERGED = 10_000
RESPELLED = "Respelled"
NOT_CODES = {"YES", "NO", "TRUE", "FALSE", "MALE"}


def missing_labels(text: Text, missing_numbers: set[str]) -> np.ndarray:
    """Which values are missing. "NA" is if the file's numbers use it so, unless it fits in here."""
    is_missing, is_maybe = text.among(ALWAYS_MISSING), text.among(MAYBE_MISSING)
    if (is_missing | is_maybe).all():
        return np.ones_like(is_missing)
    if is_missing.any() or not is_maybe.any():
        return is_missing  # With blanks for its missing values, it has no other use for "NA".
    is_doubtful = is_maybe & text.among(missing_numbers)
    is_code = matches(text.values, "^[A-Z]{2,5}$") & ~text.among(NOT_CODES)
    has_codes_like_it = is_code[~is_doubtful].sum() > np.count_nonzero(~is_doubtful) / 2
    return is_doubtful & ~(text.among({"NA"}) & has_codes_like_it)


def read_labels(text: Text, is_missing: np.ndarray, notes: list[str]) -> pa.Array:
    """The label for each distinct value: of spellings that differ in case, the commonest."""
    if kept := text.spellings(text.among(MAYBE_MISSING) & ~is_missing):
        notes.append(f"Kept {listed(kept)} as a category of {quoted(text.name)}.")
    labels = pc.if_else(is_missing, None, text.values) if is_missing.any() else text.values
    if len(labels) > MOST_MERGED:
        return labels
    spaced = pc.replace_substring_regex(labels, r"\s+", " ")
    keys = pc.utf8_lower(spaced)
    if pc.count_distinct(keys).as_py() == pc.count_distinct(labels).as_py():
        return labels
    frame = pd.DataFrame(
        {"key": keys.to_pandas(), "label": labels.to_pandas(), "rows": text.counts}
    )
    totals = frame.groupby(["key", "label"], sort=False)["rows"].sum().reset_index()
    commonest = totals.sort_values("rows", ascending=False, kind="stable").drop_duplicates("key")
    merged = frame["key"].map(commonest.set_index("key")["label"])
    changed = frame[frame["label"].notna() & (merged != frame["label"])]
    before, after = changed["label"].iloc[0], merged[changed.index[0]]
    notes.append(respelling_note(text.name, changed["rows"].sum(), before, after))
    return pa.array(merged, labels.type)


def respelling_note(column: str, count: int, before: str, after: str) -> str:
    return (
        f"{RESPELLED} {counted(count, 'label')} in {quoted(column)} for case or spacing, "
        f"such as {quoted(before)} as {quoted(after)}."
    )
