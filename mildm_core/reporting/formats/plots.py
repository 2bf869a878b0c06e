"""Drawing a document's plots, which is most of the work of writing it."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from mildm_core.progress import checkpoint
from mildm_core.reporting.document import Document, Plot
from mildm_core.reporting.figures.chart import Chart

STYLE: dict[Any, Any] = {"pdf.fonttype": 42}
"""TrueType, since journals refuse Type 3 fonts."""

_SHARE_OF_WORK = 0.9


def _figure(plot: Plot) -> Figure:
    figure = plot.draw()
    if plot.size:
        figure.set_size_inches(plot.size)
    for artist in figure.findobj(lambda artist: artist.get_rasterized()):  # such as a colour bar
        artist.set_rasterized(False)
    if isinstance(figure, Chart) and (engine := figure.get_layout_engine()):
        # Laid out once here, or saving would first draw it all just to measure it.
        figure.fit()
        engine.execute(figure)
        figure.set_layout_engine(None)
    return figure


def as_pdf(figure: Figure) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()


def drawn[T](document: Document, render: Callable[[Figure], T]) -> dict[Plot, T]:
    plots = [b for section in document.sections for b in section.blocks if isinstance(b, Plot)]
    pictures = {}
    # The user's own settings may ask for LaTeX, or other sizes.
    with style.context(["default", STYLE]):
        for number, plot in enumerate(plots, 1):
            pictures[plot] = render(_figure(plot))
            checkpoint(_SHARE_OF_WORK * number / len(plots))
    return pictures
