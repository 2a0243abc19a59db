"""What was noticed in a table."""

from gbt.data.dataset import Groups
from gbt.data.phrases import quoted


def grouping_note(groups: Groups) -> str:
    if groups.are_periods:
        return f"Held out the latest rows by {quoted(groups.column)}, to score as for the future."
    return f"Held out whole groups of {quoted(groups.column)}, to score as for new ones."
