"""Deciding which of the remaining columns are features: left out, asked about, or used."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mildm_core.io.roles import feature_questions, screening, stand_ins
from mildm_core.io.roles.amounts import values_of
from mildm_core.io.roles.giveaways import Judge, annotation_columns
from mildm_core.io.roles.groups import COARSE
from mildm_core.io.roles.number_giveaways import NumberJudge
from mildm_core.io.roles.traits import Trait
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, listed
from mildm_core.progress import note
from mildm_core.support.wording import plural, thing_in

if TYPE_CHECKING:
    from mildm_core.io.roles.settling import Roles

_SHARED_NAMES = "it names something that bags share"


class FeatureReview:
    """Goes through the columns that are neither the bag, the label nor the group."""

    def __init__(self, roles: Roles) -> None:
        self.roles, self.table = roles, roles.instances
        self.traits = {trait.column: trait for trait in roles.traits}
        self.undecided = [column for column in roles.features if column not in roles.kept]

    def _reasons(self) -> dict[Column, str]:
        roles = self.roles
        screen = screening.NonFeatures(
            self.table, roles.owners, len(roles.bags.values), roles.traits
        )
        suspects = self.undecided
        if roles.is_nested:  # the file declares these as features, which only a name outweighs
            suspects = [c for c in suspects if c.kind == "string" or c.doubt or naming.hint(c.name)]
        return screen.reasons(suspects)

    def leave_out(self, reasons: dict[Column, str] | None = None) -> None:
        by_reason: dict[str, list[Column]] = {}
        for column, reason in (self._reasons() if reasons is None else reasons).items():
            self.roles.screened.add(column)
            if not (reason == screening.EMPTY and column.doubt):
                by_reason.setdefault(reason, []).append(column)
        for reason, columns in by_reason.items():
            each = "each of " if len(columns) > 1 else ""
            note(f"Not used as a feature: {each}{listed(columns)}, because {reason}.")

    def leave_out_and_ask(self) -> None:
        roles, reasons = self.roles, self._reasons()
        traits = [self.traits[column] for column in self.undecided if column in self.traits]
        sharing = {t: "no" if t.column.is_measured else roles.grouping(t) for t in traits}
        for trait in traits:
            is_name = trait.numbers is None or trait.hint in naming.ID_HINTS or not roles.groups
            if sharing[trait] == "yes" and is_name:
                reasons.setdefault(trait.column, _SHARED_NAMES)
        # A date or a subfolder can give the label as a batch does, and is not dropped unasked then.
        unsafe = None, screening.DATES, naming.FILING
        examined = [column for column in self.undecided if reasons.get(column) in unsafe]
        giveaways = self.giveaways(examined)
        self.leave_out({column: why for column, why in reasons.items() if column not in giveaways})
        if roles.label:
            feature_questions.ask_about_giveaways(
                giveaways,
                self.traits,
                roles.label.name,
                roles.classes,
                bool(roles.groups),
                roles.questions,
            )
        remaining = [t for t in traits if t.column not in reasons and t.column not in giveaways]
        if roles.label and (together := self._judge(len(examined)).of_indicators(remaining)):
            feature_questions.ask_about_subtypes(together, roles.label.name, roles.questions)
            remaining = [trait for trait in remaining if trait not in together]
        used = []
        for trait in remaining:
            may_group = sharing[trait] == "perhaps" and not roles.groups
            if may_group or self._has_doubtful_name(trait):
                feature_questions.ask_about_name(trait, may_group, roles.questions)
            else:
                used.append(trait.column)
        if used and not roles.is_nested and len(roles.bags.values) < len(self.table):
            note(f"The same throughout each bag, and used as a feature: {listed(used)}.")
        self._look_at_unused()

    def _has_doubtful_name(self, trait: Trait) -> bool:
        if self.roles.is_nested or len(self.roles.bags.values) == len(self.table):
            return False
        if trait.hint == "outcome":
            return self.roles.label is not None
        return trait.hint in (*naming.ID_HINTS, "instance") and (
            trait.is_whole or trait.numbers is None
        )

    def _judge(self, n_columns: int) -> Judge:
        roles = self.roles
        groups = roles.groups.codes if roles.groups else None
        if roles.target_kind == "numbers":
            return NumberJudge(values_of(roles.labels), n_columns, groups)
        return Judge(roles.classes, n_columns, groups)

    def giveaways(self, columns: list[Column]) -> dict[Column, float]:
        if self.roles.label is None:
            return {}
        judge = self._judge(len(columns))
        varying = [column for column in columns if column not in self.traits]
        found = annotation_columns(self.table, varying, self.roles.owners, judge)
        found |= {c: judge.of_trait(self.traits[c]) for c in columns if c in self.traits}
        return {column: found[column] for column in columns if found.get(column)}

    def _look_at_unused(self) -> None:
        """A column that is no feature can still make the figures too good."""
        roles, features = self.roles, set(self.roles.features)
        for trait in roles.traits:
            column = trait.column
            if column in (roles.label, roles.group) or trait.hint in naming.LABEL_HINTS:
                continue
            if column in features and column not in roles.kept:
                continue
            if not roles.groups and not column.is_feature and roles.grouping(trait) == "yes":
                note(
                    f"Tests do not keep the bags of each {trait.name} together, so the figures "
                    f"may be far better than they would be for new {plural(thing_in(trait.name))}."
                )
            elif roles.label and column not in roles.kept and trait.distinct <= COARSE:
                if not self._judge(1).of_trait(trait):
                    continue
                if column in roles.ignored:
                    note(feature_questions.confounding(trait.name, roles.label.name))
                elif column not in self.table.position:
                    feature_questions.ask_about_unused(
                        trait,
                        roles.label.name,
                        roles.classes,
                        bool(roles.groups),
                        roles.questions,
                    )

    def ask_about_values(self) -> None:
        roles = self.roles
        nominal = {column for column, feature in roles.known.items() if feature.kind == "nominal"}
        columns = [column for column in roles.features if column not in nominal]
        stand_ins.ask_about_texts(self.table, columns, roles.questions)
        columns = [column for column in columns if not column.is_feature]
        are_declared = roles.is_nested or roles.content.is_one_bag
        found = stand_ins.find_odd_numbers(self.table, columns, are_declared)
        stand_ins.ask_about_numbers(found, roles.stand_ins, roles.questions)
