"""What the layout inside one tree draws: its nodes in both orders, and one node's search."""

from typing import Any, get_args

import numpy as np

from gbt.booster.formulas import worth
from gbt.data.errors import DataError
from gbt.experiments.plane import Axis
from gbt.experiments.playground.cuts import Cuts, Sums, Task, Training, finite, has_hessians
from gbt.experiments.playground.orders import Growth, Node, Order, Replay, Search
from gbt.experiments.playground.run import Run
from gbt.experiments.playground.scatter import Scatter
from gbt.ui.player.payload import Part, pack, places_of
from gbt.ui.runtime.questions import Question

#: About one for each pixel of a gain curve.
MOST_THRESHOLDS = 400
LARGEST_LEVEL = 127


def answer_inside(run: Run, training: Training, question: Question) -> bytes:
    """Whatever lies beyond the run or the tree becomes the nearest that there is."""
    ensemble, axes = run.model.ensemble_, (run.scatter.plane.x, run.scatter.plane.y)
    stage = _within(question.get("stage"), 1, ensemble.n_stages)
    k = _within(question.get("k"), 0, ensemble.n_scores - 1)
    replay = Replay(run, training, stage, k)
    growths = {order: replay.grow(order) for order in get_args(Order)}
    order = asked if (asked := str(question.get("growth"))) in growths else replay.own_order
    nodes = _steps(growths[order])
    step = _within(question.get("split"), 0, len(nodes) - 1)
    node, search = nodes[step], replay.search(nodes[step])
    stop = None if node.children else replay.stop(node, search, growths[order])
    whole = _sums_part(replay.task.sums(node.rows), slice(None), replay.task)
    return pack(
        {
            **{"stage": stage, "k": k, "step": step, "order": order, "ownOrder": replay.own_order},
            "trees": {name: _growth_part(each, replay, axes) for name, each in growths.items()},
            "search": _search_part(search, replay.task, axes) | {"whole": whole, "stop": stop},
            "rules": _rules_part(replay.task),
            "dots": _dots_part(replay.task, run.scatter),
        }
    )


def _within(number: Any, low: int, high: int) -> int:
    if not isinstance(number, int | float):
        raise DataError("There is no such tree.")
    return int(min(high, max(low, number)))


def _steps(growth: Growth) -> list[Node]:
    return [*growth.splits, *growth.leaves]


def _growth_part(growth: Growth, replay: Replay, axes: tuple[Axis, Axis]) -> Part:
    nodes = _steps(growth)
    steps = {node: step for step, node in enumerate(nodes)}
    boxes = np.tile([0.0, 1.0], (len(nodes), 2, 1))
    for column, bounds in enumerate(np.stack([node.bounds for node in nodes], axis=1)):
        boxes[:, column] = places_of(bounds, axes[column]).clip(0, 1)
    gains = [node.choice.gain - replay.task.rules.min_gain for node in growth.splits if node.choice]
    return {
        "nodes": [
            {
                "box": box,
                "depth": node.depth,
                "children": [steps[child] for child in node.children],
                "value": None if node.children else replay.value(node, growth),
            }
            for node, box in zip(nodes, boxes.reshape(-1, 4).tolist(), strict=True)
        ],
        "gained": np.cumsum([0.0, *gains]),
        "isReal": growth.is_real,
    }


def _search_part(search: Search, task: Task, axes: tuple[Axis, Axis]) -> Part:
    columns, winner = [], None
    for column, cuts in enumerate(search.columns):
        shown, drawn = _thinned(cuts), search.drawn.get(column)
        if drawn is not None:
            shown = np.union1d(shown, [drawn])
        if search.winner and search.winner[0] == column:
            shown = np.union1d(shown, [search.winner[1]])
            winner = {"column": column, "at": int(shown.searchsorted(search.winner[1]))}
        columns.append(
            {
                "count": len(cuts.thresholds),
                "isTried": bool(search.is_tried[column]),
                "drawn": None if drawn is None else int(shown.searchsorted(drawn)),
                "thresholds": cuts.thresholds[shown],
                "places": places_of(cuts.thresholds[shown], axes[column]),
                "gains": cuts.gains[shown],
                "surpluses": cuts.surpluses[shown],
                "isAllowed": cuts.is_allowed[shown].astype(np.uint8),
                "left": _sums_part(cuts.left, shown, task),
                "right": _sums_part(cuts.right, shown, task),
            }
        )
    return {"columns": columns, "winner": winner}


def _thinned(cuts: Cuts) -> np.ndarray:
    """The best of each run of neighbouring thresholds, so that no peak is lost."""
    size = len(cuts.gains) // (MOST_THRESHOLDS + 1) + 1
    merits = cuts.merits
    runs = np.pad(merits, (0, -len(merits) % size), constant_values=-np.inf).reshape(-1, size)
    return size * np.arange(len(runs)) + runs.argmax(axis=1)


def _sums_part(sums: Sums, shown: np.ndarray | slice, task: Task) -> Part:
    R, H, rows = (part[shown] for part in sums)
    with np.errstate(all="ignore"):
        worths = finite(worth(R, H, task.rules.l2))
    return {"R": R, "H": H, "rows": rows.astype(np.uint32), "worth": worths}


def _rules_part(task: Task) -> Part:
    loss, rules = task.loss, task.rules
    kinds = {"probability": loss.has_classes, "sign": loss.uses_sign, "clipped": loss.is_clipped}
    return {
        "residual": next((kind for kind, holds in kinds.items() if holds), "error"),
        "hasHessians": has_hessians(loss, rules),
        "l2": rules.l2,
        "leastGain": rules.min_gain,
        "minRows": rules.min_rows,
        "mostLeaves": rules.max_leaves,
        "isSampled": rules.n_sampled < rules.n_rows,
    }


def _dots_part(task: Task, scatter: Scatter) -> Part:
    """Each dot's residual, as a share of the largest. Test dots have none."""
    rows = np.where(scatter.dots.is_test, 0, scatter.dots.rows)
    reach = float(np.abs(task.residuals).max()) or 1.0
    return {
        "levels": np.round(task.residuals[rows] / reach * LARGEST_LEVEL).astype(np.int8),
        "largestLevel": LARGEST_LEVEL,
        "reach": reach,
        "isDrawn": task.is_drawn[rows].astype(np.uint8),
    }
