"""The report of a batch of predictions."""

from collections import Counter
from collections.abc import Iterator
from math import isnan

import numpy as np

from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.verdicts import amount_text
from mildm_core.model.answers import Explanation, Predictions
from mildm_core.model.trained import Model
from mildm_core.numerics import Ints
from mildm_core.reporting.cells import Amount, Cell, measured
from mildm_core.reporting.contents.explained import explained_blocks
from mildm_core.reporting.contents.model import model_methods, purpose_of, reading_answers, trust_in
from mildm_core.reporting.contents.plain import value_text
from mildm_core.reporting.document import (
    Block,
    Document,
    Paragraph,
    Section,
    document_of,
    items_of,
    plot_of,
)
from mildm_core.reporting.report_table import ReportTable
from mildm_core.support.errors import DataError
from mildm_core.support.phrases import listed, said
from mildm_core.support.wording import counted

_MOST_ON_FIRST_PAGE = 5
_MOST_EXPLAINED = 3
_MOST_LISTED = 2000
_HEADINGS = {
    "bag": "Bag",
    "predicted": "Predicted",
    "probability": "Probability",
    "score": "Score",
    "low": "Low",
    "high": "High",
    "actual": "Actual",
    "doubt": "Why no answer",
}


def predictions_report(
    model: Model, dataset: Dataset, predictions: Predictions, explanation: Explanation | None
) -> Document:
    ids = tuple(dataset.ids)
    if tuple(predictions["bag"]) != ids or (
        explanation is not None and tuple(explanation.ids) != ids
    ):
        raise DataError(f"These answers are not those for {dataset.name}. Predict again.")
    order, say = _leading_first(model, predictions), model.words.say
    explained = explained_blocks(
        model, dataset, predictions, _to_explain(model, predictions, order), explanation
    )
    everything = _table(
        model, predictions, say("Every bag"), np.arange(min(len(ids), _MOST_LISTED))
    )
    return document_of(
        f"MILDM predictions: {dataset.name}",
        f"By {model.name}, trained on {model.trained_on}",
        [
            Section("Summary", list(_summary(model, dataset, predictions, order))),
            Section("Against the known labels", list(_metrics(predictions))),
            Section(say("Explained bags"), explained),
            Section("Appendix", [everything], starts_page=True),
            Section("Methods", model_methods(model)),
        ],
    )


def _leading_first(model: Model, predictions: Predictions) -> Ints:
    """The bags that have an answer, from the highest probability, score or number down."""
    answered = np.flatnonzero(predictions["doubt"] == "")
    keys: list[str] = [name for name in ("score", "probability") if name in predictions.header]
    return answered[np.lexsort([-predictions[key][answered] for key in keys or ["predicted"]])]


def _to_explain(model: Model, predictions: Predictions, order: Ints) -> list[int]:
    """Of several classes, the surest bag of each. Otherwise the highest, and the lowest."""
    if len(model.classes) > 2:
        _, firsts = np.unique(predictions["predicted"][order], return_index=True)
        return order[np.sort(firsts)[:_MOST_EXPLAINED]].tolist()
    return list(dict.fromkeys([*order[: _MOST_EXPLAINED - 1].tolist(), *order[-1:].tolist()]))


def _summary(
    model: Model, dataset: Dataset, predictions: Predictions, order: Ints
) -> Iterator[Block]:
    words = model.words
    yield Paragraph(
        f"A model that {purpose_of(model)} was applied to the "
        f"{counted(len(predictions), words.bag)} of {dataset.name}.",
        lead="What was done.",
    )
    yield Paragraph(" ".join(_answer(model, predictions, order)), lead="The answer.")
    if len(order):
        caption = words.say("How many bags got each value.")
        yield plot_of(caption, "predictions_figure", model, predictions, dataset.name)
        title = "The surest answers" if len(model.classes) > 2 else words.say("The highest bags")
        yield _table(model, predictions, title, order[:_MOST_ON_FIRST_PAGE])
    yield Paragraph(trust_in(model), lead="How far to trust it.")
    yield from items_of("Cautions", [*predictions.notes, *reading_answers(model)])


def _answer(model: Model, predictions: Predictions, order: Ints) -> Iterator[str]:
    words, answers = model.words, predictions["predicted"][order]
    if len(order) and model.classes:
        counts = [f"{count:,} as class {name}" for name, count in Counter(answers).most_common()]
        yield f"It labelled {listed(counts, 6)}."
    elif len(order):
        low, median, high = map(amount_text, np.quantile(answers, [0, 0.5, 1]))
        yield f"Its predictions run from {low} to {high}, with a median of {median}."
    if withheld := len(predictions) - len(order):
        yield f"{counted(withheld, words.bag)} got no answer; the appendix says why."
    metric = USUAL_METRIC[model.target_kind]
    if not isnan(value := predictions.metrics.get(metric, np.nan)):
        yield (
            f"Against the known labels, its {METRICS[metric].words} was "
            f"{value_text(metric, value)}."
        )
        if set(predictions["bag"]) & set(model.training_ids):
            yield said(
                words,
                t"Some bags share names with training bags. If they are the same, that is "
                t"too good.",
            )


def _metrics(predictions: Predictions) -> Iterator[Block]:
    if found := predictions.metrics:
        lines = [(METRICS[key].name, measured(key, value)) for key, value in found.items()]
        yield ReportTable(
            "Metrics", ("Metric", "Value"), lines, "Where there is both a label and an answer."
        )


def _table(model: Model, predictions: Predictions, title: str, positions: Ints) -> ReportTable:
    names = [name for name in _HEADINGS if name in predictions.header]
    if not any(predictions["doubt"][positions]):
        names.remove("doubt")

    def cell(value: Cell) -> Cell:
        return Amount(value) if isinstance(value, float) and not model.classes else value

    rows = [[cell(predictions[name][position]) for name in names] for position in positions]
    if not model.classes:
        caption = "Low and High are the ends of a 90% interval."
    else:
        about = f"class {model.classes[1]}" if len(model.classes) == 2 else "the predicted class"
        caption = f"The numbers are about {about}."
    if len(rows) < len(predictions):
        caption += f" These are {len(rows):,} of {len(predictions):,}."
    return ReportTable(title, [model.words.say(_HEADINGS[name]) for name in names], rows, caption)
