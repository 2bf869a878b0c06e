"""Fitting auto's models and blending them, whatever the labels are."""

from collections import defaultdict
from typing import Any

import numpy as np

from mildm_core.bags import Bags, as_matrix
from mildm_core.estimator import BagLearner
from mildm_core.learners.auto.blend import Blend, agreement
from mildm_core.learners.auto.indicators import KnownMarks, Overlap, are_indicators
from mildm_core.learners.auto.kinds import Kinds
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.panel import Panel
from mildm_core.learners.auto.sampling import affordable_bags, in_standard_order
from mildm_core.learners.auto.scales import UnitScale
from mildm_core.learners.auto.screen import Screen
from mildm_core.learners.auto.thinning import (
    are_large,
    largest_bag,
    odd_and_even,
    picked,
    without_outsized,
)
from mildm_core.learners.auto.witness import LandmarkWitness, WindowWitness
from mildm_core.numerics import Floats, Ints, is_sparse, reciprocal
from mildm_core.progress import note, step
from mildm_core.support.parallel import one_blas_thread

REFERENCE_INSTANCES = 1200


class Ensemble(BagLearner):
    """Subclasses write `_blends`, and turn margins into answers. `Auto` lists the attributes."""

    takes_float32 = True
    has_held_out = True
    held_out_margins_: Floats
    _compares_marks = True
    """Whether sparse marks get models of their own, in place of the candidates."""

    def _blends(self, held_out: Floats, y: Any) -> list[Blend]:
        """One for each target, from scores of shape (n_models, n_bags, n_targets)."""
        raise NotImplementedError

    def _candidates(self) -> dict[str, list[Any]]:
        """The groups of models to try on each scaling of the features."""
        by_rank = Panel(["distances", "matches", "summary"], REFERENCE_INSTANCES)
        by_range = Panel(["matches", "mind", "summary"], REFERENCE_INSTANCES)
        # The witnesses come last, so that they can give up if they are far behind.
        return {
            "rank": [by_rank, Screen()],
            "range": [by_range, WindowWitness(), LandmarkWitness()],
        }

    def _counts_kinds(self, bags: Bags) -> bool:
        return are_large(bags) and not are_indicators(bags)

    def _for_training(self, bags: Bags) -> Bags:
        return without_outsized(bags)

    def _fit_in_groups(self, bags: Bags, y: np.ndarray, groups: Ints | None) -> None:
        lesson = Lesson.of(y, groups)
        self.kinds_ = Kinds() if self._counts_kinds(bags) else None
        self.largest_bag_ = largest_bag(bags) if self.kinds_ else None
        kept = affordable_bags(bags, lesson.strata, self.largest_bag_)
        if len(kept) < len(bags) and not self.kinds_:
            note(f"The data is large, so {type(self).__name__} learned from a sample of the bags.")
        of_kinds, oddness = [], None
        with one_blas_thread():
            if self.kinds_:
                with step(0, 2):
                    held_out, oddness = self.kinds_.learn(bags, lesson)
                of_kinds = [held_out[:, kept]]
                oddness = oddness[np.repeat(np.isin(np.arange(len(y)), kept), bags.sizes)]
            of_kept = Lesson.of(y[kept], None if groups is None else groups[kept])
            with step(len(of_kinds), 1 + len(of_kinds)):
                seen = self._for_training(self._seen(bags[kept], oddness)[0])
                of_groups = self._learn_groups(seen, of_kept, of_kinds)
            self._blend(np.concatenate(of_groups + of_kinds), y[kept], of_kept.folds)
        # A sample favours the rare classes, and probabilities must not.
        usual = _in_proportion(lesson.strata, kept)
        self.held_out_bags_, self.held_out_margins_ = kept[usual], self.held_out_margins_[usual]

    def _seen(self, bags: Bags, oddness: np.ndarray | None) -> tuple[Bags, Ints]:
        """What the groups of models see of the bags, and which instances those are."""
        rows = np.arange(bags.n_instances)
        if oddness is not None and self.largest_bag_ is not None:
            sizes = np.minimum(bags.sizes, self.largest_bag_)
            rows = odd_and_even(bags, oddness, sizes)
            bags = picked(bags, rows, sizes)
        return Bags(as_matrix(bags.instances), bags.offsets), rows

    def _learn_groups(self, bags: Bags, lesson: Lesson, earlier: list[Floats]) -> list[Floats]:
        has_marks = self._compares_marks and are_indicators(bags)
        self.groups_: dict[str, list[Any]] = (
            {"marks": [Overlap(), Screen()]} if has_marks else self._candidates()
        )
        self.scales_: dict[str, UnitScale | KnownMarks] = {}
        bags, held_out = in_standard_order(bags), []
        rival = max((agreement(scores, lesson.targets) for scores in earlier), default=0)
        for index, (kind, groups) in enumerate(self.groups_.items()):
            with step(index, len(self.groups_)):
                scale = KnownMarks() if kind == "marks" else UnitScale(kind)
                self.scales_[kind] = scale.fit(bags.instances)
                rows = self.scales_[kind].transform(bags.instances)
                # Twice as quick, and ample for features that run from 0 to 1.
                scaled = Bags(rows if is_sparse(rows) else rows.astype(np.float32), bags.offsets)
                for group in groups:
                    held_out.append(group.learn(scaled, lesson, rival))
                    rival = max(rival, agreement(held_out[-1], lesson.targets))
        return held_out

    def _blend(self, held_out: Floats, y: np.ndarray, folds: Ints) -> None:
        def weigh(used: np.ndarray) -> None:
            blends = self._blends(held_out[:, used], y[used])
            self.shares_ = np.mean([each.shares for each in blends], axis=0)
            self.slopes_ = np.column_stack([each.slopes for each in blends])
            self.intercepts_ = np.array([each.intercept for each in blends])

        # The blend picks the models that were lucky, so it must be tested in folds as well.
        self.held_out_margins_ = np.empty(held_out.shape[1:])
        fewest_labels = 2 if y.dtype.kind == "f" else y.max() + 1
        for fold in np.unique(folds):
            is_tested = folds == fold
            can_spare = len(np.unique(y[~is_tested])) >= fewest_labels
            weigh(~is_tested | (not can_spare))
            self.held_out_margins_[is_tested] = self._margins(held_out[:, is_tested])
        weigh(np.ones(len(y), dtype=bool))

    def _group_scores(self, bags: Bags) -> Floats:
        scores = []
        for kind, groups in self.groups_.items():
            scaled = Bags(self.scales_[kind].transform(bags.instances), bags.offsets)
            scores += [group.scores(scaled) for group in groups]
        return np.concatenate(scores)

    def _margins(self, scores: Floats) -> Floats:
        # Summed over the models m, for each bag b and target k.
        return np.einsum("mbk,mk->bk", scores, self.slopes_[: len(scores)]) + self.intercepts_

    def _bag_margins(self, bags: Bags) -> Floats:
        of_kinds: list[Floats] = []
        oddness = None
        with one_blas_thread():
            if self.kinds_:
                *of_kinds, oddness = self.kinds_.scores(bags)
            of_groups = self._group_scores(self._seen(bags, oddness)[0])
        return self._margins(np.concatenate([of_groups, *of_kinds]))

    def _instance_margins(self, bags: Bags, reach: float) -> Floats:
        """`reach` is about how far a typical bag's margin lies from the middle."""
        if not self.kinds_:
            return self._bag_margins(bags.singletons())
        with one_blas_thread():
            slopes = self.slopes_[-len(self.kinds_.subjects()) :]
            margins, oddness = self.kinds_.instance_margins(bags, slopes)
            seen, rows = self._seen(bags, oddness)
            alone = self._margins(self._group_scores(seen.singletons()))
        # One instance is unlike any large bag, so only its lead over the bag's others counts.
        usual = np.add.reduceat(alone, seen.offsets[:-1]) / seen.sizes[:, None]
        reach *= self.shares_[: -len(slopes)].sum()
        lead = alone - usual[seen.owners]
        # A bag's leads shrink together. Capped one by one, its strongest would all be tied.
        most = np.maximum.reduceat(np.abs(lead), seen.offsets[:-1])
        margins[rows] += (
            lead * (reach * np.tanh(most / (reach or 1)) * reciprocal(most))[seen.owners]
        )
        return margins + self.held_out_margins_.mean(axis=0)

    def describe(self) -> str:
        self._require_fit()
        models = [
            (subject, kind)
            for kind, groups in self.groups_.items()
            for group in groups
            for subject in group.subjects()
        ]
        models += [(subject, "kinds") for subject in self.kinds_.subjects()] if self.kinds_ else []
        say: dict[str, float] = defaultdict(float)
        for (subject, _), share in zip(models, self.shares_, strict=True):
            say[subject] += share
        leading = [subject for subject in say if say[subject] >= 0.05]
        leading.sort(key=lambda subject: say[subject], reverse=True)
        grounds = "; ".join(f"{subject} ({say[subject]:.0%})" for subject in leading)
        text = (
            f"It tried {len(models)} models, tested each on training bags kept from it, and gave "
            f"the better ones more say. Its answer rests on {grounds}."
        )
        uses_ranks = [kind == "rank" for _, kind in models]
        if self.shares_[uses_ranks].sum() > 0.5:
            text += " The order of a feature's values served better than the values themselves."
        return text


def _in_proportion(strata: Ints, kept: Ints) -> Ints:
    """The most places in `kept` among which the strata are as common as in all the bags."""
    whole, sampled = np.bincount(strata), np.bincount(strata[kept])
    wanted = np.ceil(whole * (sampled / whole).min()).astype(np.intp)
    places = [np.flatnonzero(strata[kept] == code)[:count] for code, count in enumerate(wanted)]
    return np.sort(np.concatenate(places))
