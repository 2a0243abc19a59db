"""The notes on a file's pieces, as notes on the file."""

from collections import Counter
from collections.abc import Iterable

from gbt.data.notes import Note

#: The kinds whose first number is a count, by whether the witnesses' cells are in it too.
IN_LAYOUT = ("comments", "empty rows", "repeated header")
IN_TYPING = ("strays", "enormous")
COUNTED = (*IN_LAYOUT, *IN_TYPING, "unseen", "merged", "short rows")
#: The kinds whose values are a list. A sentence shows a few, and counts the others.
LISTED = ("strays", "unseen", "missing words", "bounds", "comments")
MOST_VALUES = 10_000
#: These hold of the file only if they hold of at least this share of its rows.
SHARES = {"far off": 0.5, "empty here": 1.0}


class Tally:
    def __init__(self, of_layout: Iterable[Note], of_typing: Iterable[Note] = ()) -> None:
        """Given what the two sets of witnesses get alone, which every piece's notes include."""
        self._repeated = _counts(of_layout, IN_LAYOUT) + _counts(of_typing, IN_TYPING)
        self._counts = _counts(of_layout, IN_LAYOUT)
        self._first: dict[tuple[str, object], Note] = {}
        self._values: dict[tuple[str, object], dict[str, None]] = {}
        self._rows: Counter[tuple[str, object]] = Counter()
        self._n_rows = 0

    def count(self, notes: Iterable[Note], n_rows: int = 0) -> None:
        self._n_rows += n_rows
        for note in map(_as_strays, notes):
            key = _key(note)
            self._first.setdefault(key, note)
            self._rows[key] += n_rows
            if note.kind in COUNTED:
                self._counts[key] += int(note.numbers[0]) - self._repeated[key]
            if (
                note.kind in LISTED
                and len(values := self._values.setdefault(key, {})) < MOST_VALUES
            ):
                values |= dict.fromkeys(note.values)

    def notes(self) -> list[Note]:
        notes = []
        for key, note in self._first.items():
            if note.kind in COUNTED:
                note = note._replace(numbers=(self._counts[key], *note.numbers[1:]))
            if note.kind in LISTED:
                note = note._replace(values=tuple(self._values[key]))
            if note.kind == "strays" and note.numbers[0] > self._n_rows / 2:
                note = note._replace(kind="unreadable")
            if self._rows[key] >= SHARES.get(note.kind, 0) * self._n_rows:
                notes.append(note)
        return notes


def _as_strays(note: Note) -> Note:
    return note._replace(kind="strays") if note.kind == "unreadable" else note


def _key(note: Note) -> tuple[str, object]:
    return note.kind, note.values if note.kind == "footer" else note.column


def _counts(notes: Iterable[Note], kinds: tuple[str, ...]) -> Counter[tuple[str, object]]:
    return Counter({_key(n): int(n.numbers[0]) for n in map(_as_strays, notes) if n.kind in kinds})
