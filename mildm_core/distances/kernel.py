"""The one distance kernel: squared Euclidean distances, in cache-sized tiles of a matrix product.

Nearly every method needs one table, of the distance from each instance to each bag's nearest
instance. It depends on neither labels nor settings, so all folds and methods share it.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mildm_core.bags import Bags
from mildm_core.numerics import (
    NOISE,
    TIE,
    Floats,
    Ints,
    Matrix,
    blocks,
    dense,
    is_sparse,
    squared_norms,
)
from mildm_core.progress import checkpoint
from mildm_core.support.parallel import parallel_map

TILE = 512
"""Rows and columns of a tile."""

BLOCK = 2**21
"""The most distances that a thread gathers before handing them on."""

_NARROW = 512
_ROUGH_NOISE = 4e-6
_FEW_ROWS = 8
_UNINTERRUPTED_PRODUCTS = 2**32


class _Product:
    """Distances between `rows` and `points`, as |x|² - 2x·y + |y|²."""

    def __init__(
        self, rows: Matrix, points: Matrix, centre: bool = True, rough: bool = False
    ) -> None:
        same = rows is points
        rough = rough or rows.dtype == points.dtype == np.float32
        centre = centre and not (is_sparse(rows) or is_sparse(points))
        if centre:
            # Far from the origin the three terms cancel. A median is not moved by outliers.
            sample = np.sort(points[:: max(1, len(points) // 15)], axis=0)
            points = points - sample[len(sample) // 2]
            rows = points if same else rows - sample[len(sample) // 2]
        self.point_norms = squared_norms(points)
        self.row_norms = self.point_norms if same else squared_norms(rows)
        # float32 is twice as quick, where the squares are well within its range.
        fits = rough and np.median(self.row_norms) > 1e-20 and self.row_norms.max() < 1e20
        self.dtype: type = np.float32 if fits else np.float64
        self.joined = centre and rows.shape[1] <= _NARROW
        if self.joined:  # with the norms as two more columns, the product alone is the distance
            self.rows = self._widened(rows, 1, self.row_norms, 1)
            self.points = self._widened(points, -2, 1, self.point_norms)
        else:
            self.rows, self.points = (m.astype(self.dtype, copy=False) for m in (rows, points))
            self.row_norms = self.row_norms.astype(self.dtype, copy=False)

    def _widened(self, matrix: Floats, factor: int, *columns: Any) -> Floats:
        widened: Floats = np.empty((len(matrix), matrix.shape[1] + 2), self.dtype)
        np.multiply(matrix, factor, out=widened[:, :-2])
        widened[:, -2], widened[:, -1] = columns
        return widened

    def snap(self, distances: Floats, columns: slice) -> Floats:
        """`_snap` for the distances from these points, at the precision that was used."""
        coarseness = _ROUGH_NOISE / NOISE if self.dtype is np.float32 else 1
        return _snap(distances, coarseness * self.point_norms[columns])

    def against(self, columns: slice) -> Callable[[slice], Floats]:
        """A function from a slice of the rows to their distances from these points."""
        rows, points = self.rows, self.points[columns]
        if self.joined:
            return lambda part: rows[part] @ points.T
        if is_sparse(points) and is_sparse(rows):
            multiply = _sparse_product(rows, points)
        else:
            multiply = lambda part: dense(rows[part] @ points.T)  # noqa: E731

        norms: Floats = self.point_norms[columns].astype(self.dtype)

        def tile(part: slice) -> Floats:
            distances = multiply(part)
            distances *= -2
            distances += self.row_norms[part, None]
            distances += norms
            return distances

        return tile


def _sparse_product(rows: Matrix, points: Matrix) -> Callable[[slice], Floats]:
    """Sparse × dense is far quicker than sparse × sparse, so spell out the features in use."""
    used, places = np.unique(points.indices, return_inverse=True)
    spelled = np.zeros((len(used), points.shape[0]), points.dtype)
    owners = np.repeat(np.arange(points.shape[0]), np.diff(points.indptr))
    np.add.at(spelled, (places, owners), points.data)
    rows = rows[:, used]
    return lambda part: rows[part] @ spelled


def _snap(distances: Floats, norms: Floats) -> Floats:
    """Rounding leaves equal instances a tiny distance, of either sign. Make it exactly 0."""
    distances[distances <= NOISE * norms] = 0
    return distances


class _Piece(NamedTuple):
    """At most a tile's side of instances."""

    rows: slice
    bags: slice
    starts: Ints  # of those bags, within the piece


