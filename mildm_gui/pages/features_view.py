"""The Features tab: which features the chosen method's answers rest on."""

from weakref import WeakKeyDictionary

from mildm_core.evaluation import MethodResult
from mildm_core.model import FeatureRanking, train_row
from mildm_core.progress import step
from mildm_gui.pages.ranking_panel import RankingPanel
from mildm_gui.pages.result_views import ResultView
from mildm_gui.session import Session
from mildm_gui.widgets.basics import (
    button,
    column,
    empty_state,
    framed,
    label,
    selectable,
)

_RANK = "Rank the features"


class Features(ResultView):
    """A ranking is made when it is first looked at, and kept for as long as its run."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rankings: WeakKeyDictionary[MethodResult, FeatureRanking] = WeakKeyDictionary()
        self.ranking: FeatureRanking | None = None
        self.sentence = selectable(label("", "strong"))
        self.panel = RankingPanel(session)
        self.body = framed(column(self.sentence, self.panel, margin=12, grow=self.panel))
        self.title, self.advice = label("", "heading"), label("", "muted")
        self.again = button(_RANK, self.refresh, "primary")
        self.nothing = empty_state(self.title, self.advice, self.again)
        self.setLayout(column(self.body, self.nothing))
        self.body.hide()
        session.data_changed.connect(self._data_changed)

    def subject(self) -> MethodResult:
        return self.focus.row

    def _data_changed(self) -> None:
        """The data that was missing may have come."""
        if self.title.text() and not (self.ranking or self.session.tasks.is_running(self)):
            self.invalidate()

    def refresh(self) -> None:
        result, trial, chosen = self.focus
        self.session.tasks.drop(self)
        if chosen in self._rankings:
            self._show(self._rankings[chosen])
            return

        def work() -> FeatureRanking:
            dataset = self.session.dataset_from(trial.source)
            with step(0, 2):
                model = train_row(dataset, result, chosen)
            with step(1, 2, "Ranking the features"):
                return model.rank_features(dataset.labelled(), force=True)

        def done(ranking: FeatureRanking) -> None:
            self._rankings[chosen] = ranking
            self._show(ranking)

        def ended() -> None:
            if task.cancelled and not self.ranking:
                self._say("Cancelled", "The features have not been ranked.")

        self._say("Ranking the features…", f"{chosen.name} is learning from all of {trial.name}.")
        self.again.hide()
        task = self.session.tasks.start(
            work,
            done,
            lambda error: self._say("The features cannot be ranked", str(error), "Try again"),
            ended=ended,
            title="Ranking the features",
            key=self,
        )

    def _say(self, title: str, advice: str, action: str = _RANK) -> None:
        self.ranking = None
        self.title.setText(title)
        self.advice.setText(advice)
        self.body.hide()
        self.again.setText(action)
        self.again.show()
        self.nothing.show()

    def _show(self, ranking: FeatureRanking) -> None:
        self.ranking = ranking
        self.sentence.setText(ranking.sentence)
        self.nothing.hide()
        self.body.show()
        self.panel.show_ranking(ranking)
