"""MILES's mapping (Chen, Bi and Wang, IEEE TPAMI, 2006), without its 1-norm SVM."""

from mildm_core.bags import Bags
from mildm_core.mappings.base import PoolMapping, Selection, seeded_sample
from mildm_core.numerics import Ints


class MILES(PoolMapping):
    """Every training instance is in the pool. MILES ranks none, so a smaller pool is a sample."""

    needs_labels = False

    def _select(self, bags: Bags, y: Ints) -> Selection:
        return Selection(seeded_sample(bags.n_instances, self.pool_size))
