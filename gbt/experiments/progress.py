"""How far slow work has come. A generator yields it between results, for whoever is waiting."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple


class Progress(NamedTuple):
    share: float
    #: What is being done now, if that says more than the share.
    doing: str = ""


def last_result[Result](steps: Iterable[Progress | Result]) -> Result:
    """Do all the work here and now."""
    return deque((step for step in steps if not isinstance(step, Progress)), maxlen=1)[0]
