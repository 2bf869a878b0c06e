import gzip
import os
import subprocess
import sys
import zipfile

import pytest

from mildm_core.io import limits, read
from mildm_core.support.errors import DataError
from tests.io.formats.test_arff import HEADER
from tests.io.helpers import save_workbook

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from mildm_core.support.errors import DataError
from mildm_core.io import read
for path in sys.argv[1:]:
    try:
        read(path)
    except DataError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a memory cap")
def test_bombs_are_refused_under_a_memory_cap(saved, tmp_path):
    packed = gzip.compress(HEADER.encode()) + gzip.compress(b"0," * (1 << 22)) * 256  # 2 GB
    far = tmp_path / "far.xlsx"
    save_workbook(far, data=[["bag", "x"], *[[]] * 200_000, [None] * 16_000 + [1]])
    with zipfile.ZipFile(tmp_path / "zip.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(70 << 20))
    paths = [
        saved(packed, "bomb.arff.gz"),
        saved(f"{HEADER}a,'{{{2**40} 1}}',1", "index.arff"),
        far,
        tmp_path / "zip.xlsx",
    ]
    lines = subprocess.check_output(
        [sys.executable, "-c", CAPPED, *paths],
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    ).splitlines()
    causes = ["unpacks to more", "index '1099511627776'", "200,002 rows", "unpacks to more"]
    assert all(cause in line for cause, line in zip(causes, lines, strict=True))


@pytest.mark.parametrize(
    ("limit", "value", "name", "content"),
    [
        ("FILE_BYTES", 50, "a.arff", HEADER),
        ("COLUMNS", 1, "a.arff", HEADER),
        ("COLUMNS", 3, "a.csv", "bag,x,y,class\na,1,2,0"),
        ("TEXT_ATTRIBUTES", 2, "a.arff", HEADER),
        ("LINE_CHARACTERS", 100, "a.arff", "%" * 1000),
    ],
)
def test_past_a_limit(saved, monkeypatch, limit, value, name, content):
    monkeypatch.setattr(limits, "BLOCK", 32)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(DataError, match="than the limit"):
        read(saved(content, name))
