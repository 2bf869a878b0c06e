import numpy as np

from mildm_core.bags import Bags
from mildm_core.mappings.base import BagMapping
from mildm_core.numerics import Floats, dense


class QuantileMapping(BagMapping):
    def __init__(self, level: float = 0.5) -> None:
        self.level = level

    def features(self, bags: Bags) -> Floats:
        return np.array([np.quantile(dense(bag), self.level, axis=0) for bag in bags])
