"""The plain way to build the Playground: scikit-learn behind cached sliders and Plotly charts.

The benchmarks measure ours beside it. A link may set points, trees, depth and rate.
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import train_test_split

from gbt.data.generators import generate

GRID = (np.arange(100) + 0.5) / 100


@st.cache_data
def circle(points: int) -> list[np.ndarray]:
    data = generate("circle", points)
    return train_test_split(data.features.to_numpy(), data.target, test_size=0.3, random_state=0)


@st.cache_resource
def fit(points: int, trees: int, depth: int, rate: float) -> tuple[np.ndarray, list[list[float]]]:
    """The surface at every stage, and the train and test loss curves."""
    x_train, x_test, y_train, y_test = circle(points)
    model = GradientBoostingClassifier(n_estimators=trees, max_depth=depth, learning_rate=rate)
    model.fit(x_train, y_train)
    cells = np.dstack(np.meshgrid(GRID, GRID)).reshape(-1, 2)
    surfaces = np.array([p[:, 1] for p in model.staged_predict_proba(cells)], np.float32)
    curves = [
        [-np.log(p[np.arange(len(y)), y] + 1e-15).mean() for p in model.staged_predict_proba(x)]
        for x, y in ((x_train, y_train), (x_test, y_test))
    ]
    return surfaces.reshape(-1, len(GRID), len(GRID)), curves


with st.sidebar:
    points = st.slider("Points", 100, 10_000, 10_000, 100, key="points", bind="query-params")
    rate = st.slider("Learning rate", 0.01, 1.0, 0.1, 0.01, key="rate", bind="query-params")
    depth = st.slider("Tree depth", 1, 8, 2, key="depth", bind="query-params")
    trees = st.slider("Trees", 10, 1000, 1000, 10, key="trees", bind="query-params")
stage = st.slider("Stage", 1, trees, min(100, trees))

surfaces, curves = fit(points, trees, depth, rate)
# Only some points, and no WebGL, which a headless browser would have to emulate slowly.
x_train, _, y_train, _ = (part[:1000] for part in circle(points))
dots = {"color": y_train, "size": 3}
picture = go.Figure(
    [
        go.Heatmap(x=GRID, y=GRID, z=surfaces[stage - 1], zmin=0, zmax=1, colorscale="RdBu_r"),
        go.Scatter(x=x_train[:, 0], y=x_train[:, 1], mode="markers", marker=dots),
    ],
    {"title": {"text": f"Stage {stage} at rate {rate:g}"}},
)
losses = go.Figure([go.Scatter(y=curves[0], name="train"), go.Scatter(y=curves[1], name="test")])
losses.add_vline(stage)
left, right = st.columns(2)
left.plotly_chart(picture)
right.plotly_chart(losses)