def _strips(offsets: Ints, most_bags: int) -> list[list[_Piece]]:
    """Cut bags into strips: one piece of several whole bags, or one large bag in pieces."""
    strips, first = [], 0
    while first < len(offsets) - 1:
        start = int(offsets[first])
        fitting = int(np.searchsorted(offsets, start + TILE, "right")) - 1
        end = max(first + 1, min(fitting, first + most_bags))
        starts = offsets[first:end] - start
        strips.append(
            [
                _Piece(slice(start + part.start, start + part.stop), slice(first, end), starts)
                for part in blocks(int(offsets[end]) - start, TILE)
            ]
        )
        first = end
    return strips


def bag_minima(tile: Floats, starts: Ints) -> Floats:
    """The minimum over each bag's rows."""
    if len(starts) == len(tile):
        return tile
    if len(starts) > 16 and len(tile) <= _FEW_ROWS * len(starts):
        lasts = np.append(starts[1:], len(tile)) - 1
        if (largest := (lasts - starts).max() + 1) <= _FEW_ROWS:
            # Many tiny bags: take all their first rows at once, then all their second rows.
            minima = tile[starts]
            for place in range(1, largest):
                np.minimum(minima, tile[np.minimum(starts + place, lasts)], out=minima)
            return minima
    if tile.size < 1000 * len(starts):
        return np.minimum.reduceat(tile, starts)
    minima = np.empty((len(starts), tile.shape[1]), tile.dtype)
    # reduceat does not use vector instructions along this axis.
    for row, (start, stop) in zip(minima, pairwise([*starts.tolist(), None]), strict=True):
        np.minimum.reduce(tile[start:stop], axis=0, out=row)
    return minima


def _lower(target: Floats, tile: Floats, starts: Ints) -> None:
    np.minimum(target, bag_minima(tile, starts), out=target)


def nearest(bags: Bags, points: Matrix, centre: bool = True) -> Floats:
    """The squared distance from each bag's nearest instance to each point: (n_bags, n_points).

    `centre=False` saves a copy of data that is known to lie around the origin.
    """
    product = _Product(bags.instances, points, centre)
    answer = np.full((len(bags), points.shape[0]), np.inf)
    strips = _strips(bags.offsets, TILE)

    def fill(job: tuple[slice, slice]) -> None:
        columns, share = job
        tile = product.against(columns)
        for strip in strips[share]:
            for piece in strip:
                checkpoint()
                _lower(answer[piece.bags, columns], tile(piece.rows), piece.starts)
        rows = slice(strips[share][0][0].bags.start, strips[share][-1][0].bags.stop)
        product.snap(answer[rows, columns], columns)

    shares = blocks(len(strips), 32)
    list(parallel_map(fill, [(c, s) for c in blocks(points.shape[0], TILE) for s in shares]))
    return answer


