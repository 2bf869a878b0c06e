"""One page that needs no other file, no script and no network."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from mildm_core.reporting.document import Document
from mildm_core.reporting.formats.plots import drawn
from mildm_core.reporting.templates import rendered
from mildm_core.support.atomic import writing


def _address(figure: Figure) -> str:
    picture = BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(picture.getvalue()).decode()


def write(document: Document, path: Path) -> None:
    page = rendered(
        "report.html.j2",
        document=document,
        pictures=drawn(document, _address),
        kind=lambda block: type(block).__name__,
    )
    with writing(path) as file:
        file.write(page.encode("utf-8", "replace"))
