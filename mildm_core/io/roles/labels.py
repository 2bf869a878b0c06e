"""Giving each bag its label, and settling the classes and the positive one."""

import re

import numpy as np

from mildm_core.io.questions import Answer, Questions
from mildm_core.io.request import shown
from mildm_core.io.roles.partitions import per_owner
from mildm_core.io.roles.stand_ins import StandIns, is_made_of_nines
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Categories, Column, Table
from mildm_core.io.tables.values import classes_of, label_key
from mildm_core.numerics import Ints
from mildm_core.progress import note
from mildm_core.support.class_names import declared_positive, evident_positive
from mildm_core.support.wording import counted, folded, name_some

_FEWEST_TO_JUDGE = 5
_NO_ANSWER = re.compile(
    r"un(?:k|known|clear|sure|certain|determined|labell?ed|classified)|missing|pending|tb[dc]"
    r"|n\.? ?[dak]|not (?:known|available|determined|tested|done)|inconclusive|indeterminate|\W+"
    r"|unbekannt|onbekend|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|未知|不明"
)


def used_values(found: Categories) -> list[str]:
    return [found.values[code] for code in np.flatnonzero(found.counts())]


def _named(found: Categories, name: str | None) -> str | None:
    """The class with this name, however it is spelled."""
    names = used_values(found)
    if name is None or name in names:
        return name
    return next((own for own in names if label_key(own) == label_key(name)), None)


def two_labels(rows: Categories, labels: Ints, bags: Categories, row: int) -> str:
    """Says that a row's label is not the one that its bag has in `labels`."""
    owner = bags.codes[row]
    return (
        f"bag {bags.values[owner]} is labelled both {shown(rows.values[labels[owner]])} and "
        f"{shown(rows.values[rows.codes[row]])}."
    )


def bag_labels(
    table: Table, column: Column, bags: Categories, positive: str | None, questions: Questions
) -> tuple[Categories, str | None]:
    """Each bag's label. If rows have labels of their own, also the class that makes a bag so."""
    found = classes_of(table, column)
    labels, odd_rows = per_owner(found.codes, bags.codes, len(bags.values))
    if not len(odd_rows):
        return Categories(labels, found.values), None
    names, mixed = used_values(found), np.unique(bags.codes[odd_rows])
    row = odd_rows[0]
    conflict = two_labels(found, labels, bags, row)
    if len(names) != 2:
        raise table.error(row, f"{conflict} Give all its rows one label.")
    winner = _named(found, positive)
    if winner is None:
        evident = evident_positive(names)
        if evident is not None:
            is_so = np.delete(labels, mixed) == found.values.index(names[evident])
            # A mixed bag among many pure ones is more likely a slip. And if no bag is without
            # that label, it cannot be the one that decides.
            if is_so.sum() <= len(mixed) and (not is_so.all() or len(labels) < _FEWEST_TO_JUDGE):
                winner = names[evident]
    if winner is None:
        text = (
            f"{table.where(row)}: {conflict} If that is a slip, correct the file. If each row has "
            "a label of its own, which one decides for its bag?"
        )
        rarest_first = sorted(names, key=lambda name: found.counts()[found.values.index(name)])
        answers = {
            name: Answer(f"A bag is {name} if any of its rows is", {"positive": name})
            for name in rarest_first
        }
        as_it_stands = None if evident is None else answers[names[evident]]
        winner = questions.ask(text, list(answers.values()), as_it_stands).choices["positive"]
    labels[mixed] = found.values.index(winner)
    note(
        f"Labels differ within {counted(len(mixed), 'bag')} "
        f"({name_some([bags.values[bag] for bag in mixed])}), so they are read as instance "
        f"labels: a bag is {winner} if any of its rows is."
    )
    return Categories(labels, found.values), winner


def _stand_in_classes(labels: Categories, are_declared: bool) -> list[str]:
    """The classes that may only say that the label is not known."""
    names = used_values(labels)
    if len(names) < 3:
        return []
    counts = dict(zip(labels.values, labels.counts().tolist(), strict=True))
    suspects = [name for name in names if _NO_ANSWER.fullmatch(folded(name).rstrip("."))]
    if are_declared:  # such a file has a mark of its own for a missing label
        return [name for name in suspects if name[0].isalpha() and len(name) > 2]
    words = [name for name in names if not cells.is_number(name)]
    if len(words) <= 2 <= len(names) - len(words):
        suspects += words
    if not words:
        numbers = {name: float(str(label_key(name))) for name in names}
        for name, number in numbers.items():
            gap = min(abs(number - other) for other in numbers.values() if other != number)
            is_lone_negative = number < 0 <= sorted(numbers.values())[1]
            if is_lone_negative or (gap > 1 and (is_made_of_nines(number) or number == 9)):
                suspects.append(name)
    if len(names) == 3 and not suspects:
        # A rare third answer may be "do not know" in any language, the more so beside yes and no.
        rarest, *pair = sorted(names, key=counts.__getitem__)
        rarity = 2 if evident_positive(pair) is not None else 3
        if words and counts[rarest] * rarity <= counts[pair[0]]:
            suspects.append(rarest)
    return list(dict.fromkeys(suspects))


def without_stand_ins(
    column: Column, labels: Categories, stand_ins: StandIns, questions: Questions
) -> Categories:
    """Ask about classes such as "unknown". Returns the labels to go on with."""
    names: list[str | None] = list(labels.values)
    for name in _stand_in_classes(labels, are_declared=column.kind == "nominal"):
        if stand_ins.is_real(column, name):
            continue
        code = labels.values.index(name)
        others = name_some([other for other in used_values(labels) if other != name])
        text = (
            f"Beside {others}, {column.name} is {shown(name)} for "
            f"{counted(int(labels.counts()[code]), 'bag')}. Is that a class to learn?"
        )
        value = f"{column.name}={name}" if cells.is_number(name) else name
        missing = Answer("No, count it as missing: those bags have no label", {"missing": value})
        real = Answer("Yes, it is a class", {"keep_value": value})
        if questions.ask(text, [missing, real], real) is missing:
            names[code] = None
    return labels.renamed(names)


def positive_class(
    column: Column, labels: Categories, given: str | None, questions: Questions | None
) -> str | None:
    """The positive one of two classes. Without `questions`, nobody is asked."""
    names = used_values(labels)
    if len(names) != 2:
        return None
    if (named := _named(labels, given)) is not None:
        return named
    position = declared_positive(names) if column.kind == "nominal" else evident_positive(names)
    if position is not None or questions is None:
        return names[1 if position is None else position]
    text = (
        f"In {shown(column.name)}, which is the positive class: the one that you are looking "
        "for, such as the disease or the defect?"
    )
    answers = [Answer(name, {"positive": name}) for name in names]
    return questions.ask(text, answers, answers[declared_positive(names)]).choices["positive"]
