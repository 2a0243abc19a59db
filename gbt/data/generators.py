"""Seeded classification problems on the unit square, each with its true class probability.

Labels are drawn from that probability, so it is exactly the best that any model can do.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from gbt.data.dataset import Dataset

CENTRE = 0.5
#: The log of a density that counts for nothing. Much smaller numbers are slow to work with.
FAINTEST = -80.0
#: The same in double precision, for each of two factors.
FAINTEST_FACTOR = -340.0


@dataclass(frozen=True)
class Region:
    """Points spread evenly; `inside(x1, x2, sigma)` is the chance of class 1."""

    title: str
    inside: Callable[[np.ndarray, np.ndarray, float], np.ndarray]
    sigma: float

    def probability(self, points: np.ndarray, noise: float) -> np.ndarray:
        positive = self.inside(points[:, 0], points[:, 1], max(self.sigma * noise, 1e-12))
        return np.column_stack([1 - positive, positive])

    def points(self, rng: np.random.Generator, size: int, noise: float, turn: float) -> np.ndarray:
        return rng.random((size, 2))


@dataclass(frozen=True)
class Clusters:
    """Points scattered around `centres`, which has the shape (class, centre, coordinate)."""

    title: str
    centres: np.ndarray
    sigma: float

    def _spread(self, noise: float) -> float:
        # A little scatter remains at no noise, or points would pile up on the centres.
        return self.sigma * max(noise, 0.2)

    def probability(self, points: np.ndarray, noise: float) -> np.ndarray:
        """It keeps the precision of `points`: single is enough for a picture, and far quicker."""
        centres, variance = self.centres.reshape(-1, 2) - CENTRE, self._spread(noise) ** 2
        # Of -(point - centre)² / 2, the square of the point is the same for all, and cancels.
        closeness = (centres / variance).astype(points.dtype) @ (points - CENTRE).T
        closeness -= ((centres**2).sum(axis=1, keepdims=True) / (2 * variance)).astype(points.dtype)
        closeness -= closeness.max(axis=0)
        density = np.exp(np.maximum(closeness, FAINTEST, out=closeness), out=closeness)
        of_class = density.reshape(*self.centres.shape[:2], len(points)).sum(axis=1)
        return (of_class / of_class.sum(axis=0)).T

    def densities(self, ticks: np.ndarray, noise: float, turn: float) -> np.ndarray:
        """(class, row, column) on a grid. A bell is one along x1 times one along x2: a product."""
        distances = _rotate(self.centres, turn)[..., None] - ticks
        logs = np.maximum(-0.5 * (distances / self._spread(noise)) ** 2, FAINTEST_FACTOR)
        across, up = np.exp(logs).transpose(2, 0, 1, 3)
        # Not by @, whose threads would go on spinning while the booster fits.
        return np.einsum("kbr,kbc->krc", up, across)

    def points(self, rng: np.random.Generator, size: int, noise: float, turn: float) -> np.ndarray:
        centres = _rotate(self.centres.reshape(-1, 2), turn)
        points = np.empty((0, 2))
        # Discarding points outside the square leaves the probability inside it unchanged.
        while len(points) < size:
            batch = rng.normal(rng.choice(centres, size), self._spread(noise))
            points = np.vstack([points, batch[((batch >= 0) & (batch <= 1)).all(axis=1)]])
        return points[:size]


def _circle(x1: np.ndarray, x2: np.ndarray, sigma: float) -> np.ndarray:
    return ndtr((0.25**2 - (x1 - CENTRE) ** 2 - (x2 - CENTRE) ** 2) / sigma)


def _face(x1: np.ndarray, x2: np.ndarray, sigma: float) -> np.ndarray:
    left_eye, right_eye = (
        ndtr((0.01 - (x1 - eye) ** 2 - (x2 - 0.75) ** 2) / sigma) for eye in (0.3, 0.7)
    )
    from_lips = np.abs(x2 - 0.1 - 4 * (x1 - CENTRE) ** 2)
    mouth = ndtr((0.05 - from_lips) / (5 * sigma)) * (x2 < CENTRE)
    return 1 - (1 - left_eye) * (1 - right_eye) * (1 - mouth)


def _either_not_both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first * (1 - second) + second * (1 - first)


def _xor(x1: np.ndarray, x2: np.ndarray, sigma: float) -> np.ndarray:
    return _either_not_both(ndtr((x1 - CENTRE) / sigma), ndtr((x2 - CENTRE) / sigma))


def _stripes(position: np.ndarray, width: float, sigma: float) -> np.ndarray:
    return ndtr(np.sin(np.pi * position / width) * width / (np.pi * sigma))


def _checkerboard(x1: np.ndarray, x2: np.ndarray, sigma: float) -> np.ndarray:
    return _either_not_both(_stripes(x1, 0.25, sigma), _stripes(x2, 0.25, sigma))


def _rings(x1: np.ndarray, x2: np.ndarray, sigma: float) -> np.ndarray:
    return _stripes(np.hypot(x1 - CENTRE, x2 - CENTRE), 0.15, sigma)


def _diagonal(x1: np.ndarray, x2: np.ndarray, sigma: float) -> np.ndarray:
    return ndtr((x2 - x1) / (np.sqrt(2) * sigma))


def _polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    return CENTRE + np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)


def _arms(n_classes: int, radius: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """One curve, repeated at even turns about the centre."""
    return np.stack([_polar(radius, angle + 2 * np.pi * k / n_classes) for k in range(n_classes)])


def _spirals(n_classes: int, turns: float) -> np.ndarray:
    along = np.sqrt(np.linspace(0.012, 1, 90))  # The root spaces the centres evenly.
    return _arms(n_classes, 0.44 * along, 2 * np.pi * turns * along)


def _moons() -> np.ndarray:
    upper = _polar(0.27, np.linspace(0, np.pi, 50)) - (0.135, 0.0675)
    return np.stack([upper, 1 - upper])


GENERATORS: dict[str, Region | Clusters] = {
    "circle": Region("Noisy circle", _circle, 0.1),
    "face": Region("Noisy face", _face, 0.015),
    "clean-face": Region("Clean face", _face, 0.0001),
    "moons": Clusters("Moons", _moons(), 0.055),
    "spiral": Clusters("Spiral", _spirals(2, turns=1.5), 0.03),
    "xor": Region("XOR", _xor, 0.04),
    "rings": Region("Rings", _rings, 0.02),
    "checkerboard": Region("Checkerboard", _checkerboard, 0.015),
    "diagonal": Region("Diagonal", _diagonal, 0.06),
    "blobs": Clusters("Three blobs", _arms(3, np.array([0.22]), np.array([np.pi / 2])), 0.11),
    "three-spirals": Clusters("Three spirals", _spirals(3, turns=0.9), 0.033),
}


def _rotate(points: np.ndarray, degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (points - CENTRE) @ np.array([[cos, sin], [-sin, cos]]) + CENTRE


@dataclass(frozen=True)
class Truth:
    """A generator's class probabilities."""

    name: str
    noise: float
    rotation: float

    def __call__(self, points: np.ndarray) -> np.ndarray:
        points, generator = np.asarray(points), GENERATORS[self.name]
        upright = _rotate(points, -self.rotation).astype(np.result_type(points, np.float32))
        # In pieces, because clusters compare each point with every centre.
        pieces = np.array_split(upright, len(upright) // 500 + 1)
        return np.vstack([generator.probability(piece, self.noise) for piece in pieces])

    def on_grid(self, size: int) -> np.ndarray:
        """(class, row from the bottom, column) at the centres of even cells, and quickly."""
        ticks, generator = (np.arange(size) + 0.5) / size, GENERATORS[self.name]
        points = np.stack(np.meshgrid(ticks, ticks), axis=-1, dtype=np.float32)
        if isinstance(generator, Region):
            return self(points.reshape(-1, 2)).T.reshape(-1, size, size)
        densities = generator.densities(ticks, self.noise, self.rotation)
        total = densities.sum(axis=0)
        is_too_faint = total < np.exp(FAINTEST_FACTOR + 30)
        densities /= total
        densities[:, is_too_faint] = self(points[is_too_faint]).T
        return densities


def generate(
    name: str, size: int = 1000, noise: float = 1.0, rotation: float = 0.0, seed: int = 0
) -> Dataset:
    """`noise` multiplies the generator's usual amount; `rotation` is in degrees, anticlockwise."""
    if name not in GENERATORS:
        raise ValueError(f"There is no generator {name!r}; choose from {', '.join(GENERATORS)}.")
    if size < 1 or noise < 0:
        raise ValueError("size must be positive and noise must not be negative.")
    rng = np.random.default_rng(seed)
    points = GENERATORS[name].points(rng, size, noise, rotation)
    truth = Truth(name, noise, rotation)
    probability = truth(points)
    labels = (rng.random((size, 1)) >= probability.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return Dataset(
        name=GENERATORS[name].title,
        features=pd.DataFrame(points, columns=["x1", "x2"]),
        target=labels,
        classes=tuple(str(k) for k in range(probability.shape[1])),
        truth=truth,
        extent=(0.0, 1.0),
    )
