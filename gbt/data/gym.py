"""A made-up table of a gym's members, in which every column's true effect is known."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

N_ROWS = 8000
CONTRACTS = {"monthly": 0.7, "yearly": -0.5, "two years": -1.2}
REASONS = {"a friend": -0.6, "an advert": 0.1, "a discount": 0.7, "walking past": -0.1}


def _or_if_missing(effect: pd.Series, amount: float) -> pd.Series:
    return effect.astype(float).fillna(amount)


#: What each column adds to the log-odds of cancelling. The others are pure noise.
EFFECTS: dict[str, Callable[[pd.Series], pd.Series]] = {
    "months a member": lambda months: 2.6 * np.exp(-months / 12),
    "contract": lambda contract: contract.map(CONTRACTS).astype(float),
    "visits a month": lambda visits: -0.13 * visits,
    "age": lambda age: ((age - 46) / 24) ** 2,
    "rating": lambda rating: _or_if_missing(-0.3 * (rating - 3), 0.7),
    "joined through": lambda reason: _or_if_missing(reason.map(REASONS), 0.0),
    "km from home": lambda km: 0.8 * (km > 8),
}


def true_scores(rows: pd.DataFrame) -> np.ndarray:
    """The log-odds that each member cancels. A high fee drives away only those free to go."""
    together = 0.05 * (rows["fee"] - 45) * (rows["contract"] == "monthly")
    return np.asarray(-1.5 + together + sum(effect(rows[name]) for name, effect in EFFECTS.items()))


def members() -> pd.DataFrame:
    # This generator's numbers never change, so neither does what a link shows.
    rng, size = np.random.RandomState(0), N_ROWS
    rows = pd.DataFrame(
        {
            "member id": [f"M{number:04}" for number in range(1, size + 1)],
            "months a member": np.ceil(60 * rng.beta(1, 1.4, size)),
            "contract": rng.choice(list(CONTRACTS), size, p=[0.5, 0.3, 0.2]),
            "fee": (15 + 60 * rng.beta(1.6, 1.6, size)).round(),
            "visits a month": np.floor(21 * rng.beta(1.3, 2.2, size)),
            "age": (18 + 58 * rng.beta(1.4, 1.7, size)).round(),
            "rating": rng.choice([1, 2, 3, 4, 5, np.nan], size, p=[0.1, 0.1, 0.2, 0.2, 0.2, 0.2]),
            "joined through": rng.choice(np.array([*REASONS, None]), size, p=[0.23] * 4 + [0.08]),
            "km from home": (20 * rng.beta(1.3, 2.6, size)).round(1),
            "height in cm": rng.normal(172, 9, size).round(1),
            "locker row": rng.choice(list("ABCDEFGH"), size),
        }
    )
    rows["cancelled"] = np.where(rng.random_sample(size) < expit(true_scores(rows)), "yes", "no")
    return rows.convert_dtypes()
