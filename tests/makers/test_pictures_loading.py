"""Every kind of picture is read as it looks, or refused in plain words."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mildm_core import DataError
from mildm_core.makers.pictures import grid
from mildm_core.makers.pictures.grid import Grid
from mildm_core.makers.pictures.loading import load

COLOUR = np.random.default_rng(0).integers(0, 256, (30, 50, 3), np.uint8)
GREY = COLOUR[:, :, 0]


@pytest.fixture
def loaded(tmp_path):
    def save_and_load(picture, suffix, **options):
        picture = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
        picture.save(tmp_path / f"a.{suffix}", **options)
        return np.asarray(load(tmp_path / f"a.{suffix}"), int)

    return save_and_load


def png(width, height, depth, colour_type, rows=b""):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    header = struct.pack(">2I5B", width, height, depth, colour_type, 0, 0, 0)
    chunks = (b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*own) for own in chunks)


def deep_tiff(values, compressed=False, planes=1):
    data = values.astype("<u2").tobytes()
    data = zlib.compress(data) if compressed else data
    tags = {256: 50, 257: 30, 258: 16, 259: 8 if compressed else 1, 262: 2, 273: 8, 277: 3}
    tags |= {278: 30, 279: len(data), 284: planes}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    start = b"II*\0" + struct.pack("<I", 8 + len(data))
    return start + data + struct.pack("<H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGB", "png"), ("RGBA", "png"), ("CMYK", "tif"), ("RGB", "tif")]
)
def test_colour(loaded, mode, suffix):
    assert (loaded(Image.fromarray(COLOUR).convert(mode), suffix) == COLOUR).all()


def test_palettes_and_cmyk_jpegs(loaded):
    picture = Image.new("RGB", (8, 8), (204, 51, 0))
    assert (loaded(picture.convert("P"), "png") == (204, 51, 0)).all()
    assert np.abs(loaded(picture.convert("CMYK"), "jpg") - (204, 51, 0)).max() <= 2


def test_what_is_transparent_does_not_show(loaded):
    assert (loaded(np.dstack([COLOUR, 0 * GREY]), "png") == 128).all()


@pytest.mark.parametrize(
    ("values", "suffix"),
    [
        (GREY, "png"),
        (GREY * np.uint16(257), "png"),
        (GREY * np.uint16(16), "png"),
        ((GREY * np.uint16(257)).astype(">u2"), "tif"),
        (GREY * np.uint16(4), "tif"),
        (GREY + np.uint16(30_000), "tif"),
        (GREY * np.int32(100_000), "tif"),
        (GREY / np.float32(255), "tif"),
        (GREY * np.float32(1e-6), "tif"),
        (GREY - np.float32(100), "tif"),
    ],
)
def test_grey_of_any_depth_looks_the_same(loaded, values, suffix):
    assert np.abs(loaded(values, suffix) - GREY[:, :, None]).max() <= 1


@pytest.mark.parametrize("values", [GREY * np.uint16(16), GREY / np.float32(255)])
def test_one_wild_pixel_does_not_darken_the_rest(loaded, values):
    values = values.copy()
    values[0, 0] = np.nan if values.dtype.kind == "f" else 65_535
    assert np.abs(loaded(values, "tif")[1:, :, 0] - GREY[1:]).max() <= 1


@pytest.mark.parametrize("factor", [16, 257])
@pytest.mark.parametrize("kind", ["png", "tiff", "compressed"])
def test_colour_of_twelve_or_sixteen_bits(tmp_path, factor, kind):
    values = COLOUR * np.uint16(factor)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    content = png(50, 30, 16, 2, rows) if kind == "png" else deep_tiff(values, kind != "tiff")
    (tmp_path / "a").write_bytes(content)
    assert np.abs(np.asarray(load(tmp_path / "a"), int) - COLOUR).max() <= 1


@pytest.mark.parametrize(
    ("suffix", "factor"), [("jpg", 1), ("png", 1), ("tif", 1), ("png", 257), ("tif", 257)]
)
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, -1), (8, 1)])
def test_it_is_turned_as_its_exif_says(loaded, suffix, factor, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    values = GREY if factor == 1 else GREY * np.uint16(factor)
    found = loaded(values, suffix, exif=exif, **({"quality": 100} if suffix == "jpg" else {}))
    assert np.abs(found[:, :, 0] - np.rot90(GREY, turns)).max() <= 2


@pytest.mark.parametrize("suffix", ["tif", "png"])
def test_several_pages_are_refused(loaded, suffix):
    with pytest.raises(DataError, match="It has 2 pages"):
        loaded(GREY, suffix, save_all=True, append_images=[Image.fromarray(255 - GREY)])


def test_a_preview_is_no_page(loaded):
    preview = Image.new("L", (5, 3))
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    assert (loaded(GREY, "tif", save_all=True, append_images=[preview])[:, :, 0] == GREY).all()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        # With no pixels in them, decoding these would call them damaged.
        (png(10_001, 10_000, 8, 0), "more than 100,000,000 pixels"),
        (png(90_000, 90_000, 8, 0), "more than 100,000,000 pixels"),
        (png(50, 30, 8, 0, bytes(51 * 30))[:45], "damaged"),
        (deep_tiff(COLOUR, compressed=True).replace(b"x\x9c", b"??", 1), "damaged"),
        (deep_tiff(COLOUR, planes=2), "separate planes"),
        (b"", "no JPEG, PNG, TIFF"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n", "no JPEG, PNG, TIFF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore:Image size")
def test_refusals(tmp_path, content, words):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(DataError, match=words):
        load(tmp_path / "a.png")


@pytest.mark.parametrize(
    "size", [(1, 1), (5, 3), (224, 224), (633, 241), (4000, 3000), (2, 900), (1_000_000, 3)]
)
def test_the_patches_cover_each_pixel_once_and_are_bounded(size):
    found, covered = Grid.over(*size, patch=14), np.zeros(size[::-1], np.uint8)
    for x, y, width, height in found.places():
        assert width > 0 and height > 0
        covered[y : y + height, x : x + width] += 1
    assert (covered == 1).all() and len(found.places()) <= grid.MOST_PATCHES
    encoded = np.zeros((found.rows, found.columns))
    for window in found.windows():
        assert max(encoded[window].shape) <= grid.WINDOW
        encoded[window] += 1
    assert (encoded == 1).all()
