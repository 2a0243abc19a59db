"""Seeded regression problems of one or two features, each with its true function."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from gbt.data.dataset import Dataset

#: Seed 0 gives the parabola of the textbook example.
FIRST_SEED = 42
EXTENT = (-0.5, 0.5)


@dataclass(frozen=True)
class Curve:
    title: str
    function: Callable[..., np.ndarray]
    columns: tuple[str, ...] = ("x",)
    sigma: float = 0.05


def _bump(x1: np.ndarray, x2: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-(x1**2 + x2**2) / width**2)


CURVES = {
    "parabola": Curve("Parabola", lambda x: 3 * x**2),
    "sine": Curve("Sine wave", lambda x: np.sin(4 * np.pi * x) / 2, sigma=0.1),
    "steps": Curve("Steps", lambda x: np.floor(4 * x) / 4 + 0.5),
    "line": Curve("Straight line", lambda x: x),
    "chirp": Curve("Chirp", lambda x: np.sin(8 * np.pi * (x + 0.5) ** 2) / 2),
    "hills": Curve(
        "Hill and hollow (2-D)",
        lambda x1, x2: _bump(x1 - 0.18, x2 - 0.15, 0.24) - _bump(x1 + 0.2, x2 + 0.17, 0.2),
        ("x1", "x2"),
    ),
    "saddle": Curve("Saddle (2-D)", lambda x1, x2: 4 * x1 * x2, ("x1", "x2")),
    "ripple": Curve(
        "Ripple (2-D)",
        lambda x1, x2: np.cos(5 * np.pi * np.hypot(x1, x2)) * _bump(x1, x2, 0.5),
        ("x1", "x2"),
    ),
}


def _truth(name: str, points: np.ndarray) -> np.ndarray:
    return CURVES[name].function(*np.asarray(points, dtype=float).T)


def generate_curve(
    name: str, size: int = 100, noise: float = 1.0, outliers: float = 0.0, seed: int = 0
) -> Dataset:
    """`noise` multiplies the usual amount; a share `outliers` of the rows is thrown far upwards."""
    if name not in CURVES:
        raise ValueError(f"There is no curve {name!r}; choose from {', '.join(CURVES)}.")
    if size < 1 or noise < 0 or not 0 <= outliers <= 1:
        raise ValueError("size must be positive, noise not negative and outliers from 0 to 1.")
    curve, rng = CURVES[name], np.random.RandomState(FIRST_SEED + seed)
    points = rng.rand(size, len(curve.columns)) + EXTENT[0]
    truth = partial(_truth, name)
    target = truth(points) + curve.sigma * noise * rng.randn(size)
    # Drawn last, so that adding outliers leaves every other row where it was.
    thrown = rng.uniform(0.8, 1.6, size)
    n_outliers = round(outliers * size)
    target[:n_outliers] += thrown[:n_outliers]
    features = pd.DataFrame(points, columns=list(curve.columns))
    return Dataset(curve.title, features, target, target_name="y", truth=truth, extent=EXTENT)
