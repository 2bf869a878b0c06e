"""Feed the reader damaged files: `python -m scripts.fuzz_arff [SECONDS] [SEED] [FILE...]`.

It fails if reading raises anything but a MildmError, gives a warning, takes more than a few
seconds, or makes the process grow past 1 GB. Files given are damaged along with its own samples.
"""

import faulthandler
import gzip
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import monotonic, process_time

import psutil

from mildm_core.io import preview, read
from mildm_core.support.errors import MildmError

_HEAD = "@relation r\n@attribute id {a,'b c',d}\n@attribute bag relational\n"
_TAIL = "@end bag\n@attribute class {0,1}\n@data\n"
_NUMERIC = "@attribute x numeric\n@attribute y real\n"
SAMPLES = [
    sample.encode()
    for sample in (
        _HEAD + _NUMERIC + _TAIL + "a,\"1,2\\n3.5,-4e2\",1\n'b c','5,?',0,{2}\nd,?,?\n",
        _HEAD + _NUMERIC + _TAIL + "a,'{0 1,1 2}\\n{}\\n{1 3}',1\n{0 d,1 '{1 2},{3}'}\n",
        _HEAD
        + "@attribute c {r,'g g'}\n@attribute s string\n@attribute t date 'yyyy-MM-dd'\n"
        + _TAIL
        + "a,'r,\\'50\\\\\\%\\',2020-01-02\\n{0 \"g g\"}',1 % remark\nd,\"r,w,?\",0\n",
        "@relation flat\n@attribute id {a,b}\n" + _NUMERIC + "@attribute class {0,1}\n"
        "@inputs id,x,y\n@outputs class\n@data\na,1,2,1\na,3,4,1\n{0 b,2 5}\n",
    )
]
_PIECES = [
    *(bytes([byte]) for byte in b"'\"\\{},%? \t\r\n\0\xff\xe9-.09e[]"),
    *b"\\n \\' \\\\ @data @end @attribute relational string date numeric 1e999 nan inf".split(),
    *b"1099511627776 -1 {0} {} '' true \xef\xbb\xbf \xff\xfe \xc2\xa0 \\777 \xc2\xb2".split(),
    b"9" * 5000,
]


def damaged(random: Random, samples: Sequence[bytes]) -> bytes:
    data = random.choice(samples)
    for _ in range(random.choice([1, 1, 2, 3, 8])):
        # Damage in the header mostly ends the reading, so the data gets more than its share.
        earliest = max(0, data.find(b"@data")) if random.random() < 0.6 else 0
        start = random.randint(earliest, len(data))
        end = start + random.choice([0, 0, 1, 1, 2, 10, 100])
        other = random.choice(samples)
        middle = random.choice(
            [
                b"",
                random.choice(_PIECES),
                random.choice(_PIECES),
                random.randbytes(2),
                data[start:end] * random.choice([2, 3, 100]),
                other[random.randrange(len(other)) :][: random.randint(1, 60)],
            ]
        )
        rest = data[end:] if random.random() < 0.95 else b""
        data = data[:start] + middle + rest
    if random.random() < 0.03:
        data = gzip.compress(data, mtime=0)
        cut = random.randint(0, 2 * len(data))
        data = data[:cut] + random.choice([b"", b"\1" + data[cut + 1 :]])
    return data


def outcome(path: Path) -> str:
    """Either "read" or "refused". Anything else that happens is raised."""
    with warnings.catch_warnings(action="error"):
        try:
            preview(path)
            dataset = read(path)
        except MildmError:
            return "refused"
    assert len(dataset.ids) == len(dataset.labels) == len(dataset.bags)
    assert dataset.bags.instances.shape == (dataset.bags.n_instances, len(dataset.features))
    return "read"


def main(seconds: float, seed: int, files: Sequence[str]) -> int:
    random, counts = Random(seed), Counter[str]()
    samples = SAMPLES + [Path(file).read_bytes() for file in files]
    end, slowest, largest, process = monotonic() + seconds, 0.0, 0, psutil.Process()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "damaged.arff"
        while monotonic() < end:
            path.write_bytes(data := damaged(random, samples))
            faulthandler.dump_traceback_later(120, exit=True)
            start = process_time()
            try:
                counts[outcome(path)] += 1
            except Exception:
                counts["failed"] += 1
                print(repr(data[:2000]), traceback.format_exc(limit=-2), sep="\n", flush=True)
            slowest = max(slowest, process_time() - start)
            largest = max(largest, process.memory_info().rss)
    print(f"{dict(counts)}; slowest {slowest:.2f} s; largest {largest >> 20} MB")
    return int(counts["failed"] > 0 or slowest > 5 or largest > 1 << 30)


if __name__ == "__main__":
    arguments = sys.argv[1:] + ["600", "0"][len(sys.argv) - 1 :]
    sys.exit(main(float(arguments[0]), int(arguments[1]), arguments[2:]))
