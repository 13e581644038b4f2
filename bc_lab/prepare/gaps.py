"""Codes such as 999 that stand for a gap."""

import numpy as np

from bc_lab.read.table import cell_text

CODES = [-7, -8, -9, 99.9, 999.9]
CODES += [sign * (10**k - less) for sign in (1, -1) for k in range(2, 10) for less in (1, 2, 3)]
CODES += [sign * int(digit * k) for sign in (1, -1) for digit in "78" for k in range(2, 6)]
LEAST_CODED = 3  # rows
FAR_IN_WIDTHS = 0.25  # of the other values' range, beyond its end
FAR_IN_STEPS = 3  # times the largest step between those


def find_gap_codes(values: np.ndarray, labelled: list[float]) -> list[str]:
    """Those that lie far outside the rest. A value that the file has a label for may be one too."""
    is_code = np.isin(values, [*CODES, *labelled])
    codes, counts = np.unique(values[is_code], return_counts=True)
    codes = codes[(counts >= LEAST_CODED) | np.isin(codes, labelled)]
    if not len(codes) or len(rest := np.unique(values[~is_code & ~np.isnan(values)])) < 2:
        return []
    beyond = np.maximum(codes - rest[-1], rest[0] - codes)
    is_far = beyond > max(FAR_IN_WIDTHS * np.ptp(rest), FAR_IN_STEPS * np.diff(rest).max())
    is_far |= np.isin(codes, labelled) & (beyond > 2 * np.diff(rest).max())
    is_only_negative = (codes < 0) & (rest[0] >= 0)
    return list(map(cell_text, codes[is_far | is_only_negative].tolist()))
