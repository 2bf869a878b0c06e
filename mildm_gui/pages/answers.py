"""A model's answer for each bag, beside the instances of the chosen one."""

from typing import NamedTuple

from PySide6.QtWidgets import QFrame

from mildm_core import io
from mildm_core.data.dataset import Dataset
from mildm_core.model import Explanation, Listing, Model, Predictions
from mildm_gui import listings
from mildm_gui.exports import export
from mildm_gui.pages.explained_bag import Explained, ExplainedBag
from mildm_gui.session import Session
from mildm_gui.widgets.basics import column, side_by_side
from mildm_gui.widgets.table import TablePanel


class Answer(NamedTuple):
    model: Model
    dataset: Dataset
    predictions: Predictions
    is_forced: bool

    def explain(self) -> Explanation:
        return self.model.explain(self.dataset, force=self.is_forced)


class AnswerPanel(QFrame):
    """The predictions are shown at once. Explaining all the bags takes longer, and follows."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.answer: Answer | None = None
        self.explanation: Explanation | None = None
        self.bags = TablePanel(session, "Predictions", headed=True)
        self.bags.chosen.connect(self._show_bag)
        self.bags.loaded.connect(self.bags.choose_first)
        self.explained = ExplainedBag(session)
        self.splitter = side_by_side(self.bags, self.explained, 0.5)
        self.setLayout(column(self.splitter))

    def load(self, answer: Answer | None) -> None:
        self.answer, self.explanation = answer, None
        self.session.tasks.drop(self)
        self.bags.say("")
        self.explained.clear()
        if answer is None:
            return
        has_labels = "actual" in answer.predictions.header  # which take a column more
        self.splitter.setSizes([600, 400] if has_labels else [520, 480])

        def work() -> tuple[Explanation, Listing]:
            explanation = answer.explain()
            return explanation, explanation.by_bag()

        def done(found: tuple[Explanation, Listing]) -> None:
            self.explanation, by_bag = found
            self._list(answer, by_bag)

        self._list(answer, None)
        title = answer.model.words.say("Finding the telling instances")
        self.session.tasks.start(work, done, ended=self._show_bag, title=title, key=self)

    def _list(self, answer: Answer, by_bag: Listing | None) -> None:
        model, dataset, predictions, _ = answer
        self.bags.load(
            lambda: listings.predictions_table(model, dataset, predictions, by_bag), keep=True
        )

    def _show_bag(self) -> None:
        explanation, position = self.explanation, self.bags.position
        if self.answer is None or position is None:
            return
        model, dataset, predictions, _ = self.answer
        if doubt := predictions["doubt"][position]:
            self.explained.say(f"{dataset.ids[position]} has no answer. {doubt}")
            return
        title = model.words.say("Ranking the instances")
        if explanation is not None:
            self.explained.load(lambda: Explained(model, dataset, explanation, position), title)
        elif self.session.tasks.is_running(self):
            self.explained.say(f"{title}…")
        else:  # explaining them all was cancelled
            self.explained.load(lambda: Explained.alone(model, dataset, position), title)

    def export_instances(self) -> None:
        self._export("Export every instance's importance", "instances", by_bag=False)

    def export_counts(self) -> None:
        self._export("Export each bag's count of telling instances", "counts", by_bag=True)

    def _export(self, title: str, what: str, by_bag: bool) -> None:
        answer, ready = self.answer, self.explanation
        assert answer

        def listing() -> Listing:
            explanation = answer.explain() if ready is None else ready
            return explanation.by_bag() if by_bag else explanation

        export(
            self,
            self.session,
            title=answer.model.words.say(title),
            stem=f"{answer.dataset.name} {what}",
            suffixes=io.TABLE_SUFFIXES,
            write=lambda path: listing().save(path),
        )
