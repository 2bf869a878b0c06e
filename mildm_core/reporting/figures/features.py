"""Which features a model's answers rest on, and how the telling instances differ in them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mildm_core.reporting.figures import canvas, spreads
from mildm_core.reporting.figures.chart import lettering, plain
from mildm_core.reporting.figures.themes import LIGHT, Theme

if TYPE_CHECKING:
    from mildm_core.model.answers import FeatureRanking

_MOST_BARS = 20


def features_figure(ranking: FeatureRanking, theme: Theme = LIGHT) -> Figure:
    """The leading features as bars: to the right if high values go with the answer.

    Parameters
    ----------
    ranking : FeatureRanking
        From `Model.rank_features`.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    figure, (axes,) = canvas.new_figure(theme)
    count = min(len(ranking), _MOST_BARS)
    names, directions = list(ranking["feature"][:count]), ranking["direction"][:count]
    classes = ranking["class"][:count] if "class" in ranking.header else [""] * count
    is_low = np.array([d == "lower" or str(d).startswith("is not ") for d in directions])
    colours = [
        theme.colours[int(not low)] if name in ranking.stands_out else theme.muted
        for name, low in zip(names, is_low, strict=True)
    ]
    lengths = np.where(is_low, -1, 1) * ranking["importance"][:count]
    bars = axes.barh(range(count), lengths, 0.65, color=colours, label=names)
    for bar, name in zip(bars, names, strict=True):
        bar.set_alpha(1 if name in ranking.stands_out else 0.45)
    many = len(ranking.sample.kind_names) > 1
    labels = [
        plain(f"{direction} in {own}" if many else direction, 24)
        if direction and (name in ranking.stands_out or direction not in ("higher", "lower"))
        else ""
        for name, direction, own in zip(names, directions, classes, strict=True)
    ]
    # On the empty side of the middle, where there is room whatever a bar's length.
    for position, (text, low) in enumerate(zip(labels, is_low, strict=True)):
        x, side = (0.04, "left") if low else (-0.04, "right")
        own = axes.text(x, position, text, ha=side, va="center", **lettering(theme, 7.5))
        figure.wrap(own, across=0.36)
    canvas.guide(axes, theme, (0, -1), (0, count))
    axes.set_xlim(-1.05, 1.05)
    ticks = np.linspace(-1, 1, 5)
    axes.set_xticks(ticks, [f"{abs(tick):g}" for tick in ticks])
    canvas.name_rows(figure, axes, names)
    title = "Telling features" if ranking.stands_out else "No feature stands out"
    title += _in_data(ranking)
    title += f" (the first {count} of {len(ranking):,})" if count < len(ranking) else ""
    where = "the class named" if many else f"class {plain(classes[0])}"
    where = where if classes[0] else f"{plain(ranking.words.bags)} with a high number"
    canvas.describe(axes, theme, title, x=f"Importance: lower (left) or higher (right) in {where}")
    if len(ranking.stands_out) < count:
        figure.keys = [(Patch(color=theme.muted, alpha=0.45), "Does not stand out")]
    figure.record({name: ranking[name][:count] for name in ranking.header})
    return figure


def feature_figure(
    ranking: FeatureRanking, name: str | None = None, theme: Theme = LIGHT
) -> Figure:
    """How the telling instances and the rest are spread over one feature.

    Parameters
    ----------
    ranking : FeatureRanking
        From `Model.rank_features`.
    name : str, optional
        The feature. By default the first in rank.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    feature, values = ranking.sample.column(ranking["feature"][0] if name is None else name)
    kinds = list(_kinds(ranking, theme))
    return spreads.histograms(theme, feature, values, kinds, _title(ranking), "% of each kind")


def feature_pair_figure(
    ranking: FeatureRanking, x: str | None = None, y: str | None = None, theme: Theme = LIGHT
) -> Figure:
    """The telling instances among the rest, in two features. Large data is thinned.

    Parameters
    ----------
    ranking : FeatureRanking
        From `Model.rank_features`.
    x, y : str, optional
        The features. By default the first in rank.
    theme : Theme, default LIGHT
        The colours: `LIGHT` or `DARK`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, which `save_figure` can write.
    """
    if len(ranking) < 2:
        return canvas.message(theme, "This plot needs two features.")
    spare = (name for name in ranking["feature"] if name not in (x, y))
    names = [next(spare) if name is None else name for name in (x, y)]
    columns = [ranking.sample.column(name) for name in names]
    return spreads.pairs(theme, columns, list(_kinds(ranking, theme)), _title(ranking))


def _in_data(ranking: FeatureRanking) -> str:
    return f" in {plain(ranking.dataset)}" if ranking.dataset else ""


def _title(ranking: FeatureRanking) -> str:
    if (ranking.sample.kinds < 0).all():
        return plain(ranking.words.say("No instance is telling")) + _in_data(ranking)
    title = plain(ranking.words.say("Telling instances and the rest")) + _in_data(ranking)
    return title + ("" if ranking.stands_out else " (may be luck)")


def _kinds(ranking: FeatureRanking, theme: Theme) -> Iterator[spreads.Kind]:
    """The rest come first, so that they lie underneath."""
    sample, rest = ranking.sample, ranking.words.say("Other instances")
    yield spreads.Kind(sample.kinds < 0, rest, {"color": theme.muted, "marker": "o"}, True)
    for kind, name in enumerate(sample.kind_names):
        if (members := sample.kinds == kind).any():
            yield spreads.Kind(members, f"Telling of {name}", theme.point(kind + 1))
