"""A whole table's player as a saved page, whose questions are answered beforehand."""

from itertools import permutations
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np

from gbt.data.phrases import counted
from gbt.experiments.model.exhibit import Exhibit
from gbt.ui.model.answers import ANSWERS
from gbt.ui.model.parts import Keep
from gbt.ui.player.document import document
from gbt.ui.player.payload import Part, pack
from gbt.ui.player.saving import NO_ROWS, SERVED, title_of

#: The rows that can be explained, and the most of their leaves.
FEWEST_ROWS, MOST_ROWS, MOST_LEAVES = 20, 100, 100_000
#: Any two of this many leading columns can be seen together.
PAIRED_COLUMNS = 4


def table_page(message: Part, exhibit: Exhibit, keep: Keep, has_rows: bool, view: str = "") -> str:
    chosen, n_trees = dict(parse_qsl(view)), len(exhibit.run.ensemble.trees)
    n_dots = has_rows * min(max(MOST_LEAVES // n_trees, FEWEST_ROWS), MOST_ROWS)

    def ask(name: str, **question: Any) -> Part:
        return ANSWERS[name](exhibit, question | {"dots": n_dots}, keep)

    answers, columns, names = {}, [], []
    if len(exhibit.matrix.names) > 1:
        answers["pair"] = shown = ask("pair", pair=chosen.pop("pair", None))
        leading = [*shown["pair"], *(shown["strongest"] or ()), *exhibit.run.ranking.tolist()]
        columns = list(dict.fromkeys(leading))[:PAIRED_COLUMNS]
        for pair in ("{}_{}".format(*each) for each in permutations(columns, 2)):
            answers[f"pair {pair}"] = ask("pair", pair=pair)
    about = NO_ROWS.format("distribution, from its lowest value to its highest")
    row = chosen.pop("row", "")
    if has_rows:
        answers["crowd"] = ask("crowd")
        answers["row"] = ask("row", row=int(row) if row.isdecimal() and len(row) < 12 else None)
        rows = sorted({answers["row"]["row"], *answers["crowd"]["rows"].tolist()})
        answers |= {f"row {row}": ask("row", row=row) for row in rows}
        names = [exhibit.row_names.name(row) for row in rows]
        about = (
            f"This file contains {len(rows):,} of the {counted(len(exhibit.matrix.dataset), 'row')}"
            ", each with its values, its target and any id. Changing a row, finding another and "
            "pairing more columns need gbt itself."
        )
    message = message | SERVED | {"portable": {"hasRows": has_rows, "columns": columns}}
    packed = {asked: np.frombuffer(pack(answer), np.uint8) for asked, answer in answers.items()}
    title = title_of(exhibit.matrix.dataset.name, message)
    return document(message, packed, urlencode(chosen), title, f"{about} Made with gbt.", names)
