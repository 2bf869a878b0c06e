"""How long a report is, and how long it takes to write beside the release's."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pypdf import PdfReader

from benchmarks.common import BENCHMARKS, HERE, print_table, released, run_in

RUNS = {
    "Default, musk1": (["musk1"], {"repeats": 2}),
    "4 variants × 4 classifiers, 3 sets": (
        ["musk1", "elephant", "trx"],
        {
            "methods": "aMILLDM,pMILLDM,aMILGDM,pMILGDM",
            "classifiers": "ib1,nb,j48,svm",
            "folds": 5,
            "repeats": 1,
        },
    ),
}

# Each side reports on its own result. Reading the files again to rank the features is included.
_TIMED = """
import json, sys, time
import mildm_core as mildm

paths, choices, folder = json.loads(sys.argv[1])
result, seconds = mildm.evaluate(paths, **choices), {}
for suffix in ".pdf", ".html":
    start = time.process_time()
    mildm.write_report(result, f"{folder}/report{suffix}")
    seconds[suffix] = time.process_time() - start
print(json.dumps(seconds))
"""


def pages_before_appendix(path: Path) -> int:
    pages = PdfReader(path).pages
    return next(n for n, page in enumerate(pages) if "Appendix" in page.extract_text().splitlines())


def rows(release: Path) -> Iterator[list[object]]:
    for name, (sets, choices) in RUNS.items():
        with TemporaryDirectory() as folder:
            task = json.dumps([[str(BENCHMARKS / f"{s}.arff") for s in sets], choices, folder])
            then, now = (json.loads(run_in(code, "-c", _TIMED, task)) for code in (release, HERE))
            pages = pages_before_appendix(Path(folder, "report.pdf"))
        for suffix, seconds in now.items():
            times = f"{seconds:.1f} s", f"{then[suffix]:.1f} s", f"{seconds / then[suffix]:.2f}"
            yield [name, suffix, pages if suffix == ".pdf" else "", *times]


if __name__ == "__main__":
    with released() as place:
        header = [
            "Run",
            "Format",
            "Pages before the appendix",
            "CPU time",
            "Release 1.0.0",
            "Ratio",
        ]
        print_table(header, rows(place))
