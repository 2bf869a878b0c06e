"""Getting a data set ready for an experiment: its usable bags, class codes and splits."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np

from mildm_core import catalog
from mildm_core.bags import Bags
from mildm_core.catalog.metrics import METRICS, metric_names, metrics_for
from mildm_core.data.dataset import Dataset
from mildm_core.data.description import describe, dominance_note, fingerprints, first_copies
from mildm_core.data.features import Feature
from mildm_core.data.norms import Norms
from mildm_core.data.schema import aligned, class_order, positions_in
from mildm_core.data.source import ReadOptions
from mildm_core.evaluation import folds
from mildm_core.evaluation.folds import Split
from mildm_core.evaluation.results import DatasetTrial
from mildm_core.evaluation.settings import MOST_FOLDS, Job, Settings
from mildm_core.io import read
from mildm_core.io.making import with_features
from mildm_core.numerics import Ints, stack_rows
from mildm_core.progress import checkpoint, collecting_notes, note
from mildm_core.support.errors import DataError
from mildm_core.support.frames import is_frame
from mildm_core.support.wording import counted, name_some, plural

_FEWEST_FOLDS = 5
_FEWEST_NUMBERS = 4
_MOST_CLASSES = 200
_MOST_POSITIONS = 200_000_000


@dataclass(frozen=True, eq=False)
class Plan:
    """`splits` index `bags` and `y`, where a test file's bags follow the training file's.

    `y` holds class codes, or numbers. `quickly_calibrated` are the jobs that can afford a few
    inner fits in the first repetition.
    """

    trial: DatasetTrial
    bags: Bags
    y: np.ndarray
    features: tuple[Feature, ...]
    splits: list[Split]
    quickly_calibrated: frozenset[Job] = frozenset()
    groups: Ints | None = None

    def groups_of(self, training_bags: Ints) -> Ints | None:
        """Known even where a test file has no groups, and so the trial has none."""
        return None if self.groups is None else self.groups[training_bags]


def as_dataset(data: Any) -> Dataset:
    """A data set, or the one in a long DataFrame or in the file at a path."""
    if not (isinstance(data, Dataset | str | os.PathLike) or is_frame(data)):
        raise DataError(
            "Give a Dataset, a DataFrame or the path of a file. "
            "Dataset.from_arrays(bags, labels) makes a Dataset."
        )
    return data if isinstance(data, Dataset) else read(data)


def check_suited(dataset: Dataset, settings: Settings) -> None:
    """Refuse a target that a chosen method cannot learn, or the chosen metric cannot measure."""
    kind = dataset.target.kind
    refusal = f"The labels of {dataset.name} are {kind}, which do not suit"
    for chosen, offered in (
        (map(settings.method, settings.methods), catalog.methods(kind)),
        (map(settings.classifier, settings.classifiers), catalog.classifiers(kind)),
    ):
        if unsuited := [entry.name for entry in chosen if kind not in entry.suits]:
            able = ", ".join(entry.name for entry in offered)
            raise DataError(f"{refusal} {name_some(unsuited)}. Choose from {able}.")
    # Training compares nothing, so the metric that nobody chose must not stop it.
    if settings.compare_by not in (*metrics_for(kind), Settings.compare_by):
        able = ", ".join(metric_names(kind))
        raise DataError(f"{refusal} {METRICS[settings.compare_by].name}. Compare by one of {able}.")
    if (
        settings.has_cut_off
        and (count := len(set(dataset.labelled().labels)) if kind == "classes" else 0) != 2
    ):
        raise DataError(
            f"A sensitivity or specificity needs two classes, and {dataset.name} has "
            f"{count or 'numbers as labels'}. Ask for neither."
        )


def learnable(dataset: Dataset) -> tuple[Dataset, tuple[str, ...], np.ndarray]:
    """The bags that can be learned from, their classes in coded order, and each bag's code.

    For numbers there are no classes, and each bag has its number.
    """
    usable = dataset.labelled()
    if not usable.ids:
        raise DataError(
            f"{dataset.name} has no labelled bags, so there is nothing to learn from. "
            "If a column holds the labels, choose it as the label column. If they are in another "
            "file, choose that as the sheet of labels."
        )
    if not dataset.features:
        raise DataError(f"{dataset.name} has no features to learn from.")
    if dataset.target_kind == "numbers":
        if not np.ptp(values := usable.label_values()):
            raise DataError(
                f"Every label of {dataset.name} is {values[0]:g}, so there is nothing to learn."
            )
        return usable, (), values
    present = set(usable.labels)
    classes = tuple(name for name in class_order(dataset) if name in present)
    if len(classes) == 1:
        raise DataError(
            f"{dataset.name} has only one class, {classes[0]}. Learning needs at least two."
        )
    if len(classes) > _MOST_CLASSES:
        raise DataError(
            f"{dataset.name} has {len(classes):,} classes, and the limit is {_MOST_CLASSES}. "
            "Check that the right column is the label."
        )
    return usable, classes, positions_in(classes, usable.labels)


def digest_of(bags: Bags, y: np.ndarray) -> str:
    labels = y.astype("<f8" if y.dtype.kind == "f" else "<i8")
    return sha256(b"".join(fingerprints(bags)) + labels.tobytes()).hexdigest()


def check_testable(dataset: Dataset, settings: Settings, test: Dataset | None = None) -> None:
    """Raise the `DataError` that an experiment would, without drawing all its folds."""
    check_suited(dataset, settings)
    usable, classes, y = learnable(dataset)
    with collecting_notes():
        if test is not None:
            _test_bags(test, dataset, classes)
            return
        _check_size(usable, y, settings)
        (splits, *_), _ = _resampled(usable, classes, y, replace(settings, repeats=1))
    _check_training_classes(dataset.name, classes, y, splits)


def make_plan(dataset: Dataset, settings: Settings, test: Dataset | None = None) -> Plan:
    check_suited(dataset, settings)
    usable, classes, y = learnable(dataset)
    # A root of its own, so that the distance table goes when the experiment ends.
    bags, ids, digests = usable.bags.detached(), usable.ids, fingerprints(usable.bags)
    digest, groups = digest_of(usable.bags, y), _group_codes(usable)
    with collecting_notes() as notes:
        if test is None:
            _check_size(usable, y, settings)
            repetitions, scheme = _resampled(usable, classes, y, settings)
        else:
            tested, tested_y = _test_bags(test, dataset, classes)
            if tested.groups and groups is not None:
                groups = np.append(groups, groups.max() + 1 + _group_codes(tested))
            else:
                groups = None
            repetitions = [[Split(np.arange(len(y)), len(y) + np.arange(len(tested_y)))]]
            scheme = f"a test on {test.name}"
            instances = stack_rows([bags.instances, tested.bags.instances])
            offsets = np.append(bags.offsets, bags.n_instances + tested.bags.offsets[1:])
            bags, y, ids = Bags(instances, offsets), np.append(y, tested_y), ids + tested.ids
            digests = digests + fingerprints(tested.bags)
        splits = [split for repetition in repetitions for split in repetition]
        _check_training_classes(dataset.name, classes, y, splits)
        pooled = len(splits) > 1 and any(
            len(set(y[s.test].tolist())) < len(classes) for s in splits
        )
        pooled &= settings.holdout is None
        if pooled:
            note("Some folds lack a class, so each repetition's predictions are measured together.")
        # A fold's few numbers say little about R² or their order.
        pooled |= not classes and len(repetitions[0]) > 1
        _note_copies(first_copies(digests), splits)
        if settings.depends_on_units() and (advice := dominance_note(dataset)):
            note(advice)
    sizes = [len(split.test) for split in splits]
    repeat, fold = np.divmod(np.repeat(np.arange(len(splits)), sizes), len(repetitions[0]))
    tested_bags = np.concatenate([split.test for split in splits])
    trial = DatasetTrial(
        name=dataset.name,
        source=dataset.source,
        test_source=test.source if test else None,
        digest=digest,
        description=describe(dataset),
        ids=ids,
        classes=classes,
        scheme=scheme,
        repeat=repeat,
        fold=fold,
        bag=tested_bags,
        actual=y[tested_bags],
        pooled=pooled,
        test_ratio=sum(sizes) / sum(len(split.train) for split in splits),
        notes=tuple(notes),
        groups=groups,
        group_word="" if groups is None else dataset.group_word,
        has_test_file=test is not None,
    )
    return Plan(trial, bags, y, dataset.features, splits, groups=_group_codes(usable))


def _group_codes(dataset: Dataset) -> Any:
    return np.unique(dataset.groups, return_inverse=True)[1] if dataset.groups else None


def read_test_file(path: str | os.PathLike[str], training: Dataset, **choices: Any) -> Dataset:
    """Read bags that are laid out like the training bags. `choices` are as for `read`."""
    given = training.source.options if training.source else training.frame_options or ReadOptions()
    # Named columns are found from the training file's; only a file without names needs numbers.
    options = ReadOptions(
        bag_column=given.bag_column if (given.bag_column or "").isdecimal() else None,
        label_column=given.label_column if (given.label_column or "").isdecimal() else None,
        ignore=tuple(filter(str.isdecimal, given.ignore)),
        encoding=given.encoding,
        decimal=given.decimal,
        sheet=given.sheet,
        match=given.match,
        task=given.task,
    )
    options = replace(options, **choices)
    reading = partial(read, path, features=training.features, like=training.reading())
    if options.labels or not given.labels:
        return reading(options)
    # Labels of its own come first, since its bags may have the same names as the training bags.
    with suppress(DataError):
        tested = reading(options)
        if any(label is not None for label in tested.labels):
            return tested
    return reading(options, labels=given.labels, labels_sheet=given.labels_sheet, join=given.join)


def _test_codes(test: Dataset, training: Dataset, classes: tuple[str, ...]) -> Ints:
    y = positions_in(classes, test.labels)
    if unknown := sorted({str(test.labels[i]) for i in np.flatnonzero(y < 0)}):
        raise DataError(
            f"The test file {test.name} has classes that {training.name} does not: "
            f"{name_some(unknown)}."
        )
    return y


def _test_numbers(test: Dataset, training: Dataset) -> np.ndarray:
    """A few whole numbers may have been read as classes."""
    with suppress(ValueError):
        if np.isfinite(values := np.array(test.labels, dtype=float)).all():
            return values
    raise DataError(
        f"The labels of {training.name} are numbers, so those of the test file {test.name} must "
        "be numbers too."
    )


def _test_bags(
    test: Dataset, training: Dataset, classes: tuple[str, ...]
) -> tuple[Dataset, np.ndarray]:
    """The test file's usable bags, with the training features, and their codes or numbers."""
    usable = with_features(test.labelled(), training.features)
    if not usable.ids:
        raise DataError(
            f"The test file {test.name} has no labelled bags. If it has labels, name their column "
            f"{training.label_column or 'class'}, as in training, or choose its sheet of labels. "
            "If it has none, use a model to label it."
        )
    if left_out := len(test.ids) - len(usable.ids):
        note(f"Left out of the test file for having no label or no instance: {left_out:,}.")
    usable = _without_known_items(usable, training)
    y = _test_codes(usable, training, classes) if classes else _test_numbers(usable, training)
    if absent := [name for code, name in enumerate(classes) if code not in y]:
        note(f"The test file has no bag of class {name_some(absent)}, which some metrics need.")
    if shared := sorted(set(usable.groups or ()) & set(training.groups or ())):
        raise DataError(
            f"The test file {test.name} shares {counted(len(shared), training.group_word)} with "
            f"{training.name} ({name_some(shared)}), so its figures would be too good. Remove "
            "them from one file or, if only the names are the same, rename them."
        )
    norms = Norms.of(training.labelled().bags, training.features)
    bags = norms.in_training_units(aligned(usable, training.features), usable.features)
    if changes := norms.changes(bags):
        note(f"The test file is unlike the training data. {' '.join(changes)}")
    return replace(usable, bags=bags), y


