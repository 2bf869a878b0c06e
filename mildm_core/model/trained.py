"""A trained model, and everything that can be asked of it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mildm_core import catalog
from mildm_core.bags import Bags
from mildm_core.catalog.metrics import METRICS
from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature
from mildm_core.data.norms import Norms
from mildm_core.data.preprocessing import Preprocessor
from mildm_core.data.projection import Picture, picture_of, shown
from mildm_core.data.schema import aligned
from mildm_core.data.source import ReadOptions
from mildm_core.estimator import Verdict
from mildm_core.evaluation.settings import Job
from mildm_core.io import read
from mildm_core.io.making import with_features
from mildm_core.io.request import is_paths
from mildm_core.learners.calibration import Calibration
from mildm_core.model import explaining, pools
from mildm_core.model.answers import Explanation, FeatureRanking, Listing, Predictions, texts
from mildm_core.model.features.evidence import answers
from mildm_core.model.features.ranking import rank_features
from mildm_core.model.predicting import as_floats, of_classes, of_numbers
from mildm_core.numerics import Floats, Ints
from mildm_core.progress import Progress, collecting_notes, note, reporting_to
from mildm_core.storage import archive
from mildm_core.support.errors import DataError, SettingsError, UnlikeTraining
from mildm_core.support.frames import is_frame
from mildm_core.support.parallel import one_blas_thread
from mildm_core.support.wording import counted, name_some
from mildm_core.support.words import Words
from mildm_core.target import TargetKind

PRIVACY_NOTICE = (
    "A model file holds data derived from the training bags, including their names and some or "
    "all of their instances. Share it as carefully as the data."
)
MAPPING_NOTICE = (
    "The pool was chosen using the training labels, so cross-validating on mapped training bags "
    "gives optimistic figures."
)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained method, from `train` or `load_model`.

    The `data` of its methods is a `Dataset`, the path of a file or folder, a long DataFrame, or a
    list with a path, an array or a DataFrame for each bag.

    Attributes
    ----------
    classes : in the order of the estimator's codes. Of two, the second is the positive one.
    reading : how the training file was read.
    norms : what the training bags looked like. Models of format 1 have none, and check nothing.
    estimate : each metric's mean and deviation under `estimated_by`, if the method was tested.
    estimate_intervals : the ends of each of those means' 95% interval. Older models have none.
    training_values : for numbers, the training bags' labels.
    held_out_positions, held_out_values : training bags, and their scores or predicted numbers when
        they were held out. The next three come from these. Models of format 1 have none of them.
    calibration : turns scores into probabilities.
    half_width : for numbers, a 90% interval is the prediction plus or minus this.
    cut_off : the score from which a bag is positive, for the `sensitivity` or `specificity`.
    telling_limits : the importance beyond which an instance is telling. A model without them draws
        that line in the bags that it is given.
    """

    method: str
    classifier: str | None
    options: dict[str, Any]
    features: tuple[Feature, ...]
    classes: tuple[str, ...]
    preprocessor: Preprocessor
    estimator: Any
    trained_on: str
    training_ids: tuple[str, ...]
    training_codes: Ints
    reading: ReadOptions = field(default_factory=ReadOptions)
    norms: Norms | None = None
    notes: tuple[str, ...] = ()
    estimate: dict[str, tuple[float, float]] = field(default_factory=dict)
    estimated_by: str = ""
    target_kind: TargetKind = "classes"
    training_values: Floats | None = None
    held_out_positions: Ints | None = None
    held_out_values: Floats | None = None
    calibration: Calibration | None = None
    half_width: float | None = None
    cut_off: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    telling_limits: Floats | None = None
    bag_word: str = "bag"
    instance_word: str = "instance"
    estimate_intervals: dict[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def words(self) -> Words:
        """What the training data calls a bag and an instance."""
        return Words(self.bag_word, self.instance_word)

    @property
    def name(self) -> str:
        return Job(self.method, self.classifier).name

    @property
    def has_pool(self) -> bool:
        """Whether it compares bags with a pool of instances, which `pool` lists."""
        return pools.has_pool(self.estimator)

    @property
    def can_map(self) -> bool:
        """Whether it turns each bag into one row, which `map` gives."""
        return pools.can_map(self.estimator)

    def __repr__(self) -> str:
        return f"<Model {self.name}, trained on {self.trained_on}>"

    def describe(self) -> str:
        """What it is, how well it should do, and what it chose, in a few sentences."""
        count = counted(len(self.training_ids), self.bag_word)
        sentences = [f"{self.name}, trained on {count} of {self.trained_on}."]
        if len(self.classes) == 2:
            sentences.append(f"The positive class is {self.classes[1]}.")
        if self.cut_off is not None:
            wanted = "sensitivity" if self.sensitivity else "specificity"
            sentences.append(
                f"A score of {self.cut_off:.3g} or more counts as positive, for a {wanted} of "
                f"{100 * getattr(self, wanted):g}%."
            )
        figures = [
            f"{METRICS[key].name} {self.estimate[key][0]:.3f}"
            for key in ("accuracy", "f1", "auc", "rmse", "r2")
            if key in self.estimate and not np.isnan(self.estimate[key][0])
        ]
        if figures:
            sentences.append(f"{', '.join(figures)} in {self.estimated_by}.")
        return " ".join(filter(None, [*sentences, self.words.say(self.estimator.describe())]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one .mildm file at `path`. See `PRIVACY_NOTICE`."""
        archive.save(path, "model", self)

    def read(self, path: Any, options: ReadOptions | None = None, **choices: Any) -> Dataset:
        """Read new bags, looking for the columns that training had.

        Parameters
        ----------
        path, options, choices : as for `mildm_core.read`.

        Returns
        -------
        Dataset
        """
        return read(path, options, features=self.features, like=self.reading, **choices)

    @contextmanager
    def _given(self, data: Any, progress: Progress | None, force: bool) -> Iterator[Given]:
        with reporting_to(progress), one_blas_thread(), collecting_notes() as notes:
            dataset = self._dataset(data)
            notes += dataset.notes
            bags = aligned(dataset, self.features)
            if not bags.n_instances:
                raise DataError(f"{dataset.name} has no instances.")
            if not (bags.sizes.all() or dataset.items):  # reading has named the unreadable items
                names = name_some([dataset.ids[i] for i in np.flatnonzero(bags.sizes == 0)])
                note(f"Empty bags get no answer: {names}.")
            filled, doubts = Bags(bags.instances, np.unique(bags.offsets)), [""] * len(bags)
            as_read = filled
            if self.norms:
                filled = self.norms.in_training_units(filled, dataset.features)
                doubts = _doubts(self.norms, dataset, filled, force)
            why_empty = texts(dataset.items.problems) if dataset.items else "It has no instances."
            reasons = np.where(bags.sizes > 0, texts(doubts), why_empty)
            yield Given(dataset, as_read, filled, self.preprocessor, reasons, notes)

    def _dataset(self, data: Any) -> Dataset:
        if isinstance(data, Dataset):
            return with_features(data, self.features)
        if isinstance(data, str | os.PathLike) or is_frame(data) or is_paths(data):
            return self.read(data)
        dataset = Dataset.from_arrays(data)
        if dataset.bags.feature_names is not None:
            return dataset  # whose features are then matched by name
        if len(dataset.features) != len(self.features):
            raise DataError(
                f"The bags have {len(dataset.features)} features, "
                f"but training had {len(self.features)}."
            )
        return replace(dataset, features=self.features)

    def predict(
        self, data: Any, *, force: bool = False, progress: Progress | None = None
    ) -> Predictions:
        """Label new bags.

        Parameters
        ----------
        data : the bags. If they have labels, the answer holds metrics too.
        force : answer for every bag, however unlike the training bags it is.
        progress : called with the share done and a message.

        Returns
        -------
        Predictions
            A bag that is unlike any training bag has no label or score, and a reason in `doubt`.

        Raises
        ------
        UnlikeTraining
            If a feature is empty, or far from its training values in most bags.

        Examples
        --------
        >>> model = mildm.train("molecules.arff", "MILR")
        >>> model.predict("new_molecules.csv").header
        ('bag', 'predicted', 'score', 'probability', 'doubt')
        """
        with self._given(data, progress, force) as given:
            dataset, doubts = given.dataset, given.doubts
            predicted, scores = answers(self, given.ready())
            answered = doubts == ""
            labels, trusted = texts(dataset.labels)[answered], answered[dataset.bags.sizes > 0]
            if self.target_kind == "numbers":
                found, metrics = of_numbers(predicted[trusted], labels, self.half_width)
            else:
                verdict = Verdict(predicted[trusted], scores[trusted])
                found, metrics = of_classes(verdict, labels, self.classes, self.calibration)
        columns = {"bag": texts(dataset.ids)}
        for name, values in found.items():
            columns[name] = np.full(len(answered), None if values.dtype == object else np.nan)
            columns[name][answered] = values
        if any(dataset.labels):
            columns["actual"] = texts(dataset.labels) if self.classes else as_floats(dataset.labels)
        columns["doubt"] = doubts
        nominal: dict[str, Sequence[str]] = {"predicted": self.classes} if self.classes else {}
        return Predictions(columns, tuple(given.notes), nominal, metrics)

    def explain(
        self, data: Any, *, force: bool = False, progress: Progress | None = None
    ) -> Explanation:
        """Find each instance's importance to its bag's answer, and which instances are telling.

        Parameters
        ----------
        data, force, progress : as for `predict`.

        Returns
        -------
        Explanation
        """
        with self._given(data, progress, force) as given:
            return explaining.explain(self, given)

    def rank_features(
        self, data: Any, *, force: bool = False, progress: Progress | None = None
    ) -> FeatureRanking:
        """Rank the features by their part in the answers for some bags.

        Parameters
        ----------
        data : the bags, which may be the training bags. They need no labels.
        force, progress : as for `predict`.

        Returns
        -------
        FeatureRanking

        Examples
        --------
        >>> model = mildm.train("molecules.arff", "MILR")
        >>> model.rank_features("molecules.arff").header
        ('feature', 'importance', 'direction', 'stands_out', 'class')
        """
        with self._given(data, progress, force) as given:
            return rank_features(self, given)

    def _require_mapping(self) -> None:
        if not self.can_map:
            raise SettingsError(
                f"{self.method} does not map bags to vectors. Train a method that does, "
                f"such as {catalog.DEFAULT_POOL_METHOD}."
            )

    def map(self, data: Any, *, force: bool = False, progress: Progress | None = None) -> Listing:
        """Turn each bag into one row, for another tool.

        Parameters
        ----------
        data, force, progress : as for `predict`.

        Returns
        -------
        A `Listing` of `bag`, the mapped values, and `class` if known.
        """
        self._require_mapping()
        with self._given(data, progress, force) as given:
            dataset, bags, notes = given.dataset, given.ready(), given.notes
            values, filled = pools.mapped(self.estimator, bags), dataset.bags.sizes > 0
        names = (f"{'pool' if self.has_pool else 'value'}_{i + 1}" for i in range(values.shape[1]))
        columns = {"bag": texts(dataset.ids)[filled], **dict(zip(names, values.T, strict=True))}
        if any(dataset.labels):
            labels = texts(dataset.labels) if dataset.classes else as_floats(dataset.labels)
            columns["class"] = labels[filled]
        nominal: dict[str, Sequence[str]] = {"class": dataset.classes} if dataset.classes else {}
        # Weka's learners refuse a string column, but take a nominal one.
        nominal["bag"] = tuple(dict.fromkeys(columns["bag"]))
        return Listing(
            columns, (*notes, MAPPING_NOTICE) if self.has_pool else tuple(notes), nominal
        )

    def pool(self) -> Listing:
        """The members, best first: `rank`, source `bag`, its `class`, `instance` and `score`."""
        if not self.has_pool:
            raise SettingsError(
                f"{self.method} has no pool. Train a method that does, "
                f"such as {catalog.DEFAULT_POOL_METHOD}."
            )
        ranks, sources, rows, scores, owners = pools.members(self.estimator)
        labels: Any = (
            texts(self.classes)[self.training_codes] if self.classes else self.training_values
        )
        columns = {
            "rank": ranks + 1,
            "bag": texts([*self.training_ids, "(cluster centre)"])[sources],
            "class": texts([*labels, None])[sources],
            "instance": np.where(rows < 0, None, rows + 1),
            "score": scores,
        }
        return Listing(columns | ({"pool_of": texts(self.classes)[owners]} if owners.any() else {}))

    def pictures(self, data: Any, *, progress: Progress | None = None) -> tuple[Picture, Picture]:
        """Place the bags in two dimensions.

        Parameters
        ----------
        data, progress : as for `predict`.

        Returns
        -------
        A `Picture` of their mean instances, and one of the mapped bags.
        """
        self._require_mapping()
        with self._given(data, progress, force=True) as given:
            dataset, bags = given.dataset, given.ready()
            chosen = shown(len(bags))
            sample, places = bags[chosen].detached(), np.flatnonzero(dataset.bags.sizes)[chosen]
            about = texts(dataset.labels)[places].tolist(), texts(dataset.ids)[places].tolist()
            after = pools.as_classified(self.estimator, sample)
            return (
                picture_of(sample.means(), *about, "Before mapping: each bag's mean"),
                picture_of(after, *about, "After mapping"),
            )


class Given(NamedTuple):
    """New bags, checked against the training bags.

    `as_read` are those that are not empty, with the model's features, and `unprocessed` the same
    in the training units. `doubts` has a text for every bag of the data set, which is empty if it
    can be answered.
    """

    dataset: Dataset
    as_read: Bags
    unprocessed: Bags
    preprocessor: Preprocessor
    doubts: np.ndarray
    notes: list[str]

    def ready(self) -> Bags:
        """The bags as the estimator takes them, which may be a copy."""
        return self.preprocessor.transform(self.unprocessed)


def _doubts(norms: Norms, dataset: Dataset, filled: Bags, force: bool) -> list[str]:
    """Why each bag's answer is withheld, if it is."""
    if changes := norms.changes(filled):
        finding = f"{dataset.name} is unlike the training data. {' '.join(changes)}"
        if not force:
            raise UnlikeTraining(f"{finding} Answers would not be reliable, so none were given.")
        note(f"{finding} The answers are not reliable.")
    doubts = [""] * len(dataset.ids)
    for position, reason in zip(
        np.flatnonzero(dataset.bags.sizes), norms.doubts(filled), strict=True
    ):
        doubts[position] = reason
    if names := [name for name, reason in zip(dataset.ids, doubts, strict=True) if reason]:
        outcome = "answered all the same" if force else "given no answer"
        note(f"Unlike any training bag, and {outcome}: {name_some(names)}.")
    return [""] * len(doubts) if force else doubts


def load_model(path: str | Path) -> Model:
    """Open a saved model. This runs no code from the file.

    Parameters
    ----------
    path : of a .mildm file.

    Returns
    -------
    Model
    """
    with archive.opening(path, "model"):
        model = archive.load(path, "model")
        model.describe()
        # A broken model fails now, not in use.
        model.predict([model.preprocessor.fill_[None]], force=True)
    return model
