"""Reading a report as its reader would."""

import html
import re
import shutil
import subprocess

import pytest
from python_calamine import CalamineWorkbook

from mildm_core import write_report


def run(program, *arguments, folder=None):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout.decode(errors="replace")


def sheets(path):
    with CalamineWorkbook.from_path(path) as book:
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }


def shown(result, folder, suffix):
    write_report(result, path := folder / f"report{suffix}")
    return text_of(path)


def text_of(path):
    """The words that a reader of the report sees."""
    folder, suffix = path.parent, path.suffix
    if suffix == ".tex":
        flags = "-no-shell-escape", "-halt-on-error", "-interaction=batchmode"
        run("pdflatex", *flags, path.name, folder=folder)
        assert b"Overfull" not in path.with_suffix(".log").read_bytes()
    if suffix in (".tex", ".pdf"):
        text = run("pdftotext", "-layout", "-enc", "UTF-8", path.with_suffix(".pdf"), "-")
    elif suffix == ".xlsx":
        text = " ".join(str(c) for rows in sheets(path).values() for row in rows for c in row)
    else:
        text = path.read_text(encoding="utf-8")
        text = html.unescape(re.sub("<[^>]*>", " ", text)) if suffix == ".html" else text
    return " ".join(text.split())
