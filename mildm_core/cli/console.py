"""Answers go to standard output. Progress and notes go to standard error."""

import codecs
import json
import shutil
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, current_thread, main_thread
from typing import TYPE_CHECKING, Any

import click

from mildm_core.progress import collecting_notes, reporting_to
from mildm_core.support.errors import Cancelled, DataError, MildmError

if TYPE_CHECKING:
    from mildm_core.reporting.tables import ReportTable


def spell_out_what_cannot_be_printed() -> None:
    """Where the output's encoding lacks a sign, "p ≤ 0.01" becomes "p <= 0.01"."""

    def spelled(error: Any) -> tuple[str, int]:
        from anyascii import anyascii

        signs = error.object[error.start : error.end]
        return anyascii(signs.replace("σ", "sigma").replace("±", "+/-")), error.end

    codecs.register_error("mildm-spelled", spelled)
    for stream in sys.stdout, sys.stderr:
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="mildm-spelled")


def tell(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)


def tell_notes(notes: Iterable[str], about: str = "") -> None:
    lead = f"Note on {about}" if about else "Note"
    tell(*(f"{lead}: {text}" for text in notes))


def print_json(answer: Any) -> None:
    # JSON has no NaN, so a metric that is undefined becomes null.
    plain = json.loads(json.dumps(answer), parse_constant=lambda _: None)
    click.echo(json.dumps(plain, indent=2))


def _terminal_width() -> int:
    """In a file or a pipe, lines are as long as they need to be."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def text_width() -> int:
    return min(_terminal_width(), 100)


def _widths(lines: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*lines, strict=True)]


def _folded(line: Sequence[str], numeric: Sequence[bool], at: str) -> Iterator[Sequence[str]]:
    """A line and, if any of its numeric columns holds `at`, a second with the text from there."""
    places = [
        text.find(at) if is_numeric and at in text else len(text)
        for text, is_numeric in zip(line, numeric, strict=True)
    ]
    yield [text[:place] for text, place in zip(line, places, strict=True)]
    if any(rest := [text[place:].strip() for text, place in zip(line, places, strict=True)]):
        yield rest


def print_table(table: ReportTable) -> None:
    """In a narrow terminal, intervals go under their figures."""
    from mildm_core.reporting.tables import cell_text

    numeric = table.numeric_columns()
    body = [[cell_text(cell) for cell in row] for row in table.rows]
    lines = [table.header, *body]
    if sum(_widths(lines)) + 2 * (len(numeric) - 1) > _terminal_width():
        lines = list(_folded(table.header, numeric, " "))
        lines += [part for line in body for part in _folded(line, numeric, " (")]
    widths = _widths(lines)
    pads = [str.rjust if is_numeric else str.ljust for is_numeric in numeric]
    click.secho(f"\n{table.title}", bold=True)
    for line in lines:
        cells = (pad(text, width) for pad, text, width in zip(pads, line, widths, strict=True))
        click.echo("  ".join(cells).rstrip())
    if table.caption:
        click.echo(click.wrap_text(table.caption, text_width()))


@contextmanager
def working() -> Iterator[None]:
    """Show a progress bar on a terminal, tell the block's notes, and let Ctrl+C cancel it."""
    from tqdm import tqdm

    interrupted = Event()
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    bar = tqdm(total=1, bar_format=layout, leave=False, disable=None, delay=0.5, miniters=0)

    def show(done: float, message: str) -> None:
        if interrupted.is_set():
            raise Cancelled
        if not bar.disable:
            bar.desc = message
            bar.update(done - bar.n)

    def interrupt(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()  # unlike KeyboardInterrupt, this also stops the worker threads

    handles_signals = current_thread() is main_thread()
    previous = signal.signal(signal.SIGINT, interrupt) if handles_signals else None
    try:
        with bar, reporting_to(show), collecting_notes() as notes:
            yield
    finally:
        if handles_signals:
            signal.signal(signal.SIGINT, previous)
    tell_notes(notes)


def check_output(path: Path, suffixes: Sequence[str], inputs: Iterable[Path | None]) -> None:
    """Refuse, before the work and not after it, a file that cannot or must not be written."""
    from mildm_core.io.writing.result_tables import checked_suffix
    from mildm_core.support.atomic import check_writable

    checked_suffix(path, suffixes)
    check_writable(path)
    _check_not_among(path, inputs)


def check_not_read(outputs: Iterable[Path | None], datasets: Iterable[Any]) -> None:
    """Refuse to replace a file of a folder, or a sheet of labels. Only reading tells which."""
    sources = [dataset.source for dataset in datasets if dataset and dataset.source]
    for output in filter(None, outputs):
        _check_not_among(output, (path for source in sources for path, _ in source.files))


def _check_not_among(path: Path, inputs: Iterable[Path | None]) -> None:
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise DataError(f"Writing {path} would replace an input file. Choose another name.")


def write_each(writers: Mapping[Path, Callable[[Path], object]]) -> None:
    """One file that cannot be written must not cost the others."""
    problems = []
    for path, write in writers.items():
        try:
            with working():
                write(path)
            tell(f"Wrote {path}.")
        except MildmError as error:
            problems.append(str(error))
    if problems:
        raise MildmError(" ".join(problems))
