"""The automatic method."""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy.special import expit

from mildm_core.bags import Bags, as_matrix
from mildm_core.estimator import BagClassifier, shares
from mildm_core.learners.auto.blend import agreement, blend
from mildm_core.learners.auto.kinds import Kinds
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
from mildm_core.numerics import Floats, Ints, is_sparse
from mildm_core.progress import note, step
from mildm_core.support.parallel import one_blas_thread

REFERENCE_INSTANCES = 1200


class Auto(BagClassifier):
    """Fits many cheap models, and blends them by how they do on training bags held out from them.

    It takes no parameters: scales, penalties, weights and the threshold all come from the training
    bags. The features' units do not matter.

    Attributes
    ----------
    kinds_ : Kinds or None
        For large bags, the models that count every instance.
    largest_bag_ : int or None
        With those, the other models see at most so many instances of a bag.
    groups_ : dict of list
        For each scaling of the features, the other models, in groups.
    scales_ : dict of UnitScale
        Those scalings.
    shares_ : ndarray of shape (n_models,)
        Each model's share of the say. Those of `kinds_` come last.
    slopes_ : ndarray of shape (n_models, n_targets)
        A class's margin is the models' scores times these, plus its intercept. Two classes have
        one target.
    intercepts_ : ndarray of shape (n_targets,)
    """

    takes_float32 = True

    def _candidates(self) -> dict[str, list[Any]]:
        """The groups of models to try on each scaling of the features."""
        by_range = Panel(["matches", "mind", "summary"], REFERENCE_INSTANCES)
        by_rank = Panel(["distances", "matches", "summary"], REFERENCE_INSTANCES)
        # The witnesses come last, so that they can give up if they are far behind.
        return {
            "rank": [by_rank, Screen()],
            "range": [by_range, WindowWitness(), LandmarkWitness()],
        }

    def _counts_kinds(self, bags: Bags) -> bool:
        return are_large(bags)

    def _for_training(self, bags: Bags) -> Bags:
        return without_outsized(bags)

    def _fit(self, bags: Bags, y: Ints) -> None:
        members = np.eye(y.max() + 1, dtype=bool)[y]
        if members.shape[1] == 2:
            members = members[:, 1:]
        self.kinds_ = Kinds() if self._counts_kinds(bags) else None
        self.largest_bag_ = largest_bag(bags) if self.kinds_ else None
        kept = affordable_bags(bags, y, self.largest_bag_)
        if len(kept) < len(bags) and not self.kinds_:
            note(f"The data is large, so {type(self).__name__} learned from a sample of the bags.")
        of_kinds, oddness = [], None
        with one_blas_thread():
            if self.kinds_:
                with step(0, 2):
                    held_out, oddness = self.kinds_.learn(bags, y, members - members.mean(axis=0))
                of_kinds = [held_out[:, kept]]
                oddness = oddness[np.repeat(np.isin(np.arange(len(y)), kept), bags.sizes)]
            with step(len(of_kinds), 1 + len(of_kinds)):
                seen = self._for_training(self._seen(bags[kept], oddness)[0])
                of_groups = self._learn_groups(seen, y[kept], members[kept], of_kinds)
        self._blend(np.concatenate(of_groups + of_kinds), members[kept])

    def _seen(self, bags: Bags, oddness: np.ndarray | None) -> tuple[Bags, Ints]:
        """What the groups of models see of the bags, and which instances those are."""
        rows = np.arange(bags.n_instances)
        if oddness is not None and self.largest_bag_ is not None:
            sizes = np.minimum(bags.sizes, self.largest_bag_)
            rows = odd_and_even(bags, oddness, sizes)
            bags = picked(bags, rows, sizes)
        return Bags(as_matrix(bags.instances), bags.offsets), rows

    def _learn_groups(
        self, bags: Bags, y: Ints, members: np.ndarray, earlier: list[Floats]
    ) -> list[Floats]:
        self.groups_ = self._candidates()
        self.scales_: dict[str, UnitScale] = {}
        bags, targets, held_out = in_standard_order(bags), members - members.mean(axis=0), []
        rival = max((agreement(scores, targets) for scores in earlier), default=0)
        for index, (kind, groups) in enumerate(self.groups_.items()):
            with step(index, len(self.groups_)):
                self.scales_[kind] = UnitScale(kind).fit(bags.instances)
                rows = self.scales_[kind].transform(bags.instances)
                # Twice as quick, and ample for features that run from 0 to 1.
                scaled = Bags(rows if is_sparse(rows) else rows.astype(np.float32), bags.offsets)
                for group in groups:
                    held_out.append(group.learn(scaled, y, targets, rival))
                    rival = max(rival, agreement(held_out[-1], targets))
        return held_out

    def _blend(self, held_out: Floats, members: np.ndarray) -> None:
        blends = [blend(held_out[:, :, k], member) for k, member in enumerate(members.T)]
        self.shares_ = np.mean([each.shares for each in blends], axis=0)
        self.slopes_ = np.column_stack([each.slopes for each in blends])
        self.intercepts_ = np.array([each.intercept for each in blends])

    def _group_scores(self, bags: Bags) -> Floats:
        scores = []
        for kind, groups in self.groups_.items():
            scaled = Bags(self.scales_[kind].transform(bags.instances), bags.offsets)
            scores += [group.scores(scaled) for group in groups]
        return np.concatenate(scores)

    def _margins(self, scores: Floats) -> Floats:
        # Summed over the models m, for each bag b and target k.
        return np.einsum("mbk,mk->bk", scores, self.slopes_[: len(scores)]) + self.intercepts_

    def _scores(self, bags: Bags) -> Floats:
        of_kinds: list[Floats] = []
        oddness = None
        with one_blas_thread():
            if self.kinds_:
                *of_kinds, oddness = self.kinds_.scores(bags)
            of_groups = self._group_scores(self._seen(bags, oddness)[0])
        return _as_shares(self._margins(np.concatenate([of_groups, *of_kinds])))

    def _importance(self, bags: Bags) -> Floats:
        if not self.kinds_:
            return super()._importance(bags)
        with one_blas_thread():
            slopes = self.slopes_[-len(self.kinds_.subjects()) :]
            margins, oddness = self.kinds_.instance_margins(bags, slopes)
            seen, rows = self._seen(bags, oddness)
            alone = self._margins(self._group_scores(seen.singletons()))
        # One instance is unlike any large bag, so only its lead over the bag's others counts.
        usual = np.add.reduceat(alone, seen.offsets[:-1]) / seen.sizes[:, None]
        reach = 3 * self.shares_[: -len(slopes)].sum()
        margins[rows] += reach * np.tanh((alone - usual[seen.owners]) / max(reach, 1e-9))
        return _as_shares(margins)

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


def _as_shares(margins: Floats) -> Floats:
    if margins.shape[1] == 1:
        return np.column_stack([1 - expit(margins), expit(margins)])
    return shares(expit(margins))
