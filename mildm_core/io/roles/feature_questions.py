"""Asking about the columns that may not be fair to use as features."""

import numpy as np

from mildm_core.io.questions import Answer, Questions
from mildm_core.io.roles.groups import COARSE, group_answer
from mildm_core.io.roles.partitions import is_contiguous
from mildm_core.io.roles.traits import Trait
from mildm_core.io.tables.table import Column
from mildm_core.numerics import Ints
from mildm_core.support.wording import name_some

_MOST_ASKED_SINGLY = 3
_IS_IT_KNOWN = (
    "Is it known before the label is? If it follows from the label, a model that uses it will "
    "look perfect and be useless."
)


def _leave_out(names: list[str]) -> Answer:
    return Answer("No, leave it out", {"ignore": names})


def _use(names: list[str]) -> Answer:
    return Answer("Yes, use it as a feature", {"keep": names})


def confounding(name: str, label: str) -> str:
    return (
        f"If {name} says where, when or how the bags were measured, as a batch or site does, then "
        f"{name} and {label} are confounded: the other features may show {name} and not {label}, "
        "and the figures can be far too good even without it."
    )


def can_be_group(trait: Trait, classes: Ints) -> bool:
    """Whether each class is still there to learn from when any one group is held out."""
    known = (classes >= 0) & (trait.codes >= 0)
    pairs = np.unique([classes[known], trait.codes[known]], axis=1)
    is_shared = trait.distinct <= 0.75 * len(classes) and int(trait.codes.min()) >= 0
    is_shared &= trait.numbers is None or trait.is_whole or is_contiguous(trait.codes)
    return is_shared and bool((np.bincount(pairs[0]) != 1).all())


def ask_about_giveaways(
    strengths: dict[Column, float],
    traits: dict[Column, Trait],
    label: str,
    classes: Ints,
    has_group: bool,
    questions: Questions,
) -> None:
    """Ask whether each column that gives the label is known before the label is."""
    columns = list(strengths)
    batches = [[c] for c in columns] if len(columns) <= _MOST_ASKED_SINGLY else [columns]
    for batch in batches:
        names = [column.name for column in batch]
        how = "gives" if min(strengths[column] for column in batch) > 0.999 else "nearly gives"
        subject = names[0] if len(batch) == 1 else f"Each of {name_some(names, 10)}"
        text = f"{subject} alone {how} the label ({label}). {_IS_IT_KNOWN}"
        use = _use(names)
        answers = [_leave_out(names), use]
        if len(batch) == 1 and (trait := traits.get(batch[0])):
            if trait.distinct <= COARSE or trait.is_date:
                text += " " + confounding(trait.name, label)
            if not has_group and can_be_group(trait, classes):
                answers.append(group_answer(trait))
        questions.ask(text, answers, use)


def ask_about_subtypes(traits: list[Trait], label: str, questions: Questions) -> None:
    names = [trait.name for trait in traits]
    text = f"Which of {name_some(names, 10)} is marked gives the label ({label}). {_IS_IT_KNOWN}"
    questions.ask(text, [_leave_out(names), _use(names)], _use(names))


def ask_about_unused(
    trait: Trait, label: str, classes: Ints, has_group: bool, questions: Questions
) -> None:
    """For an attribute of the bags that gives the label, although it cannot become a feature."""
    text = f"{trait.name} nearly gives the label ({label}). {confounding(trait.name, label)}"
    go_on = Answer("Go on without it", {"ignore": trait.name})
    answers = [go_on]
    if not has_group and can_be_group(trait, classes):
        answers.append(group_answer(trait))
    questions.ask(f"{text} What shall be done?", answers, as_it_stands=go_on)


def ask_about_name(trait: Trait, may_group: bool, questions: Questions) -> None:
    """For a column that may name something, or be a second outcome, or be a fair feature."""
    use = Answer("Use it as a feature", {"keep": trait.name})
    answers = [use, Answer("Leave it out", {"ignore": trait.name})]
    text = f"{trait.name} is the same throughout each bag. "
    if trait.hint == "outcome":
        text += "Is it known before the label is, or is it another outcome?"
    elif may_group:
        text += "Does it describe the bags, or name something that they share, such as a patient?"
        answers.insert(0, group_answer(trait))
    else:
        text += "Does it describe the bags, or is it only a name or number for them?"
    questions.ask(text, answers, use)
