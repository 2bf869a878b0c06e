"""Finding a model's features among the columns of a file that it is to predict."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from mildm_core.data.features import Feature
from mildm_core.io.questions import Answer, Questions
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, folded, name_some

BY_ORDER = "The file has no column names, so its features are matched by their order."

_MOST_QUESTIONS = 8
_MOST_COMPARED = 500


def match_by_name(
    columns: list[Column], features: Sequence[Feature], matches: Sequence[str]
) -> dict[Column, Feature]:
    """By the user's "column=feature" texts, then by exact name, then in any letter case."""
    wanted = {feature.name: feature for feature in features}
    known: dict[Column, Feature] = {}
    for text in matches:
        # Either name may hold the sign itself.
        cuts = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text)]
        pairs = [(naming.find(own, columns), name) for own, name in cuts if name in wanted]
        column, name = next((pair for pair in pairs if pair[0]), (None, ""))
        if column is None:
            raise DataError(f"Cannot match {text}. Write a column, then =, then a model's feature.")
        known[column] = wanted.pop(name)
    for spelling in (str, folded):
        free = {spelling(column.name): column for column in columns[::-1] if column not in known}
        for name in list(wanted):
            if column := free.pop(spelling(name), None):
                known[column] = wanted.pop(name)
    return known


def match_unnamed(
    columns: list[Column],
    known: dict[Column, Feature],
    features: Sequence[Feature],
    ignored: Sequence[str],
) -> dict[Column, Feature]:
    """The columns of an array go by their order, so there must be just as many as in training."""
    unnamed = [c for c in columns if c.is_unnamed and (c in known or c.name not in ignored)]
    if all(column in known for column in unnamed):
        return {}
    named = {feature.name for column, feature in known.items() if not column.is_unnamed}
    wanted = [feature for feature in features if feature.name not in named]
    if len(unnamed) != len(wanted):
        raise DataError(
            f"It has no column names and {counted(len(unnamed), 'feature')}, but the model has "
            f"{len(wanted):,}. Make the features in the same way as those of training."
        )
    note(BY_ORDER)
    return dict(zip(unnamed, wanted, strict=True))


def _letters_and_digits(name: str) -> str:
    return re.sub(r"[\W_]+", "", folded(name))


def ask_about_absent(absent: list[str], spare: list[Column], questions: Questions) -> None:
    """Offer the file's other columns for the features that it seems to lack."""
    by_letters = {_letters_and_digits(column.name): column.name for column in spare}
    alike = {name: by_letters.get(_letters_and_digits(name)) for name in absent}
    if len(absent) > 1 and all(alike.values()):
        pairs = name_some([f"{column} for {name}" for name, column in alike.items()], 3)
        matches = [f"{column}={name}" for name, column in alike.items()]
        text = f"Features are spelled a little differently here: {pairs}. Are they the same?"
        questions.ask(text, [Answer("Yes, match them", {"match": matches})])
        return
    names = [column.name for column in spare[:_MOST_COMPARED]]
    for name in absent[:_MOST_QUESTIONS] if len(absent) <= len(spare) else []:
        likely = [alike[name]] if alike[name] else get_close_matches(name, names, 5, cutoff=0)
        text = (
            f"The file lacks the feature {name}, which training had. Is it one of the other "
            "columns? If not, add it to the file."
        )
        questions.ask(text, [Answer(f"It is {own}", {"match": f"{own}={name}"}) for own in likely])
