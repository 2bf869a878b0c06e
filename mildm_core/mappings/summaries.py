"""Representing a bag by a summary of each feature, as Weka's SimpleMI does."""

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.mappings.base import BagMapping
from mildm_core.mappings.extremes import extremes
from mildm_core.numerics import Matrix, is_sparse
from mildm_core.support.errors import SettingsError


class MILMR(BagMapping):
    """Represents a bag by a summary of each feature.

    Parameters
    ----------
    summary : its "mean", its "midrange", or all minima followed by all maxima ("minmax").
    """

    needs_labels = False

    def __init__(self, summary: str = "mean") -> None:
        self.summary = summary

    def features(self, bags: Bags) -> Matrix:
        if self.summary == "mean":
            return bags.means()
        low, high = extremes(bags, np.minimum), extremes(bags, np.maximum)
        if self.summary == "midrange":
            return (low + high) / 2
        if self.summary == "minmax":
            return sparse.hstack([low, high], "csr") if is_sparse(low) else np.hstack([low, high])
        raise SettingsError(f"summary must be mean, midrange or minmax, not {self.summary}.")

    def _names_out(self, names_in: list[str]) -> list[str]:
        summaries = ["min", "max"] if self.summary == "minmax" else [self.summary]
        return [f"{summary}_{name}" for summary in summaries for name in names_in]
