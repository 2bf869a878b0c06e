"""Finding the column of labels."""

from mildm_core.io.questions import Answer, Questions
from mildm_core.io.roles.bag_column import hinted
from mildm_core.io.roles.giveaways import Judge
from mildm_core.io.roles.groups import grouping
from mildm_core.io.roles.partitions import count_distinct, per_owner, same_partition
from mildm_core.io.roles.traits import Trait
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Categories, Column, Table
from mildm_core.io.tables.values import classes_of, holds_fractions, is_numeric
from mildm_core.numerics import Ints
from mildm_core.progress import note
from mildm_core.support.class_names import evident_positive
from mildm_core.support.wording import name_some

_MOST_CLASSES = 20
_MOST_ANSWERS = 10
_FEWEST_BAGS_FOR_RIVALS = 5


def named_labels(free: list[Column]) -> list[Column]:
    declared = [column for column in free if column.is_output]
    return declared or hinted(free, "bag label") or hinted(free, "label")


class LabelFinder:
    """`traits` are those of the `free` columns, and `bags` gives each row's bag."""

    def __init__(
        self,
        table: Table,
        free: list[Column],
        traits: list[Trait],
        bags: Categories,
        wants_numbers: bool = False,
    ) -> None:
        self.table, self.free, self.bags = table, free, bags
        self.wants_numbers = wants_numbers
        self.traits = [
            trait
            for trait in traits
            if (trait.hint in ("", "outcome", "label") or trait.column.doubt == naming.FILING)
            and trait.distinct > 1
            and not (trait.is_date or trait.column.is_measured)
            and trait.column.doubt in ("", naming.FILING)
        ]

    def _holds_classes(self, trait: Trait) -> bool:
        most = min(_MOST_CLASSES, max(2, len(trait.codes) / 2))
        is_measured = trait.numbers is not None and not trait.is_whole
        return not is_measured and trait.distinct <= max(most, trait.column.declared)

    def _holds_measurements(self, trait: Trait) -> bool:
        numbers_the_bags = trait.is_unique and trait.is_consecutive
        return trait.numbers is not None and not (self._holds_classes(trait) or numbers_the_bags)

    def _is_yes_or_no(self, column: Column) -> bool:
        found = classes_of(self.table, column, quietly=True)
        names = [name for name, count in zip(found.values, found.counts(), strict=True) if count]
        return len(names) == 2 and evident_positive(names) is not None

    def _bag_codes(self, column: Column) -> Ints:
        codes = classes_of(self.table, column, quietly=True).codes
        return per_owner(codes, self.bags.codes, len(self.bags.values))[0]

    def _rivals(self, lead: Column) -> list[Column]:
        """The columns that may be the real label, beside one whose name says that it is."""
        classes, position = self._bag_codes(lead), self.table.position
        # Class and target have other meanings. The word label, and classes like yes and no, add
        # to the confidence, and a rival further right needs more of it: outcomes come last.
        confidence = ("label" in lead.name.lower()) + self._is_yes_or_no(lead)
        is_weak_name = naming.hint(lead.name) == "outcome"
        judge, rivals = Judge(classes), []
        for trait in self.traits:
            if trait.column is lead or trait.column.doubt or same_partition(trait.codes, classes):
                continue
            is_after = position[trait.column] > position[lead]
            if trait.hint:
                is_rival = trait.numbers is None or self._holds_classes(trait) or not confidence
            elif len(classes) < _FEWEST_BAGS_FOR_RIVALS:
                is_rival = False
            elif self._holds_classes(trait):
                is_rival = confidence < 1 + is_after
                is_rival |= is_weak_name and self._is_yes_or_no(trait.column)
            else:
                is_rival = self._holds_measurements(trait) and is_after and not confidence
            # A group, or a column that follows from the label, is dealt with as such.
            if (
                is_rival
                and grouping(self.table, trait, classes) != "yes"
                and not judge.of_trait(trait)
            ):
                rivals.append(trait.column)
        return rivals

    def _by_values(self) -> list[Column]:
        """With no name to go by: columns of classes, the last first, then of measurements."""
        likely = [trait for trait in self.traits[::-1] if self._holds_classes(trait)]
        others = [trait for trait in self.traits[::-1] if self._holds_measurements(trait)]
        if not likely:
            return [trait.column for trait in others]
        coarsest = min(likely, key=lambda trait: trait.distinct)

        def is_its_group(trait: Trait) -> bool:
            if trait is coarsest or grouping(self.table, trait, coarsest.codes) != "yes":
                return False
            return trait in others or bool(Judge(coarsest.codes).of_trait(trait))

        return [trait.column for trait in likely + others if not is_its_group(trait)]

    def _of_few_values(self, columns: list[Column], most: int) -> list[Column]:
        return [
            column
            for column in columns
            if not holds_fractions(self.table, column)
            and 1 <= classes_of(self.table, column, quietly=True).distinct() <= most
        ]

    def choose(self, questions: Questions) -> Column | None:
        """The column to go on with. None if there is none, or if nothing favours one."""
        named, steady = named_labels(self.free), {trait.column for trait in self.traits}
        if len(named) == 1 and (named[0].is_output or hinted(named, "bag label")):
            return named[0]
        # Of a bag label and an instance label, the first is the one to learn.
        if any(self._holds_classes(trait) for trait in self.traits):
            # Image software numbers its objects in a column called label, or gives each a class.
            named = [c for c in named if c in steady or not self._describes_objects(c)]
        named = [column for column in named if column in steady] or named
        outcomes = hinted(self.free, "outcome")
        named = named or [column for column in outcomes[::-1] if column in steady]
        if named:
            lead = named[0]
            others = named[1:] if naming.hint(lead.name) != "outcome" else []
            columns = list(dict.fromkeys([lead, *others, *self._rivals(lead)]))
            if len(columns) > 1:
                self._ask(columns, questions, stands=True)
            return lead
        columns = self._by_values()
        # A declared attribute may hold one class only, and instance labels vary within bags.
        one_class = [c for c in hinted(self.free, "") if c.declared > 1 and c not in steady]
        one_class = [c for c in self._of_few_values(one_class, 1) if c is self.table.columns[-1]]
        unsteady = hinted(self.free, "instance label") or self._of_few_values(outcomes, 2)
        if not any(self._holds_classes(trait) for trait in self.traits) and (unsteady or one_class):
            columns = unsteady or one_class
        elif columns and (last := self._last_if_instance_labels(columns)):
            columns = [last, *columns]
        elif len(columns) == 1 and self._is_plausible(columns[0]):
            if columns[0].doubt == naming.FILING:
                note("The labels are the names of the subfolders.")
            else:
                note(f"The labels are taken from {columns[0].name}, judging by its values.")
        elif columns:
            self._ask(columns, questions, stands=False)
            return None
        if len(columns) > 1:
            self._ask(columns, questions, stands=False)
            return None
        return next(iter(columns), None)

    def _describes_objects(self, column: Column) -> bool:
        found = classes_of(self.table, column, quietly=True)
        if found.distinct() <= 2:
            return False
        _, odd_rows = per_owner(found.codes, self.bags.codes, len(self.bags.values))
        is_mostly_mixed = count_distinct(self.bags.codes[odd_rows]) > len(self.bags.values) / 2
        return is_mostly_mixed or is_numeric(self.table, column)

    def _last_if_instance_labels(self, rivals: list[Column]) -> Column | None:
        """Outcomes come last. A last column of two values may label the rows, under any name."""
        last = self.table.columns[-1]
        is_open = last in self.free and last not in {trait.column for trait in self.traits}
        if not is_open or last.is_measured or not self._of_few_values([last], 2):
            return None
        codes = classes_of(self.table, last, quietly=True).codes
        _, odd_rows = per_owner(codes, self.bags.codes, len(self.bags.values))
        mixed_share = count_distinct(self.bags.codes[odd_rows]) / len(self.bags.values)
        # If it marks the instances of a rival's class, it is asked about as a giveaway.
        follows_rival = Judge(self._bag_codes(rivals[0])).of_marks(codes, self.bags.codes)
        return last if 0 < mixed_share <= 0.8 and not follows_rival else None

    def _is_plausible(self, column: Column) -> bool:
        """Many values, each of a few bags, may as well name patients in a file without labels."""
        (trait,) = (trait for trait in self.traits if trait.column is column)
        is_common = len(trait.codes) >= 8 * trait.distinct or column.declared or trait.distinct < 8
        return self.wants_numbers or (self._holds_classes(trait) and bool(is_common))

    def _ask(self, columns: list[Column], questions: Questions, stands: bool) -> None:
        answers = [
            Answer(f"{column.name}: {self._about(column)}", {"label_column": column.name})
            for column in columns[:_MOST_ANSWERS]
        ]
        nothing = Answer("None: the file has no labels", {"label_column": ""})
        text = "Which column holds the labels, the outcome that is to be learned?"
        if stands:
            questions.ask(text, answers, answers[0])
        else:
            is_only_numbers = not any(map(self._holds_classes, self.traits))
            questions.ask(text, [*answers, nothing], nothing if is_only_numbers else None)

    def _about(self, column: Column) -> str:
        trait = next((trait for trait in self.traits if trait.column is column), None)
        if trait and trait.numbers is not None and not self._holds_classes(trait):
            return f"numbers from {trait.numbers[0]:g} to {trait.numbers[-1]:g}"
        found = classes_of(self.table, column, quietly=True)
        used = [name for name, count in zip(found.values, found.counts(), strict=True) if count]
        return name_some(sorted(used), 3) if count_distinct(found.codes) else "empty"
