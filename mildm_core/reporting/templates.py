"""Filling the HTML templates. Every value is escaped, so users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mildm_core.reporting.cells import cell_text


def rendered(template: str, **values: Any) -> str:
    """`template` is the name of a file in formats/."""
    environment = Environment(
        loader=PackageLoader("mildm_core.reporting", "formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["cell_text"] = cell_text
    return environment.get_template(template).render(**values)
