"""Plots in the PDF, as vectors.

ReportLab cannot read PDF. So it lays out an empty form for each plot, and pypdf then fills each
form with the page that matplotlib drew.
"""

from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject
from reportlab import platypus

from mildm_core.reporting.document import Document, Plot
from mildm_core.reporting.formats.plots import STYLE, drawn

_LEAST_SHRINKING = 0.85
"""A plot may shrink to this share of its size, where that saves a gap at the foot of a page."""


class _Space(platypus.Flowable):
    """A plot's form, above its caption."""

    spaceBefore, spaceAfter = 8, 6

    def __init__(self, name: str, size: tuple[float, float], scale: float, caption: Any) -> None:
        super().__init__()
        self.name, self.size, self.wanted_scale, self.caption = name, size, scale, caption

    def wrap(self, room: float, room_below: float) -> tuple[float, float]:
        self.caption_height = self.caption.wrap(room, room_below)[1] + 2
        fitting = (room_below - self.caption_height - 1) / self.size[1]
        self.scale = min(self.wanted_scale, max(fitting, _LEAST_SHRINKING * self.wanted_scale))
        self.width, self.height = room, self.scale * self.size[1] + self.caption_height
        return self.width, self.height

    def draw(self) -> None:
        canvas = self.canv
        self.caption.drawOn(canvas, 0, 0)
        canvas.beginForm(self.name, 0, 0, *self.size)
        canvas.endForm()
        canvas.translate((self.width - self.scale * self.size[0]) / 2, self.caption_height)
        canvas.scale(self.scale, self.scale)
        canvas.doForm(self.name)


class PlotPages:
    """A document's plots, drawn as the pages of one file so that they share their fonts."""

    def __init__(self, document: Document) -> None:
        file = BytesIO()
        with rc_context(STYLE), PdfPages(file) as pages:
            plots = list(drawn(document, pages.savefig))
        self._names = {plot: f"plot{number}" for number, plot in enumerate(plots)}
        self._pages = dict(zip(plots, PdfReader(file).pages, strict=True)) if plots else {}

    def space_for(self, plot: Plot, scale: float, caption: Any) -> Any:
        box = self._pages[plot].mediabox
        return _Space(self._names[plot], (float(box.width), float(box.height)), scale, caption)

    def put_into(self, text: BytesIO) -> PdfWriter:
        """The PDF that ReportLab wrote, with its forms filled."""
        writer = PdfWriter(clone_from=text)
        sources = {f"/FormXob.{self._names[plot]}": page for plot, page in self._pages.items()}
        for page in writer.pages:
            resources: Any = page["/Resources"]
            for name, reference in resources.get("/XObject", {}).items():
                source: Any = sources[name]
                form = reference.get_object()
                form.set_data(source.get_contents().get_data())
                form[NameObject("/Resources")] = source.raw_get("/Resources").clone(writer)
        return writer
