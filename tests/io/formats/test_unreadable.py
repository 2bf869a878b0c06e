"""A file that cannot be read is called what it is, and no table is mistaken for one."""

import bz2
import gzip
import io
import lzma
import pickle
import random
import zipfile

import pytest
from PIL import Image

from mildm_core.io.formats.unreadable import kind_of_file
from mildm_core.support.errors import DataError
from tests.io.formats.reading import columns_of, table_of

RDS = b"X\n\0\0\0\3\0\4\3\1"


def picture(kind):
    Image.new("RGB", (4, 4)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def zipped(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, "a")
    return file.getvalue()


KINDS = [
    *((picture(kind), "picture") for kind in ("JPEG", "PNG", "TIFF", "GIF", "BMP", "WEBP")),
    (bytes(128) + b"DICM", "picture"),
    (b"RIFF\1\0\0\0WAVE", "sound"),
    *((pack(RDS), "R data") for pack in (bytes, gzip.compress, bz2.compress, lzma.compress)),
    (pickle.dumps([1]), "could run code"),
    (zipped("archive/data.pkl"), "could run code"),
    (zipped("word/document.xml"), "Word"),
    (zipped("bags/a.csv"), "Unpack"),
    (gzip.compress(bytes(257) + b"ustar\0"), "Unpack"),
    (b"%PDF-1.7\n", "PDF"),
    (b"SQLite format 3\0", "SQLite"),
    (b'[\n {"a": 1}]', "JSON"),
    (b'<?xml version="1.0"?><Workspace flowJoVersion="10">', "FlowJo"),
    (b"<!DOCTYPE html>", "web page"),
]


@pytest.mark.parametrize(("content", "words"), KINDS, ids=[words for _, words in KINDS])
def test_kinds(saved, content, words):
    with pytest.raises(DataError, match=words) as refused:
        table_of(path := saved(content))
    assert kind_of_file(path) == str(refused.value)


@pytest.mark.parametrize(
    "heading", ["BM", "ID3", "PAR1", "FCS3.0", "GIF89a", "FEA1", "[Ca]", "{a}", "<CD3>", "BZh9"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_may_start_like_a_signature(saved, heading, encoding):
    path = saved(f"{heading},b\n1.5,2.5\n3.5,4.5\n", encoding=encoding)
    assert kind_of_file(path) is None
    assert columns_of(table_of(path))["b"] == [2.5, 4.5]


@pytest.mark.parametrize("size", [100, 1001, 50_000])
def test_junk_is_not_taken_for_text(saved, size):
    for seed in range(20):
        with pytest.raises(DataError, match="not a text file"):
            table_of(saved(random.Random(seed).randbytes(size)))
