"""One page that needs no other file, no script and no network."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from mildm_core.evaluation.results import Result
from mildm_core.reporting.contents import report_of
from mildm_core.reporting.formats.plots import drawn
from mildm_core.reporting.tables import cell_text
from mildm_core.support.atomic import writing


def _address(figure: Figure) -> str:
    figure.savefig(picture := BytesIO(), format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(picture.getvalue()).decode()


def write(result: Result, path: Path) -> None:
    document = report_of(result)
    environment = Environment(
        loader=PackageLoader("mildm_core.reporting", "formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html.j2").render(
        document=document,
        pictures=drawn(document, _address),
        cell_text=cell_text,
        numeric_columns=lambda table: list(map(table.is_numeric, range(len(table.header)))),
        kind=lambda block: type(block).__name__,
    )
    with writing(path) as file:
        file.write(page.encode("utf-8", "replace"))
