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

# Each report has a new process. Reading the files again to rank the features is included.
_TIMED = """
import json, sys, time
import mildm_core as mildm

paths, choices, report = json.loads(sys.argv[1])
result, start = mildm.evaluate(paths, **choices), time.process_time()
mildm.write_report(result, report)
print(time.process_time() - start)
"""


def pages_before_appendix(path: Path) -> int:
    pages = PdfReader(path).pages
    return next(n for n, page in enumerate(pages) if "Appendix" in page.extract_text().splitlines())


def rows(release: Path) -> Iterator[list[object]]:
    for name, (sets, choices) in RUNS.items():
        paths = [str(BENCHMARKS / f"{own}.arff") for own in sets]
        for suffix in ".pdf", ".html":
            with TemporaryDirectory() as folder:
                report = Path(folder, f"report{suffix}")
                task = json.dumps([paths, choices, str(report)])
                then, now = (float(run_in(code, "-c", _TIMED, task)) for code in (release, HERE))
                pages = pages_before_appendix(report) if suffix == ".pdf" else ""
            yield [name, suffix, pages, f"{now:.1f} s", f"{then:.1f} s", f"{now / then:.2f}"]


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