def reduce_distances[T](rows: Matrix, points: Matrix, reduce: Callable[[Floats], T]) -> list[T]:
    """`reduce` of each block of rows' squared distances to all the points, in order."""
    product = _Product(points, rows)  # this way round, only a block is ever made dense

    def block(part: slice) -> T:
        distances = product.against(part)(slice(None))
        return reduce(_snap(distances, product.point_norms[part]).T)

    return list(parallel_map(block, blocks(rows.shape[0], max(16, BLOCK // points.shape[0]))))


def smallest_distances(rows: Matrix, points: Matrix, count: int) -> Floats:
    """Each row's `count` smallest squared distances to the points, in rising order."""
    product = _Product(points, rows)

    def block(own: slice) -> Floats:
        tile_of, best = product.against(own), np.full((own.stop - own.start, count), np.inf)
        for part in blocks(points.shape[0], TILE):
            checkpoint()
            tile = tile_of(part)
            # After the first tiles, few rows find anything nearer than they have.
            gaining = np.flatnonzero(tile.min(axis=0) < best[:, -1])
            merged = np.empty((len(gaining), count + len(tile)))
            merged[:, :count], merged[:, count:] = best[gaining], tile.take(gaining, axis=1).T
            merged.partition(count - 1)
            best[gaining] = merged[:, :count]
        return _snap(np.sort(best), product.point_norms[own, None])

    return np.vstack(list(parallel_map(block, blocks(rows.shape[0], TILE))))


def nearest_point(rows: Matrix, points: Matrix) -> Ints:
    """The position of the point nearest each row; the first of tied ones."""

    def first_nearest(distances: Floats) -> Ints:
        return (distances <= distances.min(axis=1, keepdims=True) * (1 + TIE)).argmax(axis=1)

    return np.concatenate(reduce_distances(rows, points, first_nearest))


def squared_distances(rows: Matrix, points: Matrix, centre: bool = True) -> Floats:
    """The squared distance from each row to each point: (n_rows, n_points)."""
    too_long = not is_sparse(rows) and rows.size * points.shape[0] > _UNINTERRUPTED_PRODUCTS
    if too_long or rows.shape[0] * points.shape[0] > BLOCK or points.shape[0] > 4 * TILE:
        return nearest(Bags(rows, np.arange(rows.shape[0] + 1)), points, centre)
    checkpoint()
    product = _Product(rows, points, centre)
    return product.snap(product.against(slice(None))(slice(None)), slice(None))


def below_one(distances: Floats, sigma2: float, out: Floats | None = None) -> Floats:
    """Similarity minus 1. Under a wide σ², similarities themselves would all round to 1."""
    scaled = np.multiply(distances, -1 / sigma2, out=out)
    return np.expm1(scaled, out=scaled)


class TablePart(NamedTuple):
    """`table(bags)[instances, bags]`, and those instances' squared lengths as they were used."""

    instances: slice
    bags: slice
    distances: Floats
    norms: Floats


def table_parts(
    bags: Bags, digest: Callable[[TablePart], Any], rough: bool = False
) -> Iterator[Any]:
    """Yield `digest` of each part of the table, in a fixed order, without holding the whole.

    Distances are symmetric, so each tile is reduced both ways and only half are computed.
    `rough` allows the rounding errors of float32.
    """
    product = _Product(bags.instances, bags.instances, rough=rough)
    norms = product.point_norms
    strips = _strips(bags.offsets, max(1, BLOCK // bags.n_instances))

    def digest_strip(index: int) -> list[Any]:
        own = strips[index]
        own_bags, start, stop = own[0].bags, own[0].rows.start, own[-1].rows.stop
        # From this strip's instances to its own and later bags; from later instances to its bags.
        outward = np.full((len(bags) - own_bags.start, stop - start), np.inf, product.dtype)
        inward = np.full(
            (bags.n_instances - stop, own_bags.stop - own_bags.start), np.inf, product.dtype
        )
        for piece in own:
            tile_of = product.against(piece.rows)
            target = outward[:, _shifted(piece.rows, start)]
            for strip in strips[index:]:
                for other in strip:
                    checkpoint()
                    tile = tile_of(other.rows)
                    _lower(target[_shifted(other.bags, own_bags.start)], tile, other.starts)
                    if strip is not own:
                        back = inward[_shifted(other.rows, stop)]
                        np.minimum(back, np.minimum.reduceat(tile, piece.starts, 1), out=back)
        parts = [
            TablePart(
                slice(start, stop), slice(own_bags.start, None), outward.T, norms[start:stop]
            ),
            TablePart(slice(stop, None), own_bags, inward, norms[stop:]),
        ]
        for part in parts:
            _snap(part.distances, part.norms[:, None])
        return [digest(part) for part in parts]

    for digests in parallel_map(digest_strip, range(len(strips))):
        yield from digests


def _shifted(part: slice, origin: int) -> slice:
    return slice(part.start - origin, part.stop - origin)


def table(bags: Bags) -> Floats:
    """The squared distance from each instance to each bag's nearest: (n_instances, n_bags)."""
    whole = np.empty((bags.n_instances, len(bags)))

    def store(part: TablePart) -> None:
        target = whole[part.instances, part.bags]
        for rows in blocks(len(target), BLOCK // len(bags)):
            checkpoint()  # the first write to each page of a large table is slow
            target[rows] = part.distances[rows]

    list(table_parts(bags, store))
    return whole
