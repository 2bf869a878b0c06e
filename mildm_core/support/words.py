"""What the user calls a bag and an instance."""

import re
import unicodedata
from dataclasses import dataclass

from mildm_core.support.errors import SettingsError
from mildm_core.support.wording import plural, singular

LONGEST_WORD = 20
_LONGEST_ABBREVIATION = 4

_OUR_WORDS = re.compile(r"\b(an? )?(?<![-{_])(bag|instance)(s?)\b(?![-}_])", re.IGNORECASE)


@dataclass(frozen=True)
class Words:
    """Both are in the singular, such as "patient" and "cell"."""

    bag: str = "bag"
    instance: str = "instance"

    @classmethod
    def typed(cls, bag: str | None, instance: str | None) -> Words:
        """The words that a user has typed, checked. A blank one is ours."""
        words = cls(typed_word(bag) or cls.bag, typed_word(instance) or cls.instance)
        if words.bag == words.instance:
            raise SettingsError(f"A bag and an instance cannot both be called “{words.bag}”.")
        return words

    @property
    def bags(self) -> str:
        return plural(self.bag)

    @property
    def instances(self) -> str:
        return plural(self.instance)

    def say(self, text: str) -> str:
        """One of our own texts in these words. It must not hold the user's names yet."""
        return _OUR_WORDS.sub(self._in_place_of, text)

    def _in_place_of(self, found: re.Match[str]) -> str:
        article, ours, ending = found.groups()
        word = self.bag if ours.lower() == "bag" else self.instance
        word = plural(word) if ending else word
        if article:
            word = f"{'an' if word[0].lower() in 'aeio' else 'a'} {word}"
        return word[0].upper() + word[1:] if found[0][0].isupper() else word


def typed_word(text: str | None) -> str | None:
    """A word as it stands in a sentence: "patient" for " Patients". None if it is blank."""
    word = " ".join(str(text or "").split())
    if not word:
        return None
    if len(word) > LONGEST_WORD:
        raise SettingsError(f"“{word[:40]}” is too long. Use at most {LONGEST_WORD} letters.")
    is_plain = all(mark in " -" or unicodedata.category(mark)[0] in "LMN" for mark in word)
    if not (is_plain and any(mark.isalpha() for mark in word)):
        raise SettingsError(f"“{word}” is not a word. Use letters, as in patient or T cell.")
    return singular(" ".join(map(_in_a_sentence, word.split())))


def _in_a_sentence(word: str) -> str:
    """Abbreviations, such as ROI, mRNA and the T of T cell, keep their capitals."""
    is_shouted = word.isupper() and word.isalpha() and len(word) > _LONGEST_ABBREVIATION
    return word.lower() if is_shouted or re.fullmatch(r"\w[^\W\dA-Z]{2}[^A-Z]*", word) else word
