"""Drawing a document's plots, which is most of the work of writing it."""

from collections.abc import Callable

from matplotlib import style
from matplotlib.figure import Figure

from mildm_core.progress import checkpoint
from mildm_core.reporting.document import Document, Plot

_SHARE_OF_WORK = 0.9


def drawn[T](document: Document, render: Callable[[Figure], T]) -> dict[Plot, T]:
    plots = [b for section in document.sections for b in section.blocks if isinstance(b, Plot)]
    pictures = {}
    with style.context("default"):  # the user's own settings may ask for LaTeX, or other sizes
        for number, plot in enumerate(plots, 1):
            pictures[plot] = render(plot.draw())
            checkpoint(_SHARE_OF_WORK * number / len(plots))
    return pictures
