"""A molecule or a picture, with its telling instances coloured."""

from typing import TYPE_CHECKING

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
    items, name = explanation.items, plain(explanation.ids[position], 60)
    if items is None:
        return canvas.message(theme, "The bags were not made from molecules or pictures.")
    rows = slice(*explanation.offsets[position : position + 2])
    if rows.start == rows.stop:
        return canvas.message(theme, f"{name} could not be read.")
    figure = Chart(theme)
    columns = {own: explanation[own][rows] for own in explanation.instance_columns}
    heat = heat_of(explanation)[rows]
    try:
        maker_for(items.options).draw(figure, items.raw[position], columns, heat)
    except DataError as error:
        return canvas.message(theme, plain(f"{name} cannot be drawn. {error}", 200))
    count = plain(counted(len(heat), explanation.words.instance))
    figure.title = f"{name}: {explanation['telling_count'][rows.start]:,} telling of {count}"
    subject = plain(explanation.speaks_for or str(explanation["predicted"][rows.start]))
    figure.keys = [(Patch(color=FOR), f"For {subject}"), (Patch(color=AGAINST), "Against")]
    figure.record(columns | {name: explanation[name][rows] for name in ("importance", "telling")})
    return figure


def heat_of(explanation: Explanation) -> Floats:
    """Each instance's lead over the usual one. It stays faint unless the instance is telling."""
    lead = explanation["importance"] - np.median(explanation["importance"])
    lead /= np.abs(lead).max() or 1
    strong = np.sign(lead) * TELLING_HEAT + (1 - TELLING_HEAT) * lead
    return np.where(explanation["telling"] == "yes", strong, _FAINT * lead)
