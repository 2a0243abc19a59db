"""Words such as "falls" and "best", worked out from the numbers that a chart draws."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from gbt.data.phrases import joined
from gbt.experiments.model.run import TableRun
from gbt.experiments.playground.run import Run

Text = Callable[[float], str]
#: A curve has turned if both its ends are this many times above, or below, a point between them.
CLEAR_TURN = 1.2
#: A loss has changed if it differs by this factor.
CLEAR_CHANGE = 1.01


def change(first: float, last: float, text: Text) -> str:
    if text(first) == text(last):
        return f"stays at {text(last)}"
    return f"{'rises' if last > first else 'falls'} from {text(first)} to {text(last)}"


def turn(values: np.ndarray) -> int | None:
    """The place of the dip or the peak at which a curve of positive values clearly turns."""
    ends = values[[0, -1]]
    if ends.min() > CLEAR_TURN * values.min():
        return int(values.argmin())
    return int(values.argmax()) if values.max() > CLEAR_TURN * ends.max() else None


def course(values: np.ndarray, stages: Sequence[int], text: Text) -> str:
    """From the first value to the last, by way of the turn if there is one."""
    if (place := turn(values)) is None:
        return change(values[0], values[-1], text)
    way = "rises" if values[-1] > values[place] else "falls"
    before = change(values[0], values[place], text)
    return f"{before} at stage {stages[place]:,}, then {way} to {text(values[-1])}"


def leaders(values: Mapping[str, float], best: Callable[..., float], text: Text) -> tuple[str, str]:
    """The `best` (min or max) value as it is printed, and all who share it."""
    printed = text(best(values.values()))
    return printed, joined([name for name, value in values.items() if text(value) == printed])


def outlook(run: Run | TableRun) -> str:
    """What comes of a run after the stage of its lowest test loss."""
    train, test, best = run.train_loss, run.test_loss, run.best_stage
    if best == 0:
        return "no stage improves on the start"
    if test[-1] > CLEAR_CHANGE * test[best]:
        if train[-1] > CLEAR_CHANGE * train[best]:
            return "later trees raise even the training loss"
        if train[best] > CLEAR_CHANGE * train[-1]:
            return "later trees overfit, lowering only the training loss"
        return "later trees make it worse"
    last = len(test) - 1
    late_fall = test[int(0.8 * last)] - test[-1]
    if best >= 0.95 * last and late_fall > min(0.005 * test[-1], 0.05 * (test[0] - test[-1])):
        return "it is still falling"
    return "it has levelled off"
