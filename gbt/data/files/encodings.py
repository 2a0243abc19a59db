"""From bytes to text."""

import chardet

from gbt.data.errors import DataError
from gbt.data.files.refusals import NOT_A_TABLE, check_signature
from gbt.data.notes import Note
from gbt.data.phrases import quoted

WESTERN, WEAK_GUESS = "cp1252", 0.015


def decoded(content: bytes, told: str | None, earlier: str | None) -> tuple[str, str, list[Note]]:
    """The text, its encoding, and a note if that is a guess."""
    encoding = told or likeliest_encoding(content, earlier)
    # Some exports begin with a byte order mark, and some pad their text with zeros.
    text = _decode(content, encoding).removeprefix("\ufeff").replace("\0", "")
    if not text or text.isspace():
        raise DataError("The file is empty: choose one with a table in it.")
    check_signature(text[:1000].encode(errors="replace"))  # JSON in UTF-16 shows only now.
    return text, encoding, [] if told else notes_on(encoding)


def notes_on(guess: str) -> list[Note]:
    return [] if _is_unicode(guess) else [Note("encoding", values=(guess,))]


def _is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith(("ascii", "utf"))


def likeliest_encoding(content: bytes, earlier: str | None) -> str:
    """Unicode proves itself. Else an earlier file's, or Western Excel's if chardet is unsure."""
    # All of the file is examined, because its first accent may come on the last line.
    era, size = chardet.EncodingEra.MODERN_WEB, len(content) + 1
    guesses = chardet.detect_all(
        content, ignore_threshold=True, encoding_era=era, max_bytes=size, compat_names=False
    )
    if not (best := guesses[0]["encoding"]):
        raise DataError(NOT_A_TABLE)
    if earlier and not _is_unicode(earlier) and not _is_unicode(best):
        return earlier
    is_weak = guesses[0]["confidence"] < WEAK_GUESS
    return WESTERN if is_weak and any(guess["encoding"] == WESTERN for guess in guesses) else best


def _decode(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except (ValueError, LookupError) as error:
        raise not_text_in(encoding) from error


def not_text_in(encoding: str) -> DataError:
    return DataError(
        f"The file is not text in the encoding {quoted(encoding)}: choose another, or save "
        "it as UTF-8."
    )
