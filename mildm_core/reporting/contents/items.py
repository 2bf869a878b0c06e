"""A molecule or picture that shows what a model looks for."""

from typing import TYPE_CHECKING

import numpy as np

from mildm_core.progress import collecting_notes
from mildm_core.reporting.document import Plot, plot_of
from mildm_core.support.phrases import said

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset
    from mildm_core.model.answers import Explanation
    from mildm_core.model.trained import Model

_MOST_TRIED = 40


def clearest_item(model: Model, dataset: Dataset) -> Explanation | None:
    """Of some of the items, the one with the highest score or number. None if there are none."""
    if dataset.items is None:
        return None
    filled = np.flatnonzero(dataset.bags.sizes)
    some = dataset.subset(filled[:: 1 + len(filled) // _MOST_TRIED])
    with collecting_notes():
        scores = model.predict(some, force=True)["score" if model.classes else "predicted"]
        return model.explain(some.subset([np.argmax(scores)]), force=True)


def example_plot(example: Explanation) -> Plot:
    caption = said(
        example.words,
        t"A bag that scores high, with the instances that speak for "
        t"{example.speaks_for or 'its class'} in orange.",
    )
    return plot_of(caption, "item_figure", example).low()
