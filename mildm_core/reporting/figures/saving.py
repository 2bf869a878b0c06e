"""Writing a figure at a journal's size, or the numbers behind it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from mildm_core.io.writing.result_tables import checked_suffix, write_table
from mildm_core.reporting.figures.chart import Chart, plain
from mildm_core.support.atomic import writing
from mildm_core.support.errors import SettingsError

FIGURE_SUFFIXES = (".png", ".svg", ".pdf", ".csv")
FIGURE_SIZES = {"one column": 85, "two columns": 178}
"""Widths in millimetres."""

_MILLIMETRES_IN_AN_INCH = 25.4
_LONGEST_TITLE = 200


@contextmanager
def on_paper(figure: Figure, size: str | None = None, title: str | None = None) -> Iterator[None]:
    """Give a figure a size and a title for a while."""
    if size is None and title is None:
        yield
        return
    if size is not None and size not in FIGURE_SIZES:
        raise SettingsError(f"A figure's size is “one column” or “two columns”, not “{size}”.")
    if not isinstance(figure, Chart):
        raise SettingsError("Only MILDM's own figures take a size or a title.")
    own_size, own_title = figure.get_size_inches(), figure.title
    try:
        if title is not None:
            figure.title = plain(title.strip(), _LONGEST_TITLE)
        if size is not None:
            width = FIGURE_SIZES[size] / _MILLIMETRES_IN_AN_INCH
            figure.set_size_inches(width, figure.height_for(width))
        yield
    finally:
        figure.title = own_title
        figure.set_size_inches(*own_size)


def save_figure(
    figure: Figure,
    path: str | os.PathLike[str],
    *,
    size: str | None = None,
    title: str | None = None,
) -> None:
    """Write a .png at 300 dots an inch, a .svg or .pdf drawing, or the plot's numbers as .csv.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The plot to write. It keeps its own size and title.
    path : str or path
        The file to write. Its suffix chooses the format.
    size : {"one column", "two columns"}, optional
        85 or 178 mm wide, and as high as it needs for text of at least 7 points.
    title : str, optional
        In place of the figure's own. "" leaves the title out.

    Returns
    -------
    None
    """
    suffix = checked_suffix(Path(path), FIGURE_SUFFIXES)
    if suffix == ".csv":
        header, lines = figure.numbers() if isinstance(figure, Chart) else ([], [])
        if not header:
            raise SettingsError("This figure has no numbers to save.")
        write_table(path, header, lines)
        return
    # Journals refuse the Type 3 fonts that matplotlib embeds by default.
    with on_paper(figure, size, title), rc_context({"pdf.fonttype": 42}), writing(path) as file:
        figure.savefig(file, format=suffix[1:], dpi=300)
