"""The bag maker for pictures."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from struct import Struct
from typing import TYPE_CHECKING, Any

import numpy as np

from mildm_core.bags import Bags
from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.makers.base import BagMaker, Item, Made
from mildm_core.makers.pictures.grid import PLACE, Grid
from mildm_core.makers.pictures.loading import load
from mildm_core.makers.pictures.weights import Weights, find_weights
from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint, step
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VERSION = 1
"""Of the way from a file to its features. Another way makes cached bags and saved models wrong."""

_BLUR = 0.7
"""In patches."""

_GRID, _STORED = Struct("<4I"), np.dtype("<f2")


class PictureMaker(BagMaker):
    """A picture's instances are its patches. A made bag is its grid, and then their features."""

    @cached_property
    def _weights(self) -> Weights:
        return find_weights(self.options.encoder, self.options.encoder_hash)

    def recipe(self) -> str:
        weights = self._weights
        return json.dumps(
            ["patches", VERSION, weights.sha256, weights.config, weights.preprocessing]
        )

    def settled(self) -> dict[str, Any]:
        return {"encoder": self._weights.name, "encoder_hash": self._weights.sha256}

    def make(self, items: Sequence[Item]) -> Iterator[bytes | DataError]:
        with step(0, 1, "Starting the encoder", length=0):
            from mildm_core.makers.pictures.encoder import Encoder, keeping_thread_count

            checkpoint()
            encoder = Encoder(self._weights)

        def bag_of(item: Item) -> bytes | DataError:
            try:
                grid, features = encoder.encode(load(Path(item)))
            except DataError as error:
                return DataError(str(error))  # without the frames, which hold its pixels
            return _GRID.pack(*grid) + features.astype(_STORED).tobytes()

        with keeping_thread_count():
            yield from parallel_map(bag_of, items)

    def assemble(
        self, made: Sequence[bytes], names: Sequence[str], features: Sequence[Feature] | None
    ) -> Made:
        grids = [Grid(*_GRID.unpack_from(bag)) for bag in made]
        offsets = np.cumsum([0, *(grid.rows * grid.columns for grid in grids)])
        width = (len(made[0]) - _GRID.size) // _STORED.itemsize // offsets[1]
        instances = np.empty((offsets[-1], width), np.float32)
        for done, bag in enumerate(made):
            checkpoint(done / len(made))
            values = np.frombuffer(bag, _STORED, offset=_GRID.size)
            instances[offsets[done] : offsets[done + 1]] = values.reshape(-1, width)
        places = np.concatenate([grid.places() for grid in grids]).T.astype(np.int32, order="C")
        return Made(
            Bags(instances, offsets),
            tuple(Feature(f"encoder {number}") for number in range(1, width + 1)),
            tuple(map(InstanceColumn, map(Feature, PLACE), places, strict=True)),
        )

    def located(self, importance: Floats, columns: Mapping[str, Any]) -> Floats:
        """The encoder lets each patch see its neighbours, so a halo forms around a flaw.

        A slight blur makes the halo's middle the strongest.
        """
        from scipy.ndimage import gaussian_filter

        in_place = importance.reshape(-1, len(np.unique(columns["x"])))
        return gaussian_filter(in_place, _BLUR, mode="nearest").ravel()

    def draw(self, figure: Figure, item: Item, columns: Mapping[str, Any], heat: Floats) -> None:
        from mildm_core.makers.pictures.drawing import draw_explanation

        places = np.column_stack([columns[name] for name in PLACE]).astype(np.intp)
        draw_explanation(figure, load(Path(item)), places, heat)
