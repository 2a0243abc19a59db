"""Models see a date as a time in years. People should see it as a date again."""

import numpy as np
import pandas as pd

EPOCH = np.datetime64(0, "us")
YEAR = pd.Timedelta(days=365.2425).as_unit("us")
#: For ticks, coarsest first: how many there are in a year, pandas' name for them, and their form.
CALENDAR = (
    (4, "QS", "%b %Y"),
    (12, "MS", "%b %Y"),
    (52, "W-MON", "%d %b %Y"),
    (365, "D", "%d %b %Y"),
    (365 * 24, "h", "%d %b %H:%M"),
    (365 * 24 * 60, "min", "%H:%M"),
    (np.inf, "s", "%H:%M:%S"),
)
FEWEST_TICKS, MOST_TICKS = 2.5, 4


def as_years(dates: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return 1970 + (dates.to_numpy("datetime64[us]") - EPOCH) / YEAR.to_numpy()


def as_dates(years: np.ndarray | list[float]) -> pd.DatetimeIndex:
    seconds = np.rint((np.asarray(years) - 1970) * YEAR.total_seconds())
    return pd.DatetimeIndex(seconds.astype("datetime64[s]"))


def date_text(years: float, span: float) -> str:
    """Among dates that span less than a week, the time of day matters too."""
    return str(as_dates([years])[0])[: -3 if span < 1 / 52 else -9]


def calendar_ticks(low: float, high: float) -> tuple[np.ndarray, list[str]]:
    """A few round dates between two times that are too close for whole years, and their labels."""
    _, step, form = next(unit for unit in CALENDAR if unit[0] * (high - low) >= FEWEST_TICKS)
    first, last = as_dates([low, high])
    dates = pd.date_range(first.normalize(), last, freq=step)
    dates = dates[(low <= as_years(dates)) & (as_years(dates) <= high)]
    dates = dates[:: max(len(dates) - 1, 0) // MOST_TICKS + 1]
    return as_years(dates), dates.strftime(form).tolist()
