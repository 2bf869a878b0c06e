"""The reader's open questions, each with a button for every answer."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea

from mildm_core.io import Question
from mildm_gui.widgets.basics import button, clear, column, framed, label, row, selectable

_LEAST_HEIGHT = 120
_LINE_CHARACTERS, _BUTTON_CHARACTERS = 105, 95


class QuestionList(QScrollArea):
    """Hidden when there are none. It scrolls only if the window has no more room to give."""

    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._cards = column(spacing=8)
        self.setWidget(framed(self._cards))
        self.questions: tuple[Question, ...] = ()
        self.hide()

    def ask(self, questions: Sequence[Question], take_focus: bool = True) -> None:
        self.questions = tuple(questions)
        clear(self._cards)
        cards = list(map(self._card, questions))
        for card in cards:
            self._cards.addWidget(card)
            card.show()
        self.setVisible(bool(questions))
        self.fit()
        if cards and take_focus:
            cards[0].setFocus()  # not on a button, which would look like the answer to give

    def _card(self, question: Question) -> QFrame:
        lines: list[list[QPushButton]] = [[]]
        for answer in question.answers:
            words = answer.words[:_BUTTON_CHARACTERS]
            choice = button(words, lambda a=answer: self.answered.emit(a), tip=answer.words)  # type: ignore[misc]
            choice.setAutoDefault(False)
            taken = sum(len(other.text()) + 6 for other in lines[-1])
            if taken + len(words) > _LINE_CHARACTERS:
                lines.append([])
            lines[-1].append(choice)
        buttons = (row(*line, None) for line in lines)
        return framed(
            column(selectable(label(question.text)), *buttons, margin=12, spacing=8), "warning"
        )

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)  # type: ignore[arg-type]
        self.fit()

    def fit(self) -> None:
        self._cards.activate()
        height = max(self._cards.totalHeightForWidth(self.viewport().width()), 0)
        window = self.window()
        others = window.minimumSizeHint().height() - self.minimumHeight()
        self.setFixedHeight(min(height, max(window.height() - others, _LEAST_HEIGHT)))
