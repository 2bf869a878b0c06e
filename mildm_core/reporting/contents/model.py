"""The report of a trained model."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import batched
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

import mildm_core
from mildm_core import catalog
from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.evaluation.verdicts import amount_text
from mildm_core.makers.registry import entry_of
from mildm_core.model.trained import PRIVACY_NOTICE, Model
from mildm_core.progress import collecting_notes, step
from mildm_core.reporting.contents.algorithms import (
    FILLING_IN,
    STANDARDISING,
    References,
    algorithm_blocks,
    paragraph,
)
from mildm_core.reporting.contents.features import features_plot, features_table
from mildm_core.reporting.contents.items import clearest_item, example_plot
from mildm_core.reporting.contents.plain import estimate_text, meaning_of, target_of
from mildm_core.reporting.contents.reading import reading_choices, what_a_bag_is
from mildm_core.reporting.document import Block, Document, Paragraph, Section, document_of, items_of
from mildm_core.reporting.report_table import ReportTable
from mildm_core.support.errors import DataError
from mildm_core.support.phrases import listed, said
from mildm_core.support.wording import counted

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset
    from mildm_core.model.answers import Explanation, FeatureRanking

_MOST_MEMBERS = 10
_MOST_FEATURES = 1000
_MOST_VALUES = 8


def model_report(model: Model, dataset: Dataset | None) -> Document:
    ranking, drivers = _ranked(model, dataset)
    example = clearest_item(model, dataset) if dataset and ranking is not None else None
    return document_of(
        f"MILDM model: {model.trained_on}",
        f"{model.name}, trained on {counted(len(model.training_ids), model.words.bag)}",
        [
            Section("Summary", list(_summary(model, ranking, drivers, example))),
            Section("Performance", list(_performance(model))),
            Section("What it learned", list(_learned(model, ranking))),
            Section("Methods", model_methods(model)),
            Section("What new data needs", [] if entry_of(model.reading) else [_inputs(model)]),
        ],
    )


def _ranked(model: Model, dataset: Dataset | None) -> tuple[FeatureRanking | None, str]:
    """The features, and either the finding or why there is none."""
    if dataset is None:
        return None, "The features were not ranked. That needs data, and none was given."
    try:
        with step(0, 1, "Ranking the features", length=0), collecting_notes():
            ranking = model.rank_features(dataset)
    except DataError as error:
        return None, f"The features were not ranked. {error}"
    return ranking, f"Judged on {dataset.name}: {ranking.sentence}"


def purpose_of(model: Model) -> str:
    target = target_of(model.classes, model.reading.label_column)
    if entry_of(model.reading):
        return said(model.words, t"predicts a bag's {target} from its instances")
    features = counted(len(model.features), "feature")
    return said(model.words, t"predicts a bag's {target} from {features} of its instances")


def _estimates(model: Model, lead: str) -> dict[str, str]:
    return {
        key: estimate_text(key, mean, model.estimate_intervals.get(key, ()), lead)
        for key, (mean, _) in model.estimate.items()
        if key in METRICS and not isnan(mean)
    }


def trust_in(model: Model) -> str:
    """How well it should do on new bags."""
    metric, estimates = USUAL_METRIC[model.target_kind], _estimates(model, "95% interval ")
    if metric not in estimates:
        return (
            "This model keeps no test of its method, so how often it is right is not known. Test "
            "the method in an experiment before relying on it."
        )
    guess = f" Guessing gives {1 / len(model.classes):.0%}." if model.classes else ""
    return said(
        model.words,
        t"On bags kept out of training, the method's {METRICS[metric].words} was "
        t"{estimates[metric]}. {meaning_of(metric, model.words)}{guess}",
    )


def _training_data(model: Model) -> str:
    bags = f"{counted(len(model.training_ids), model.words.bag)} of {model.trained_on}"
    if model.training_values is not None:
        low, high = model.training_values.min(), model.training_values.max()
        return f"It learned from {bags}, with labels from {low:g} to {high:g}."
    sizes = zip(model.classes, np.bincount(model.training_codes), strict=False)
    return f"It learned from {bags}: {listed([f'{n:,} of class {name}' for name, n in sizes], 5)}."


def reading_answers(model: Model) -> Iterator[str]:
    """What the model's answers mean."""
    words = model.words
    if model.half_width is not None:
        reach = amount_text(model.half_width)
        yield f"About 9 in 10 true values should lie within {reach} of the prediction."
    if model.calibration is not None:
        yield words.say(
            "A probability assumes that the classes are as common as among the training bags."
        )
    if model.cut_off is not None:
        aim = "find" if model.sensitivity else "clear"
        name = model.classes[1 if model.sensitivity else 0]
        share = 100 * (model.sensitivity or model.specificity or 0)
        yield said(
            words,
            t"A score of {model.cut_off:.3g} or more counts as class "
            t"{model.classes[1]}, whatever the "
            t"probability. That was set to {aim} {share:g}% of the bags of class {name}.",
        )


