"""Sentences that mix our text, in the user's words, with names that must stay as they are."""

from collections.abc import Iterable, Sequence
from string.templatelib import Template

from mildm_core.support.wording import name_some
from mildm_core.support.words import Words


def said(words: Words, template: Template) -> str:
    """A t-string as text. "Bag" and "instance" are replaced, but not in what is put into it."""
    return "".join(
        words.say(part) if isinstance(part, str) else format(part.value, part.format_spec)
        for part in template
    )


def shared_words(each: Iterable[Words]) -> Words:
    """The words of several data sets if they agree, and otherwise ours."""
    distinct = set(each)
    return distinct.pop() if len(distinct) == 1 else Words()


def listed(names: Sequence[str], most: int = 3, joiner: str = "and") -> str:
    """Such as "a, b and c", or "a, b, c and 4 more"."""
    if 1 < len(names) <= most:
        return f"{', '.join(names[:-1])} {joiner} {names[-1]}"
    return name_some(names, most)