def _without_known_items(test: Dataset, training: Dataset) -> Dataset:
    learned = training.labelled().items
    if not (test.items and learned):
        return test
    is_known = np.isin(test.items.identities, learned.identities)
    if is_known.all():
        raise DataError(f"All the {test.words.bags} of {test.name} are in {training.name} too.")
    if names := [test.ids[place] for place in np.flatnonzero(is_known)]:
        note(f"Left out of the test file, as they are in the training data: {name_some(names)}.")
    return test.subset(~is_known) if names else test


def _check_size(dataset: Dataset, y: np.ndarray, settings: Settings) -> None:
    parts = len(set(dataset.groups)) if dataset.groups else len(y)
    rounds = parts if settings.leave_one_out else settings.repeats * min(settings.folds, parts)
    if rounds * len(y) > _MOST_POSITIONS or (settings.leave_one_out and parts > MOST_FOLDS):
        raise DataError(
            f"{rounds:,} folds of {len(y):,} bags are too many. Use fewer folds or repetitions."
        )


def _resampled(
    dataset: Dataset, classes: tuple[str, ...], y: np.ndarray, settings: Settings
) -> tuple[list[list[Split]], str]:
    counts = np.bincount(y) if classes else np.array([len(y)])
    if not classes and len(y) < _FEWEST_NUMBERS:
        raise DataError(
            f"{dataset.name} has only {len(y)} labelled bags. A test needs {_FEWEST_NUMBERS}."
        )
    if counts.min() < 2:
        raise DataError(
            f"Class {classes[counts.argmin()]} of {dataset.name} has only one bag. Each class "
            "needs at least two: one to learn from and one to test."
        )
    groups = _group_codes(dataset)
    parts = len(y) if groups is None else int(groups.max()) + 1
    noun = "bag" if groups is None else dataset.group_word
    kept = "copies" if dataset.items and noun == dataset.words.bag else plural(noun)
    together = "" if groups is None else f", keeping {kept} together"
    if parts < 2:
        raise DataError(f"All bags of {dataset.name} are in one group, so none can be held out.")
    if settings.leave_one_out:
        each = np.arange(len(y)) if groups is None else groups
        return [folds.leave_one_out_splits(each)], f"leave-one-{noun}-out testing"
    seeds = range(settings.seed, settings.seed + settings.repeats)
    if (share := settings.holdout) is not None:
        strata = y if classes else folds.value_bands(y, parts * min(share, 1 - share))
        splits = [
            [folds.holdout_split(strata, share, seed)]
            if groups is None
            else [folds.group_holdout_split(strata, groups, share, seed)]
            for seed in seeds
        ]
        held = np.mean([len(split.test) for (split,) in splits]) / len(y)
        return splits, f"{counted(len(seeds), 'split')} with {held:.0%} held out{together}"
    # Fewer folds let each hold every class, but very few would waste the training bags.
    count = min(settings.folds, max(int(counts.min()), _FEWEST_FOLDS), parts)
    if count < settings.folds:
        cause = (
            f"there are only {counted(parts, noun)}"
            if count == parts
            else f"class {classes[counts.argmin()]} has only {counts.min()} bags"
        )
        note(f"{count} folds were used instead of {settings.folds}, because {cause}.")
    if count == parts and len(seeds) > 1:
        note(f"Each fold is one {noun}, so every repetition would be the same. One was run.")
        seeds = seeds[:1]
    repetitions = []
    for seed in seeds:
        checkpoint()
        if groups is not None:
            strata = y if classes else folds.value_bands(y, 2 * parts / count)
            repetitions.append(folds.group_splits(strata, groups, count, seed))
        elif classes:
            repetitions.append(folds.stratified_splits(y.tolist(), count, seed))
        else:
            repetitions.append(folds.value_splits(y, count, seed))
    times = f"{len(seeds)} × " if len(seeds) > 1 else ""
    return repetitions, f"{times}{count}-fold cross-validation{together}"


def _check_training_classes(
    name: str, classes: tuple[str, ...], y: np.ndarray, splits: list[Split]
) -> None:
    for split in splits if classes else ():
        counts = np.bincount(y[split.train], minlength=len(classes))
        if not counts.all():
            raise DataError(
                f"All bags of class {classes[counts.argmin()]} in {name} fall in one test fold, "
                "leaving none to learn from. Each class must occur in more groups."
            )


def _note_copies(first: Ints, splits: list[Split]) -> None:
    if len(set(first.tolist())) == len(first):
        return
    seen = sum(int(np.isin(first[split.test], first[split.train]).sum()) for split in splits)
    if seen:
        share = seen / sum(len(split.test) for split in splits)
        note(
            f"In {max(share, 0.001):.1%} of the tests an identical bag was among the training "
            "bags, so the figures may be better than they would be for truly new bags."
        )
