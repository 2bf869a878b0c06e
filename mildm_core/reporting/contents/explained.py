"""Why a few bags got their answers: their leading instances, and a picture if there is one."""

from collections.abc import Iterator, Sequence
from math import isnan

import numpy as np

from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.verdicts import amount_text
from mildm_core.model.answers import Explanation, Listing, Predictions
from mildm_core.model.trained import Model
from mildm_core.progress import collecting_notes, step
from mildm_core.reporting.cells import Cell, Plain
from mildm_core.reporting.document import Block, Paragraph, plot_of
from mildm_core.reporting.report_table import ReportTable
from mildm_core.support.phrases import said
from mildm_core.support.wording import counted

_MOST_INSTANCES = 5
_MOST_COLUMNS = 3
"""Of the instances' own columns, and again of their features."""


def explained_blocks(
    model: Model,
    dataset: Dataset,
    predictions: Predictions,
    chosen: Sequence[int],
    explanation: Explanation | None,
) -> list[Block]:
    """`chosen` are positions in the data set. Without an explanation, only they are explained."""
    if not chosen:
        return []
    places = chosen
    if explanation is None:
        with step(0, 1, "Explaining the answers", length=0), collecting_notes():
            # They have answers already, and so few bags cannot be checked as a batch.
            explanation = model.explain(dataset.subset(np.array(chosen)), force=True)
        places = range(len(chosen))
    if len(model.classes) == 2:
        which, aim = "The highest bags, and the lowest", f"class {model.classes[1]}"
    elif model.classes:
        which, aim = "The surest bag of each of a few classes", "the predicted class"
    else:
        which, aim = "The highest bags, and the lowest", "a high number"
    about = said(
        model.words,
        t"{model.words.say(which)}. An instance's importance is how strongly it "
        t"speaks for {aim}. It is "
        t"telling if it stands out from the ordinary instances of the training bags.",
    )
    blocks: list[Block] = [Paragraph(about)]
    for position, place in zip(chosen, places, strict=True):
        blocks += _bag(model, _answer(model, predictions, position), explanation, place)
    return blocks


def _answer(model: Model, predictions: Predictions, position: int) -> str:
    predicted = predictions["predicted"][position]
    if not model.classes:
        return f"Predicted: {amount_text(predicted)}."
    if "probability" not in predictions.header or isnan(predictions["probability"][position]):
        return f"Predicted: class {predicted}."
    about = model.classes[1] if len(model.classes) == 2 else predicted
    probability = predictions["probability"][position]
    return f"Predicted: class {predicted}. The probability of class {about} is {probability:.3f}."


def _bag(model: Model, answer: str, explanation: Explanation, place: int) -> Iterator[Block]:
    words, name, instances = model.words, explanation.ids[place], explanation.of_bag(place)
    telling = (
        f"Telling: {instances['telling_count'][0]:,} of its "
        f"{counted(len(instances), words.instance)}."
    )
    yield _instances_table(model, explanation, instances, name, f"{answer} {telling}")
    if explanation.items is not None:
        caption = said(words, t"Which instances of {name} speak for the answer, or against it.")
        yield plot_of(caption, "item_figure", explanation, place).low()
    elif explanation.positions is not None:
        caption = said(words, t"The instances of {name} where they lie, coloured by importance.")
        yield plot_of(caption, "heat_map_figure", explanation, place).low()


def _instances_table(
    model: Model, explanation: Explanation, instances: Listing, name: str, caption: str
) -> ReportTable:
    own = explanation.instance_columns
    if explanation.items is None:  # an item's drawing says more than its features do
        own = (*own[:_MOST_COLUMNS], *explanation.feature_columns[:_MOST_COLUMNS])
    shown = slice(_MOST_INSTANCES)
    columns = [instances[key][shown].tolist() for key in ("instance", "importance", "telling")]
    columns += [[_as_read(value) for value in instances[key][shown].tolist()] for key in own]
    header = [model.words.say("Instance"), "Importance", "Telling", *own]
    if header[0].lower() in own:  # such as an atom's own number
        header, columns = header[1:], columns[1:]
    title = said(model.words, t"Leading instances of {name}")
    return ReportTable(title, header, list(zip(*columns, strict=True)), caption)


def _as_read(value: Cell) -> Cell:
    return Plain(value) if isinstance(value, float) else value
