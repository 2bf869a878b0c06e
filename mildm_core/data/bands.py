"""Numeric labels as a few ranges, so that a picture can colour them."""

import numpy as np

from mildm_core.numerics import Floats


def label_bands(values: Floats, count: int = 3) -> tuple[tuple[str | None, ...], tuple[str, ...]]:
    """Each number's range, or None for NaN, and the ranges in rising order, of about equal size."""
    known = values[~np.isnan(values)]
    if not len(known):
        return (None,) * len(values), ()
    cuts = np.quantile(known, np.arange(1, count) / count, method="lower")
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    names = {}
    for code in np.unique(codes[codes >= 0]).tolist():
        ends = values[codes == code].min(), values[codes == code].max()
        names[code] = " to ".join(dict.fromkeys(f"{end:.4g}" for end in ends))
    return tuple(map(names.get, codes.tolist())), tuple(dict.fromkeys(names.values()))
