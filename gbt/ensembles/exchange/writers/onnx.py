"""ONNX, which runs in any language."""

import json
from typing import Any

import numpy as np

from gbt.booster.trees import Trees
from gbt.ensembles.exchange.extra import optional
from gbt.ensembles.exchange.model import TreeModel, plain_label

#: Version 3 of the tree operator, which far more runtimes have than its successor.
OPSETS = {"": 17, "ai.onnx.ml": 3}
IR_VERSION = 8
#: The position given to a gap in a column of categories, or to a label that the model lacks.
GAP = float("nan")


class Graph:
    """Each step has one output, and returns its name."""

    def __init__(self, taken_names: tuple[str, ...]) -> None:
        self.onnx = optional("onnx", "Writing ONNX")
        self.names = {"", *taken_names}
        self.steps: list[Any] = []
        self.inputs: list[Any] = []
        self.outputs: list[Any] = []

    def unused(self, name: str) -> str:
        while name in self.names:
            name += "_"
        self.names.add(name)
        return name

    def tensor(self, array: Any) -> Any:
        return self.onnx.numpy_helper.from_array(np.asarray(array))

    def step(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        name = self.unused(f"{operator}_{len(self.steps)}")
        node = self.onnx.helper.make_node(operator, inputs, [name], domain=domain, **attributes)
        self.steps.append(node)
        return name

    def constant(self, array: Any) -> str:
        return self.step("Constant", value=self.tensor(array))

    def as_double(self, name: str) -> str:
        return self.step("Cast", name, to=self.onnx.TensorProto.DOUBLE)

    def input(self, name: str, kind: type, *shape: int) -> str:
        self.inputs.append(self._described(name, kind, shape))
        return name

    def output(self, name: str, source: str, kind: Any, *shape: int) -> None:
        name = self.unused(name)
        self.steps.append(self.onnx.helper.make_node("Identity", [source], [name]))
        self.outputs.append(self._described(name, kind, shape))

    def _described(self, name: str, kind: Any, shape: tuple[int, ...]) -> Any:
        element = self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        return self.onnx.helper.make_tensor_value_info(name, element, ["rows", *shape])


def onnx_bytes(model: TreeModel) -> bytes:
    """Numbers go in as doubles: in single precision, one near a threshold could cross it."""
    graph = Graph(model.names or ())
    _add_outputs(graph, model, _scores(graph, model, _table(graph, model)))
    helper = graph.onnx.helper
    proto = helper.make_model(
        helper.make_graph(graph.steps, "gbt", graph.inputs, graph.outputs),
        opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
        ir_version=IR_VERSION,
        producer_name="gbt",
    )
    if model.classes is not None:
        helper.set_model_props(proto, {"classes": json.dumps([*map(plain_label, model.classes)])})
    return proto.SerializeToString()


def _table(graph: Graph, model: TreeModel) -> str:
    """(row, column), from an input for each column, or from one for a table without names."""
    if model.names is None and all(known is None for known in model.categories):
        return graph.input(graph.unused("X"), float, len(model.categories))
    columns, second_axis = [], graph.constant([1])
    for number, known in enumerate(model.categories):
        name = (model.names and model.names[number]) or graph.unused(f"x{number}")
        column = graph.input(name, float if known is None else object)
        if known is not None:
            positions = _positions(known)
            column = graph.step(
                "LabelEncoder",
                column,
                domain="ai.onnx.ml",
                keys_strings=list(positions),
                values_floats=list(positions.values()),
                default_float=GAP,
            )
            column = graph.as_double(column)
        columns.append(graph.step("Unsqueeze", column, second_axis))
    return graph.step("Concat", *columns, axis=1)


def _positions(known: Any) -> dict[str, float]:
    """By each label's text. A whole number may be written as 3 or as 3.0."""
    labels = [(plain_label(label), float(position)) for position, label in enumerate(known)]
    whole = [
        (x, position) for x, position in labels if type(x) in (int, float) and not float(x) % 1
    ]
    others = {str(kind(x)): position for x, position in whole for kind in (float, int)}
    return {"": GAP} | others | {str(label): position for label, position in labels}


def _scores(graph: Graph, model: TreeModel, table: str) -> str:
    """(row, score). The operator answers in single precision, so the baseline is added later."""
    ensemble, n_scores = model.ensemble, model.ensemble.n_scores
    counts = np.array([0 if known is None else len(known) for known in model.categories])
    nodes, leaves = _nodes(ensemble.trees, counts)
    steps = ensemble.tree_weight * ensemble.trees.nodes["value"][ensemble.trees.is_leaf]
    sums = graph.step(
        "TreeEnsembleRegressor",
        table,
        domain="ai.onnx.ml",
        n_targets=n_scores,
        nodes_values_as_tensor=graph.tensor(nodes.pop("values")),
        target_treeids=leaves[0].tolist(),
        target_nodeids=leaves[1].tolist(),
        target_ids=(leaves[0] % n_scores).tolist(),
        target_weights_as_tensor=graph.tensor(steps if len(steps) else [0.0]),
        **{f"nodes_{key}": array.tolist() for key, array in nodes.items()},
    )
    return graph.step("Add", graph.as_double(sums), graph.constant(ensemble.baseline))


def _nodes(trees: Trees, n_categories: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The operator's nodes, and the tree and the number of each leaf.

    A split on categories becomes a chain of tests, one for each category that does not go the way
    of a gap. Any of them leads to the same child, and the end of the chain to the other.
    """
    if not len(trees):
        trees = Trees.of(np.zeros(1, trees.nodes.dtype), trees.n_features)
        trees.nodes["feature"] = -1
    nodes, is_leaf = trees.nodes, trees.is_leaf
    is_categorical, missing_left = nodes["is_categorical"], nodes["missing_left"]
    lists = nodes[is_categorical]
    bits = np.unpackbits(lists["left_categories"], axis=1, bitorder="little").view(bool)
    is_known = np.arange(bits.shape[1]) < n_categories[lists["feature"]][:, None]
    is_tested = (bits ^ lists["missing_left"][:, None]) & is_known
    is_tested[~is_tested.any(axis=1), -1] = True  # A chain needs a link. No column has so many.
    lengths = np.ones(len(nodes), int)
    lengths[is_categorical] = is_tested.sum(axis=1)

    tree = np.arange(len(trees)).repeat(np.diff(trees.starts))
    root, ends = trees.starts[tree], lengths.cumsum()
    offset = (ends - lengths)[root]
    first, left = ends - lengths - offset, root + nodes["left"]
    swap = is_categorical & missing_left
    if_true, if_false = (
        np.where(is_leaf, 0, first[left + side]) for side in (swap, ~swap & ~is_leaf)
    )

    source = np.arange(len(nodes)).repeat(lengths)
    place, values = np.arange(len(source)), nodes["threshold"][source]
    number, is_last = place - offset[source], place == ends[source] - 1
    values[is_categorical[source]], values[is_leaf[source]] = is_tested.nonzero()[1], 0
    modes = np.select([is_leaf, is_categorical], ["LEAF", "BRANCH_EQ"], "BRANCH_LEQ")
    attributes = {
        "treeids": tree[source],
        "nodeids": number,
        "featureids": nodes["feature"].clip(0)[source],
        "modes": modes[source],
        "values": values,
        "truenodeids": if_true[source],
        "falsenodeids": np.where(is_last, if_false[source], number + 1),
        "missing_value_tracks_true": (missing_left & ~is_categorical & ~is_leaf)[source].astype(
            int
        ),
    }
    return attributes, np.stack([tree, first])[:, is_leaf]


def _add_outputs(graph: Graph, model: TreeModel, scores: str) -> None:
    output, is_binary = model.ensemble.output, model.ensemble.n_scores == 1
    if model.classes is None:
        amounts = graph.step("Exp", scores) if output == "log_value" else scores
        graph.output("prediction", graph.step("Squeeze", amounts, graph.constant([1])), float)
        return
    if is_binary:  # The first class's score is 1 - p, or log-odds of 0.
        is_chance = output == "probability"
        scores = graph.step("Mul", scores, graph.constant([-1.0 * is_chance, 1.0]))
        scores = graph.step("Add", scores, graph.constant([1.0 * is_chance, 0.0]))
    if output == "log_odds":
        chances = graph.step("Softmax", scores, axis=1)
    else:
        chances = graph.step("Clip", scores, graph.constant(0.0), graph.constant(1.0))
    labels = np.array([plain_label(label) for label in model.classes])
    labels = labels.astype(object) if labels.dtype.kind == "U" else labels
    likeliest = graph.step("ArgMax", scores, axis=1, keepdims=0)
    graph.output("label", graph.step("Gather", graph.constant(labels), likeliest), labels.dtype)
    graph.output("probabilities", chances, float, len(labels))
