"""How each method's work grows with the data, for the estimate that is shown before a run."""

from typing import NamedTuple

from mildm_core.mappings.limits import DEFAULT_POOL_CEILING, MOST_MAPPED_VALUES, MOST_SOURCE_BAGS


class Size(NamedTuple):
    """What a method is trained on. For a classifier, `bags` and `instances` both count its rows."""

    bags: float
    instances: float
    values: float  # for each instance; a stored value of sparse data counts several times
    positive_share: float = 0.5  # of the instances
    tested_share: float = 0.1  # test bags for each training bag
    is_exact: bool = False  # σ² or the pool size is given, so nothing is sampled
    pool_size: int | None = None  # if it is given
    typical_bag: float = 1  # the median size


class Work(NamedTuple):
    """What one fold costs.

    Attributes
    ----------
    steps : arithmetic, in nanoseconds of one core of the machine in docs/speed.md.
    distances : pairs of instances to measure.
    shared_distances : pairs that are measured once for all folds, where the table fits.
    held : the most float64 values held at once, beside the data.
    rows : what the classifier is then trained on.
    sweep_fits : for a classifier, how many more fits a sweep of pool sizes is worth.
    copies : how many float64 copies of the data it makes besides.
    is_mostly_python : it takes many short steps, in which threads hinder each other.
    """

    steps: float = 0
    distances: float = 0
    shared_distances: float = 0
    held: float = 0
    rows: Size | None = None
    sweep_fits: float = 15
    is_mostly_python: bool = False
    copies: float = 3


def _mapped(size: Size, columns: float) -> Size:
    return size._replace(instances=size.bags, values=columns)


def _cells(size: Size) -> float:
    return size.instances * size.values


def iterative(size: Size) -> Work:
    return Work(3e6 + 300 * _cells(size), held=4 * _cells(size), is_mostly_python=True)


def _pool_of_bags(size: Size) -> float:
    ceiling = MOST_MAPPED_VALUES / size.bags if size.is_exact else DEFAULT_POOL_CEILING
    return min(size.bags, ceiling)


def mildm(size: Size) -> Work:
    pool = _pool_of_bags(size)
    if size.is_exact or size.bags <= MOST_SOURCE_BAGS:
        steps = 1e5 + 1.5 * size.bags * size.instances
        return Work(steps, shared_distances=size.instances**2 / 2, rows=_mapped(size, pool))
    candidates = size.instances * MOST_SOURCE_BAGS / size.bags
    distances = (candidates + pool) * size.instances
    return Work(10 * size.bags * (candidates + pool), distances, rows=_mapped(size, pool))


def _sampled_pool(size: Size, pool: int) -> Work:
    return Work(distances=pool * size.instances, rows=_mapped(size, pool))


def miles(size: Size) -> Work:
    if size.pool_size and size.pool_size < size.instances:
        return _sampled_pool(size, size.pool_size)
    pool = min(size.instances, MOST_MAPPED_VALUES / size.bags)
    shared = size.instances * pool / 1.5
    return Work(4 * size.bags * pool, shared_distances=shared, rows=_mapped(size, pool))


def milfm(size: Size) -> Work:
    if size.pool_size and size.pool_size < size.instances:
        return _sampled_pool(size, size.pool_size)._replace(held=_cells(size))
    pool = min(size.instances * size.positive_share, MOST_MAPPED_VALUES / size.bags)
    distances = size.instances * (pool + 10 * min(size.bags, 2 * DEFAULT_POOL_CEILING))
    return Work(3e6 + 60 * _cells(size), distances, held=_cells(size), rows=_mapped(size, pool))


def milis(size: Size) -> Work:
    pairs = size.instances**2 * (1 - size.positive_share)
    rows = _mapped(size, _pool_of_bags(size))
    return Work(2e6 + 1500 * size.instances, pairs / 3, shared_distances=3 * pairs, rows=rows)


def milir(size: Size) -> Work:
    return milis(size)._replace(rows=_mapped(size, size.values))


def milmr(size: Size) -> Work:
    return Work(rows=_mapped(size, size.values))


def milwa(size: Size) -> Work:
    return Work(held=_cells(size), rows=size._replace(bags=size.instances))


def mind(size: Size) -> Work:
    pairs = size.bags * min(size.bags, 400)
    distances = size.instances * min(size.instances, 4000)
    return Work(1e7 + 200 * pairs, distances, held=5 * _cells(size) + 5 * pairs)


def citation_knn(size: Size) -> Work:
    """Every training and test instance is measured against every training instance."""
    measured = 1 + size.tested_share
    return Work(
        steps=2e6 + 20 * _cells(size) + 15 * measured * size.bags * size.instances,
        distances=measured * size.instances**2,
        held=4 * _cells(size) + 4 * size.bags * min(size.bags, 256),
    )


def mismo(size: Size) -> Work:
    """Every instance is compared with those of up to 1,000 reference bags."""
    references = min(size.bags, 1000)
    reference_instances = size.instances * references / size.bags
    pairs = (1 + size.tested_share) * size.instances * reference_instances
    kernel_values = size.bags * references
    return Work(
        steps=1e7 + 30 * _cells(size) + 8 * pairs + 300 * kernel_values,
        distances=pairs,
        held=4 * _cells(size) + 4 * kernel_values,
    )


def _thinned(size: Size) -> Size:
    """What auto's models of whole bags see: compare `learners.auto.thinning`."""
    seen = max(64 * size.bags, min(25_000, 4e6 / size.values))
    return size._replace(instances=min(size.instances, seen))


def census(size: Size) -> Work:
    searched = min(size.instances, 2e5, 2**27 / size.values)
    steps = 1e8 + size.instances * (800 + 12 * size.values) + 1500 * searched
    held = max(searched * (60 + size.values / 2), 4 * _cells(_thinned(size)))
    return Work(steps, held=held + 6 * size.instances, copies=0)


def auto(size: Size) -> Work:
    counting = census(size) if size.typical_bag >= 64 else Work()
    size = _thinned(size) if counting.steps else size
    pairs, cells = min(size.bags, 20_000) * min(size.bags, 400), min(_cells(size), 16e6)
    steps = counting.steps + 4e7 + 1200 * pairs + 200 * cells + 10_000 * size.instances
    held = max(counting.held, 10 * cells + 8 * pairs + min(400 * size.instances, 7e7))
    distances = 1.5 * size.instances * min(size.instances, 1200)
    return Work(steps, distances, held=held, copies=counting.copies)


def ib1(size: Size) -> Work:
    pairs = size.tested_share * size.instances**2
    steps = 4e5 + 3 * _cells(size) + pairs * (1 + 0.04 * size.values)
    return Work(steps, held=1.2 * _cells(size), sweep_fits=4)


def naive_bayes(size: Size) -> Work:
    return Work(1e6 + 30 * _cells(size), held=1.2 * _cells(size), is_mostly_python=True)


def tree(size: Size) -> Work:
    return Work(2e6 + 200 * _cells(size), held=3 * _cells(size), is_mostly_python=True)


def svm(size: Size) -> Work:
    return Work(1e6 + 60 * _cells(size), held=1.2 * _cells(size))


def ridge(size: Size) -> Work:
    steps = 3e6 + 0.3 * _cells(size) * min(size.instances, size.values)
    return Work(steps, held=4 * _cells(size))