def _summary(
    model: Model, ranking: FeatureRanking | None, drivers: str, example: Explanation | None
) -> Iterator[Block]:
    yield Paragraph(f"This model {purpose_of(model)}.", lead="What it does.")
    yield Paragraph(_training_data(model), lead="The data.")
    yield Paragraph(trust_in(model), lead="How well.")
    yield Paragraph(drivers, lead="What drives it.")
    if example is not None:
        yield example_plot(example)
    elif ranking is not None:
        yield features_plot(ranking)
    like = "It is only for bags like the training bags, measured in the same way and units."
    cautions = [*model.notes, model.words.say(like), *reading_answers(model)]
    yield from items_of("Cautions", [*cautions, model.words.say(PRIVACY_NOTICE)])


def _performance(model: Model) -> Iterator[Block]:
    if estimates := _estimates(model, ""):
        lines = [
            (METRICS[key].name, text, meaning_of(key, model.words))
            for key, text in estimates.items()
        ]
        caption = f"By {model.estimated_by}, before the model was trained on all the data."
        if model.estimate_intervals:
            caption += " In brackets is the 95% interval."
        yield ReportTable("Estimates", ("Metric", "Value", "Meaning"), lines, caption)


def _learned(model: Model, ranking: FeatureRanking | None) -> Iterator[Block]:
    if choice := model.estimator.describe():
        yield Paragraph(choice)
    if ranking is not None and ranking.is_readable:
        yield features_table(ranking)
    if model.has_pool:
        pool, say = model.pool(), model.words.say
        header = [say(name.replace("_", " ").capitalize()) for name in pool.header]
        caption = (
            f"The first of the {len(pool):,} training instances that each bag is compared with."
        )
        yield ReportTable("Pool", header, pool.rows()[:_MOST_MEMBERS], say(caption))


def model_methods(model: Model) -> list[Block]:
    references, words = References(), model.words
    chosen = [(model.method, catalog.method)]
    if model.classifier:
        chosen.append((model.classifier, catalog.classifier))
    scaling = [STANDARDISING] if model.preprocessor.standardise else []
    return [
        *paragraph("Data.", [what_a_bag_is(words), *reading_choices(model.reading, words)]),
        *algorithm_blocks(chosen, model.options, words, references),
        *paragraph("Preprocessing.", map(words.say, [FILLING_IN, *scaling])),
        *paragraph("Certainty.", map(words.say, _certainty(model))),
        *paragraph("Software.", [f"This report was written by MILDM {mildm_core.__version__}."]),
        *references.blocks(),
    ]


def _certainty(model: Model) -> Iterator[str]:
    if model.calibration is not None:
        yield "Probabilities are a logistic fit (Platt's method) to held-out training bags' scores."
    if model.cut_off is not None:
        yield "The cut-off was chosen on held-out training bags' scores."
    if model.half_width is not None:
        yield "The 90% interval comes from the errors on held-out training bags."
    if model.norms is not None:
        yield "A new bag that is unlike any training bag gets no answer, unless one is forced."


def _inputs(model: Model) -> ReportTable:
    lines = [
        (feature.name, listed(feature.values, _MOST_VALUES, "or") or "a number")
        for feature in model.features[:_MOST_FEATURES]
    ]
    caption = model.words.say("What each instance of a new bag must have.")
    if len(lines) < len(model.features):
        caption += f" These are the first {len(lines):,} of {len(model.features):,}."
    alike: dict[str, list[str]] = {}
    for name, values in lines:
        alike.setdefault(values, []).append(name)
    rows = [
        (values, ", ".join(names))
        for values, every in alike.items()
        for names in batched(every, 8, strict=False)
    ]
    return ReportTable("Features needed", ("Value", "Features"), rows, caption)
