"""Labels: one spelling for each, and missing only where the file means missing."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbt.data.cells.text import ALWAYS_MISSING, MAYBE_MISSING, Text, matches
from gbt.data.notes import Note
from gbt.data.schema import Type

YES = {"yes", "y", "true", "t", "positive", "pos", "+", "ja", "oui", "si", "sí", "sim"}
NO = {"no", "not", "non", "none", "n", "false", "negative", "neg", "nein", "não"}
#: A code's second spelling is a slip if it has less than this share of the code's rows.
SLIP = 0.1


def type_of_labels(distinct: int, rows: int) -> Type:
    """Labels that seldom repeat are ids, names or free text."""
    return "text" if distinct > max(20, rows / 2) or distinct == rows > 5 else "category"


def are_sentences(text: Text) -> bool:
    return len(text.values) > 50 and pc.mean(pc.count_substring(text.values, " ")).as_py() >= 5


def missing_labels(text: Text, missing_numbers: set[str]) -> np.ndarray:
    """Which values are missing. "NA" is if the file's numbers use it so, unless it fits in here."""
    is_missing, is_maybe = text.among(ALWAYS_MISSING), text.among(MAYBE_MISSING)
    if (is_missing | is_maybe).all():
        return np.ones_like(is_missing)
    if is_missing.any() or not is_maybe.any():
        return is_missing  # With blanks for its missing values, it has no other use for "NA".
    is_doubtful = is_maybe & text.among(missing_numbers)
    words = {word.upper() for word in (*YES, *NO, "male")}
    is_code = matches(text.values, "^[A-Z]{2,5}$") & ~text.among(words)
    has_codes_like_it = is_code[~is_doubtful].sum() > np.count_nonzero(~is_doubtful) / 2
    return is_doubtful & ~(text.among({"NA"}) & has_codes_like_it)


def folded(labels: pd.Series) -> pd.Series:
    return labels.str.lower().str.replace(r"\s+", " ", regex=True)


def spelled_like(text: Text, codes: tuple[str, ...]) -> np.ndarray:
    """Which values would be merged with one of these words, and so are missing with it."""
    words = folded(pd.Series(codes, dtype="str"))
    words = words[(words.str.len() > 2) | words.isin(YES | NO)]
    return folded(text.values.to_pandas()).isin(words).to_numpy()


def merged(text: Text, labels: pa.Array, is_told: bool, notes: list[Note]) -> pa.Array:
    """Of spellings that differ in case or spacing, the commonest."""
    written = labels.to_pandas()
    if (keys := folded(written)).nunique() == written.nunique():
        return labels
    frame = pd.DataFrame({"key": keys, "label": written, "rows": text.counts})
    spellings = frame.groupby(["key", "label"])["rows"].sum().reset_index()
    spellings = spellings.sort_values("rows", ascending=False, kind="stable")
    if not is_told and len(apart := spellings[_case_matters(spellings)]):
        example = apart["label"][apart["key"] == apart["key"].iloc[0]]
        notes.append(Note("kept apart", text.name, tuple(example)))
        spellings = spellings.drop(apart.index)
    commonest = spellings.drop_duplicates("key").set_index("key")["label"]
    respelled = keys.map(commonest).astype("str").fillna(written)
    if len(changed := written[written.notna() & (respelled != written)].sort_values()):
        pair, count = (changed.iloc[0], respelled[changed.index[0]]), text.counts[changed.index]
        notes.append(Note("merged", text.name, pair, (int(count.sum()),)))
    return pa.array(respelled, labels.type)


def _case_matters(spellings: pd.DataFrame) -> pd.Series:
    """It does not in words. In codes such as Aa or mW it does, unless one spelling is a slip."""
    keys, by_key = spellings["key"], spellings.groupby("key")["rows"]
    is_mixed = spellings["label"].str.contains("[a-z][A-Z]").groupby(keys).transform("any")
    is_code = ((keys.str.len() <= 2) | is_mixed) & ~keys.isin(YES | NO)
    others = 1 - by_key.transform("max") / by_key.transform("sum")
    return is_code & (others > 0) & ((others >= SLIP) | (keys.nunique() == 1))
