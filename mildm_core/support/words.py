"""What the user calls a bag and an instance."""

import re
from dataclasses import dataclass

from mildm_core.support.wording import plural

_OUR_WORDS = re.compile(r"\b(an? )?(?<![-{_])(bag|instance)(s?)\b(?![-}_])", re.IGNORECASE)


@dataclass(frozen=True)
class Words:
    """Both are in the singular, such as "patient" and "cell"."""

    bag: str = "bag"
    instance: str = "instance"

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
