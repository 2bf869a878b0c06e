"""How a reader asks back when a file allows more than one reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mildm_core.data.source import ReadOptions
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.shell import shell_line


@dataclass(frozen=True)
class Answer:
    """One reading, in `words` and as the fields of `ReadOptions` that choose it."""

    words: str
    choices: Mapping[str, Any]

    def applied_to(self, options: ReadOptions | None = None) -> ReadOptions:
        """These options with this answer added.

        Parameters
        ----------
        options : ReadOptions, optional
            The choices made so far.

        Returns
        -------
        ReadOptions
        """
        options, given = options or ReadOptions(), ReadOptions(**self.choices)
        changes: dict[str, Any] = {}
        for name in self.choices:
            held, value = getattr(options, name), getattr(given, name)
            changes[name] = (*held, *value) if isinstance(held, tuple) else value
        return replace(options, **changes)

    @property
    def flags(self) -> str:
        return shell_line(self.applied_to().flags())


@dataclass(frozen=True)
class Question:
    """`text` mentions no flag. With no `answers`, the text says what to do."""

    text: str
    answers: tuple[Answer, ...]

    def __str__(self) -> str:
        width = max((len(answer.flags) for answer in self.answers), default=0)
        lines = (f"    {answer.flags:{min(width, 40)}}   {answer.words}" for answer in self.answers)
        return "\n".join([self.text, *lines])


class ChoiceNeeded(DataError):
    """A file can be read in more than one way, so the user must choose.

    Parameters
    ----------
    *questions : Question
        At least one.

    Attributes
    ----------
    questions : tuple of Question
        Every open question. `answer.applied_to(options)` gives options to read again with.
    question : str
        The first question's text.
    option : str
        The field of `ReadOptions` that its first answer sets.
    candidates : tuple
        Its answers' values for that field.
    notes : tuple of str
        What reading had found so far, which may help to answer.
    file : str
        The file's name.
    """

    def __init__(self, *questions: Question) -> None:
        super().__init__(*questions)
        self.questions = questions
        self.notes: tuple[str, ...] = ()
        self.file = ""
        self.question, answers = questions[0].text, questions[0].answers
        self.option = next(iter(answers[0].choices)) if answers else ""
        self.candidates = tuple(a.choices[self.option] for a in answers if self.option in a.choices)

    def __str__(self) -> str:
        each = "each question" if len(self.questions) > 1 else "the question"
        opening = f"{self.file or 'The file'} can be read in more than one way. "
        opening += f"Answer {each} by adding one of the flags under it."
        notes = "\n".join(f"Note: {text}" for text in self.notes)
        return "\n\n".join(filter(None, [opening, *map(str, self.questions), notes]))


def which(text: str, option: str, names: Sequence[str]) -> Question:
    """A question whose answers are the values of one option."""
    return Question(text, tuple(Answer(name, {option: name}) for name in names))


class Questions:
    """Gathers a file's open questions, so that all can be asked at once."""

    def __init__(self, take_as_it_stands: bool = False) -> None:
        self.open: list[Question] = []
        self._takes_as_it_stands = take_as_it_stands

    def ask(
        self, text: str, answers: Sequence[Answer], as_it_stands: Answer | None = None
    ) -> Answer:
        """Returns the answer to go on with for now, so that later questions come to light.

        `as_it_stands` is the answer that changes nothing in the file, if there is one.
        """
        if self._takes_as_it_stands and as_it_stands:
            note(f"{text} Without asking, the answer was: {as_it_stands.words}.")
            return as_it_stands
        self.open.append(Question(text, tuple(answers)))
        return answers[0]

    def raise_any(self) -> None:
        if self.open:
            raise ChoiceNeeded(*self.open)
