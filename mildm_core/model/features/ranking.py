"""Ranking the features by their part in a model's answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mildm_core.bags import Bags
from mildm_core.data.dataset import Dataset
from mildm_core.data.schema import positions_in
from mildm_core.makers.registry import entry_of
from mildm_core.model.answers import FeatureRanking, InstanceSample, texts, yes_or_no
from mildm_core.model.features import sentences
from mildm_core.model.features.contrasts import Effects, effects_of, rows_of, sampled
from mildm_core.model.features.evidence import affordable, gather
from mildm_core.model.features.sentences import Trait
from mildm_core.model.features.skill import has_skill
from mildm_core.model.features.telling import are_telling, limits_for, shares_in_bags, sides_of
from mildm_core.numerics import Floats, Ints
from mildm_core.progress import note, step
from mildm_core.support.errors import DataError

if TYPE_CHECKING:
    from mildm_core.model.trained import Given, Model

_SHARE_OF_BEST = 0.5
"""A feature with less of the best one's importance does not stand out, however sure it is."""

_MOST_CLASSES_IN_WORDS = 6


def rank_features(model: Model, given: Given) -> FeatureRanking:
    dataset, filled = given.dataset, np.flatnonzero(given.dataset.bags.sizes)
    trusted = np.flatnonzero(given.doubts[filled] == "")
    if not len(trusted):
        raise DataError(f"No bag of {dataset.name} gets an answer, so there is nothing to rank.")
    outcomes = _outcomes(model, dataset)[filled]
    chosen = trusted[affordable(model, given.unprocessed[trusted], outcomes[trusted])]
    if len(chosen) < len(trusted):
        note(f"The features were ranked on a sample of {len(chosen):,} of {len(trusted):,} bags.")
    bags, outcomes, places = given.unprocessed[chosen], outcomes[chosen], filled[chosen]
    all_units = np.unique(dataset.groups or range(len(dataset.ids)), return_inverse=True)[1]
    units = all_units[places]
    with step(0, 4, "Ranking the features", length=3):
        evidence = gather(model, bags)
    limits = limits_for(model, evidence, bags.offsets)
    telling = are_telling(evidence.strengths, limits)
    with step(3, 4, "Ranking the features"):
        effects = effects_of(bags, model.features, evidence.scores, telling, units)
    skill = has_skill(model, dataset.ids, all_units, places, outcomes, evidence.scores)

    sizes = np.abs([own.size for own in effects])
    clear = np.array([own.is_sure for own in effects]) & bool(skill)
    clear &= sizes >= _SHARE_OF_BEST * sizes.max()
    target_of = (sizes + clear).argmax(axis=0)
    importance, stands_out = sizes[target_of, np.arange(len(target_of))], clear.any(axis=0)
    order = np.argsort(-importance, kind="stable")

    outcomes = np.where(np.isnan(outcomes), evidence.predicted, outcomes)
    sides = sides_of(model, outcomes.astype(evidence.predicted.dtype))
    said = []
    for target, own in enumerate(effects):
        if leading := [i for i in np.argsort(-sizes[target], kind="stable") if clear[target, i]]:
            shares = shares_in_bags(telling[:, target], bags.offsets)
            is_low = bool(np.isfinite(limits[target, 0]))
            said.append(_in_words(model, target, own, leading, shares, sides[:, target], is_low))
    silence = {
        True: sentences.NOTHING_SURE,
        False: sentences.NO_SKILL,
        None: sentences.UNKNOWN_SKILL,
    }

    traits = [_trait(model, effects[target_of[place]], place) for place in order]
    columns = {
        "feature": texts([trait.name for trait in traits]),
        "importance": importance[order],
        "direction": texts(
            [
                t.direction if size else None
                for t, size in zip(traits, importance[order], strict=True)
            ]
        ),
        "stands_out": yes_or_no(stands_out[order]),
    }
    if model.classes:
        columns["class"] = texts(model.classes[-len(effects) :])[target_of[order]]
    maker = entry_of(model.reading)
    is_readable = not (maker and maker.has_encoder)
    if skill and not is_readable:
        said = [model.words.say(sentences.FROM_AN_ENCODER)]
    return FeatureRanking(
        columns,
        tuple(given.notes),
        stands_out=tuple(columns["feature"][stands_out[order]]),
        sentence=" ".join(said[:_MOST_CLASSES_IN_WORDS]) or model.words.say(silence[skill]),
        sample=_sample(model, given.as_read[chosen], telling, limits),
        dataset=dataset.name,
        words=model.words,
        is_readable=is_readable,
    )


def _outcomes(model: Model, dataset: Dataset) -> Floats:
    """Each bag's number or class code, or NaN."""
    if model.classes:
        codes = positions_in(model.classes, dataset.labels)
        return np.where(codes < 0, np.nan, codes)
    if dataset.target_kind == "numbers":
        return dataset.label_values()
    return np.full(len(dataset.ids), np.nan)


def _trait(model: Model, effects: Effects, place: int) -> Trait:
    feature, code = model.features[place], effects.value[place]
    value = feature.values[code] if code >= 0 else None
    return Trait(feature.name, bool(effects.size[place] > 0), value)


def _side_named(model: Model, target: int, is_low: bool) -> str:
    """Such as "class ill" or "a high severity"."""
    if not model.classes:
        return f"a {'low' if is_low else 'high'} {model.reading.label_column or 'label'}"
    return f"class {model.classes[target if len(model.classes) > 2 else int(not is_low)]}"


def _bags_named(model: Model, target: int, is_low: bool) -> str:
    bags = model.words.say("Bags of" if model.classes else "Bags with")
    return f"{bags} {_side_named(model, target, is_low)}"


def _in_words(
    model: Model,
    target: int,
    effects: Effects,
    leading: list[int],
    shares: Floats,
    side: Ints,
    is_low: bool,
) -> str:
    """`is_low` says that the telling instances are those of the negative class or low numbers."""
    maker = entry_of(model.reading)
    if maker and (parts := maker.parts.get(str(model.reading.instances))):
        traits = [_trait(model, effects, place) for place in leading]
        return sentences.about_parts(_bags_named(model, target, False), parts, traits)
    own = side == (-1 if is_low else 1)
    has_more = own.any() and not own.all() and shares[own].mean() > shares[~own].mean()
    of_instances = [place for place in leading if has_more and effects.in_instances[place]]
    said = []
    if traits := [_trait(model, effects, place) for place in of_instances]:
        traits = [trait.opposite() if is_low else trait for trait in traits]
        named = _bags_named(model, target, is_low)
        said.append(
            sentences.about_instances(
                model.words, named, traits, shares[own].mean(), shares[~own].mean()
            )
        )
    if traits := [_trait(model, effects, place) for place in leading if place not in of_instances]:
        said.append(sentences.about_bags(_bags_named(model, target, False), traits))
    return " ".join(said)


def _sample(model: Model, bags: Bags, telling: np.ndarray, limits: Floats) -> InstanceSample:
    rows = np.concatenate(sampled(telling.sum(axis=1) > 0, bags.n_features))
    kinds = np.where(telling[rows].any(axis=1), telling[rows].argmax(axis=1), -1)
    names = [_side_named(model, k, bool(np.isfinite(low))) for k, low in enumerate(limits[:, 0])]
    return InstanceSample(model.features, rows_of(bags, rows), kinds, tuple(names))
