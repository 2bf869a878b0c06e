"""A molecule or a picture, with its telling instances coloured."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mildm_core.makers.base import AGAINST, FOR, TELLING_HEAT
from mildm_core.makers.registry import maker_for
from mildm_core.numerics import Floats
from mildm_core.reporting.figures import canvas
from mildm_core.reporting.figures.chart import Chart, plain
from mildm_core.reporting.figures.themes import LIGHT, Theme
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset
    from mildm_core.data.items import Items
    from mildm_core.model.answers import Explanation

_FAINT = 0.4
"""The most heat of an instance that is not telling."""


def item_figure(explanation: Explanation, position: int = 0, theme: Theme = LIGHT) -> Figure:
    """The molecule or picture of one bag, coloured where it speaks for the answer or against it.

    Parameters
    ----------
    explanation : Explanation
        From `Model.explain`, of data whose bags were made from molecules or pictures.
    position : int, default 0
        Which bag, from 0.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    rows = slice(*explanation.offsets[position : position + 2])
    columns = {own: explanation[own][rows] for own in explanation.instance_columns}
    heat = heat_of(explanation)[rows]
    figure = _drawn(explanation.items, position, explanation.ids[position], columns, heat, theme)
    if not figure.title:
        return figure
    count = plain(counted(len(heat), explanation.words.instance))
    figure.title += f": {explanation['telling_count'][rows.start]:,} telling of {count}"
    subject = plain(explanation.speaks_for or str(explanation["predicted"][rows.start]))
    figure.keys = [(Patch(color=FOR), f"For {subject}"), (Patch(color=AGAINST), "Against")]
    figure.record(columns | {name: explanation[name][rows] for name in ("importance", "telling")})
    return figure


def raw_item_figure(dataset: Dataset, position: int = 0, theme: Theme = LIGHT) -> Figure:
    """The molecule or picture that one bag was made from, as it was read.

    Parameters
    ----------
    dataset : Dataset
        Whose bags were made from molecules or pictures.
    position : int, default 0
        Which bag, from 0.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    start, stop = dataset.bags.offsets[position : position + 2]
    columns = {own.name: own.stored[start:stop] for own in dataset.instance_columns}
    return _drawn(
        dataset.items, position, dataset.ids[position], columns, np.zeros(stop - start), theme
    )


def _drawn(
    items: Items | None,
    position: int,
    name: str,
    columns: dict[str, Any],
    heat: Floats,
    theme: Theme,
) -> Chart:
    """Its title is the name. If it only says why there is no drawing, it has none."""
    if items is None:
        return canvas.message(theme, "The bags were not made from molecules or pictures.")
    figure, problem = Chart(theme), items.problems[position]
    try:
        if not problem:
            maker_for(items.options).draw(figure, items.raw[position], columns, heat)
    except DataError as error:
        problem = str(error)
    if problem:
        return canvas.message(theme, plain(f"{name} cannot be drawn. {problem}", 200))
    figure.title = plain(name, 60)
    return figure


def heat_of(explanation: Explanation) -> Floats:
    """Each instance's lead over the usual one. It stays faint unless the instance is telling."""
    lead = explanation["importance"] - np.median(explanation["importance"])
    lead /= np.abs(lead).max() or 1
    strong = np.sign(lead) * TELLING_HEAT + (1 - TELLING_HEAT) * lead
    return np.where(explanation["telling"] == "yes", strong, _FAINT * lead)
