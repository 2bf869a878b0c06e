"""Reading a picture of any kind as upright 8-bit colour."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import (
    BITSPERSAMPLE,
    PHOTOMETRIC_INTERPRETATION,
    PLANAR_CONFIGURATION,
    TiffImageFile,
)

from mildm_core.support.errors import DataError

MOST_PIXELS = 100_000_000
BACKDROP = (128, 128, 128)
"""Behind transparent parts. Both black and white drawings show on it."""

WHITES = (1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1)
"""The values that stand for white. A file of 16 bits does not say how many its camera used."""

_FAINT = 1 / 16
_SAMPLED_PIXELS = 1_000_000
_SUBFILE_TYPE, _IS_REDUCED = 254, 1
_DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")
_TOO_LARGE = f"It has more than {MOST_PIXELS:,} pixels. Cut it into parts, or make it smaller."

# They are about metadata or size, and catch_warnings is not safe on threads.
warnings.filterwarnings("ignore", module=r"PIL\.")


def load(path: Path) -> Image.Image:
    """The picture in RGB, turned as its EXIF says."""
    with _plain_errors(), _opened(path) as file:
        if file.width * file.height > MOST_PIXELS:
            raise DataError(_TOO_LARGE)
        _require_one_page(file)
        if _is_deep_colour(file):
            return _from_deep_colour(file, path)
        ImageOps.exif_transpose(file, in_place=True)
        if file.mode[0] in "IF":
            grey = _in_eight_bits([np.asarray(file)])[0]
            # Pillow turns such negatives round only if they have 8 bits or fewer.
            is_negative = _tag(file, PHOTOMETRIC_INTERPRETATION) == 0
            return (ImageOps.invert(grey) if is_negative else grey).convert("RGB")
        return _opaque(file)


def _opened(path: Path) -> ImageFile:
    return Image.open(path, formats=("JPEG", "PNG", "TIFF", "BMP", "WEBP"))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except Image.DecompressionBombError as error:
        raise DataError(_TOO_LARGE) from error
    except FileNotFoundError as error:
        raise DataError("Its file has been moved or deleted.") from error
    except PermissionError as error:
        raise DataError("You may not read its file.") from error
    except MemoryError as error:
        raise DataError("There is not enough memory to read it.") from error
    except UnidentifiedImageError as error:
        raise DataError(
            "It is no JPEG, PNG, TIFF, BMP or WebP picture of a kind that is known."
        ) from error
    except Exception as error:  # decoders raise many kinds
        raise DataError("Its file is damaged or cut short.") from error


def _tag(file: ImageFile, number: int) -> Any:
    return file.tag_v2.get(number) if isinstance(file, TiffImageFile) else None


def _require_one_page(file: ImageFile) -> None:
    """Pages may be channels, slices or moments, and the file does not say which.

    Previews do not count. Those are all that a camera's JPEG has after its first picture.
    """
    count = 1 if file.format == "MPO" else getattr(file, "n_frames", 1)
    if isinstance(file, TiffImageFile) and count > 1:
        pages = []
        for page in range(count):
            file.seek(page)
            if not file.tag_v2.get(_SUBFILE_TYPE, 0) & _IS_REDUCED:
                pages.append(page)
        count = len(pages)
        file.seek(pages[0] if pages else 0)
        if file.width * file.height > MOST_PIXELS:
            raise DataError(_TOO_LARGE)
    if count > 1:
        raise DataError(f"It has {count:,} pages. Save each as a picture, or merge them into one.")


def _opaque(picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    flat, picture = Image.new("RGB", picture.size, BACKDROP), picture.convert("RGBA")
    flat.paste(picture, mask=picture)
    return flat


def _layout(arguments: object) -> str:
    """How a decoder is told that the bytes lie."""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _is_deep_colour(file: ImageFile) -> bool:
    has_planes = _tag(file, PLANAR_CONFIGURATION) == 2 and len(file.getbands()) > 1
    if has_planes and 16 in _tag(file, BITSPERSAMPLE):
        # Pillow would give noise, or only the high bytes.
        raise DataError("Its 16-bit colours are stored in separate planes. Save it as a PNG.")
    return bool(file.tile and _DEEP_COLOUR.fullmatch(_layout(file.tile[0].args)))


def _from_deep_colour(high: ImageFile, path: Path) -> Image.Image:
    """Pillow keeps only each value's high byte, which is nearly black for a camera of 12 bits.

    Told that the bytes lie the other way round, it gives the low one.
    """
    kind, order = _DEEP_COLOUR.findall(_layout(high.tile[0].args))[0]
    is_big_first = order == "B" or (order == "N" and sys.byteorder == "big")
    swapped = kind + ("L" if is_big_first else "B")
    with _opened(path) as low:
        low.seek(high.tell())
        low.tile = [
            tile._replace(
                args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped
            )
            for tile in low.tile
        ]
        for half in high, low:
            ImageOps.exif_transpose(half, in_place=True)
        bands = [
            np.asarray(high.getchannel(band), np.uint16) << 8 | np.asarray(low.getchannel(band))
            for band in "RGB"
        ]
    picture = Image.merge("RGB", _in_eight_bits(bands))
    if high.mode == "RGBA":
        picture.putalpha(high.getchannel("A"))
    return _opaque(picture)


def _black_and_white(bands: list[np.ndarray]) -> tuple[float, float]:
    """From 0 to the camera's white, or the values' own range if that would show too little."""
    stride = 1 + int((bands[0].size / _SAMPLED_PIXELS) ** 0.5)
    sample = np.array([band[::stride, ::stride] for band in bands], dtype=float)
    sample = sample[np.isfinite(sample)]
    if not len(sample):
        raise DataError("None of its pixels is a number.")
    low, high = np.quantile(sample, [0.001, 0.999])  # past a few dead or hot pixels
    if low == high:
        low, high = sample.min(), sample.max()
    white = next((white for white in WHITES if high <= white), None)
    if white and low >= 0 and (high - low >= _FAINT * white or low == high):
        return 0, white
    return float(low), float(high if high > low else low + abs(low))


def _in_eight_bits(bands: list[np.ndarray]) -> list[Image.Image]:
    black, white = _black_and_white(bands)

    def scaled(band: np.ndarray) -> Image.Image:
        values = band.astype(np.float32)
        np.nan_to_num(values, copy=False, nan=black).clip(black, white, out=values)
        values -= black
        values *= 255 / (white - black)
        return Image.fromarray(values.round(out=values).astype(np.uint8))

    return list(map(scaled, bands))
