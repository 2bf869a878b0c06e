from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

import mildm_core as mildm
from mildm_core.data.features import Feature
from mildm_core.model.answers import Explanation
from mildm_core.reporting import figures
from mildm_core.support.words import Words
from tests.model.test_features import mixed_data
from tests.samples import planted_dataset

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("theme", [figures.LIGHT, figures.DARK])
def test_the_plots_show_the_ranking_and_the_users_values(theme):
    data = mixed_data()
    data = replace(data, features=(Feature(r"$\frac$"), *data.features[1:]))
    model = mildm.train(data, "MILR", standardise=True)
    ranking, explanation = model.rank_features(data), model.explain(data)
    bars = figures.features_figure(ranking, theme)
    widths = [abs(bar.get_width()) for bar in bars.axes[0].patches]
    np.testing.assert_allclose(widths, ranking["importance"])
    pair = figures.feature_pair_figure(ranking, "size", r"$\frac$", theme)
    telling = explanation["telling"] == "yes"
    np.testing.assert_allclose(pair.axes[0].lines[1].get_xdata(), explanation["size"][telling])
    heat = figures.heat_map_figure(explanation, 1, theme)
    place = [explanation[name][5] for name in ("Centroid X", "Centroid Y")]
    assert heat.axes[0].lines[0].get_xydata().tolist() == [place]
    singles = [figures.feature_figure(ranking, name, theme) for name in ranking["feature"]]
    for figure in bars, pair, heat, *singles:
        figure.savefig(BytesIO(), format="png")


def test_without_positions_the_heat_map_says_so():
    data = planted_dataset()
    figure = figures.heat_map_figure(mildm.train(data, "MILR").explain(data))
    assert figure.axes[0].texts[0].get_text() == "The instances have no positions."


def test_in_a_large_bag_only_the_most_telling_are_ringed():
    count = 20_000
    importance = np.linspace(1, 0, count)
    columns = {
        "x": importance,
        "y": importance,
        "importance": importance,
        "rank": np.arange(1, count + 1),
        "telling": np.where(importance > 0.8, "yes", "no"),
        "telling_count": np.full(count, 4000),
    }
    explanation = Explanation(
        columns, offsets=[0, count], ids=("a",), positions=("x", "y"), words=Words("slide", "tile")
    )
    figure = figures.heat_map_figure(explanation)
    assert sorted(figure.axes[0].lines[0].get_xdata()) == sorted(importance[:40])
    assert figure.title == "Slide a: 4,000 telling of 20,000 tiles"
