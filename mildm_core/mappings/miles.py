"""MILES's mapping (Chen, Bi and Wang, IEEE TPAMI, 2006), without its 1-norm SVM."""

from mildm_core.bags import Bags
from mildm_core.distances.kernel import table
from mildm_core.mappings.base import PoolMapping, Selection
from mildm_core.mappings.units import scaled_bags
from mildm_core.numerics import Floats, Ints


class MILES(PoolMapping):
    """Every training instance is in the pool. MILES ranks none, so a smaller pool is a sample.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    """

    needs_labels = False
    grows_with_instances = True

    def _select(self, bags: Bags, y: Ints) -> Selection:
        return Selection(self._sample(bags.n_instances, bags))

    def distances(self, bags: Bags) -> Floats:
        everything = self.pool_size is None and len(self.members_) == bags.n_instances
        if everything and bags.parent is None and self.drawn_from(bags):
            # The training bags against themselves: half the pairs will do.
            return table(scaled_bags(bags, self.factors_)).T
        return super().distances(bags)
