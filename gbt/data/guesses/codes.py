"""Numbers such as -200 or 9999 that may stand for "not measured". They are only pointed out."""

import numpy as np
import pandas as pd

FEWEST_ROWS, LEAST_SHARE = 3, 0.01


def suspect_code(column: pd.Series) -> float | None:
    """A frequent whole number that is the only negative one, or far beyond all the others."""
    values = column.to_numpy(float, na_value=np.nan)
    for code in (np.fmin.reduce(values), np.fmax.reduce(values)):
        is_frequent = np.count_nonzero(values == code) >= max(
            FEWEST_ROWS, LEAST_SHARE * len(values)
        )
        if not is_frequent or code == 0 or code % 1:
            continue
        others = np.unique(values[(values != code) & ~np.isnan(values)])
        if len(others) > 3:
            gap = np.abs(others - code).min()
            if code < 0 <= others[0] < others[-1] - 10 or gap > 3 * np.ptp(others):
                return float(code)
    return None
