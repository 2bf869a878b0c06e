"""How well auto finds defects in pictures, and what making their bags costs.

Name parts on the command line to run only those: `accuracy making`.
"""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.common import SHARED, print_table
from mildm_core import Cancelled, Dataset, evaluate, read
from mildm_core.makers.pictures.grid import PLACE, Grid
from mildm_core.makers.pictures.weights import find_weights
from mildm_core.model import fold_model
from mildm_core.progress import reporting_to
from mildm_core.support.parallel import worker_count
from scripts.make_example_pictures import plate

TILES = SHARED / "data" / "pictures" / "tiles"
SEEDS = 11, 12, 13
LARGE, FLAW, LARGE_COUNT = (3000, 2000), 20, 30


def judged(dataset: Dataset, mask_of: Callable[[Path], np.ndarray], seed: int) -> list[str]:
    """The AUC of 5 folds, and how often a defective test picture's key patch touches its mask."""
    assert dataset.items
    result = evaluate(dataset, methods="auto", folds=5, repeats=1, seed=seed)
    row, hits, refused = result.row(), [], 0
    for fold in range(5):
        model = fold_model(dataset, result, row, 0, fold)
        tested = row.trial.bag[row.trial.fold == fold]
        refused += sum(map(bool, model.predict(dataset.subset(tested))["doubt"]))
        flawed = [bag for bag in tested if dataset.labels[bag] != "sound"]
        found = model.explain(dataset.subset(flawed), force=True)
        keys = np.column_stack([found[name][found["key"] == "yes"] for name in PLACE])
        for bag, (x, y, width, height) in zip(flawed, keys, strict=True):
            hits.append(mask_of(Path(dataset.items.raw[bag]))[y : y + height, x : x + width].any())
    return [f"{row.metric('auc').mean:.3f}", f"{sum(hits)} of {len(hits)}", str(refused)]


def _plates(folder: Path, count: int, size: tuple[int, int]) -> dict[str, np.ndarray]:
    """Write them, and return their masks by name."""
    masks = {}
    for seed in range(count):
        picture, masks[f"p{seed}"] = plate(seed, seed % 2 == 1, size, FLAW)
        (own := folder / ("sound", "flawed")[seed % 2]).mkdir(exist_ok=True)
        picture.save(own / f"p{seed}.jpg", quality=90)
    return masks


def _tile_mask(path: Path) -> np.ndarray:
    with Image.open(TILES.with_name("tiles-masks") / f"{path.stem}.png") as mask:
        return np.asarray(mask.convert("L")) > 127


def accuracy() -> None:
    def rows() -> Iterator[list[str]]:
        tiles = read(TILES)
        for seed in SEEDS:
            yield [f"Tiles, seed {seed}", *judged(tiles, _tile_mask, seed)]
        with TemporaryDirectory() as place:
            masks = _plates(Path(place), LARGE_COUNT, LARGE)
            name = f"Plates of {LARGE[0]} × {LARGE[1]} with a flaw of {FLAW} pixels"
            yield [name, *judged(read(place), lambda path: masks[path.stem], 0)]

    print_table(["auto, 5 folds", "AUC", "Key patch on the defect", "Doubted"], rows())


def _bare(folder: Path) -> None:
    """The same pixels through Pillow and transformers alone, a picture on each core."""
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained(find_weights(None, None).file.parent)

    @torch.inference_mode()
    def encode(path: Path) -> object:
        torch.set_num_threads(1)
        with Image.open(path) as picture:
            grid = Grid.over(*picture.size, patch=14)
            resized = picture.convert("RGB").resize((14 * grid.columns, 14 * grid.rows))
        pixels = torch.from_numpy(np.asarray(resized, np.float32) / 58 - 2)
        return model(pixels.permute(2, 0, 1)[None]).last_hidden_state

    with ThreadPoolExecutor(worker_count()) as pool:
        list(pool.map(encode, folder.rglob("*.jpg")))


def _times(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of all cores."""
    start, used = perf_counter(), process_time()
    work()
    return perf_counter() - start, process_time() - used


def _uncached(folder: Path) -> None:
    with TemporaryDirectory() as cache, patch.dict(os.environ, MILDM_CACHE=cache):
        read(folder)


def _seconds_to_cancel(folder: Path, after: float = 2) -> float:
    due = perf_counter() + after

    def cancel(*_: object) -> None:
        if perf_counter() > due:
            raise Cancelled

    with suppress(Cancelled), reporting_to(cancel):
        _uncached(folder)
    return perf_counter() - due


def making(counts: tuple[int, ...] = (20, 200)) -> None:
    def row(count: int) -> list[str]:
        with TemporaryDirectory() as place:
            _plates(folder := Path(place), count, (320, 320))
            read(folder)  # which imports the libraries and fills the cache
            ours, bare, again = (_times(partial(work, folder)) for work in (_uncached, _bare, read))
        ratios = (f"{ratio:.2f}" for ratio in (*np.divide(ours, bare), ours[1] / ours[0]))
        return [str(count), f"{ours[0] / count:.3f} s", *ratios, f"{again[0]:.2f} s"]

    header = [
        "Pictures of 320 × 320",
        "Each",
        "÷ bare calls",
        "In CPU time",
        "Cores used",
        "Reopening",
    ]
    print_table(header, map(row, counts))
    with TemporaryDirectory() as place:
        _plates(Path(place), 8, LARGE)
        print(f"Cancel stopped large pictures in {_seconds_to_cancel(Path(place)):.2f} s.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ.setdefault("MILDM_CACHE", scratch)
        for chosen in sys.argv[1:] or ("accuracy", "making"):
            {"accuracy": accuracy, "making": making}[chosen]()
