"""The Features tab: which features the chosen method's answers rest on."""

from weakref import WeakKeyDictionary

from mildm_core.evaluation import MethodResult
from mildm_core.model import FeatureRanking, train_row
from mildm_core.progress import step
from mildm_core.reporting import figures
from mildm_gui import listings
from mildm_gui.pages.result_views import ResultView
from mildm_gui.session import Session
from mildm_gui.widgets.basics import (
    Choice,
    button,
    column,
    empty_state,
    framed,
    label,
    row,
    selectable,
    side_by_side,
)
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.table import TablePanel

_BARS, _ONE, _PAIR = "Ranked features", "One feature", "Two features"
_RANK = "Rank the features"
_MOST_OFFERED = 300
"""In a drop-down. Any other feature can be chosen in the table."""


class Features(ResultView):
    """A ranking is made when it is first looked at, and kept for as long as its run."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rankings: WeakKeyDictionary[MethodResult, FeatureRanking] = WeakKeyDictionary()
        self.ranking: FeatureRanking | None = None
        self.sentence = selectable(label("", "strong"))
        self.table = TablePanel(session, "Features")
        self.table.chosen.connect(self._look_at)
        self.kind = Choice("Plot of the features", (_BARS, _ONE, _PAIR), 11)
        self.across, self.up = Choice("Feature across", width=12), Choice("Feature up", width=12)
        for choice in self.kind, self.across, self.up:
            choice.activated.connect(self._draw)
        self.plot = Plot(session, _BARS, roomy=(640, 320))
        top = row(self.kind, self.across, self.up, None)
        right = framed(column(top, self.plot, spacing=6, grow=self.plot))
        both = side_by_side(self.table, right, 0.48)
        self.body = framed(column(self.sentence, both, margin=12, grow=both))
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
        caption = "What the model relied on, which proves no cause."
        self.table.say("")
        self.table.load(lambda: listings.listing_table(ranking, "Features", caption))
        names = list(ranking["feature"][:_MOST_OFFERED])
        self.kind.offer((_BARS, _ONE, _PAIR) if len(names) > 1 else (_BARS, _ONE))
        self.across.offer(names, 0)
        self.up.offer(names, min(1, len(names) - 1))
        self.nothing.hide()
        self.body.show()
        self.plot.say("")
        self._draw()

    def _look_at(self, position: int) -> None:
        assert self.ranking
        name = self.ranking["feature"][position]
        if self.across.findText(name) < 0:
            self.across.addItem(name)
        self.across.setCurrentText(name)
        if self.kind.currentText() == _BARS:
            self.kind.setCurrentText(_ONE)
        self._draw()

    def _draw(self) -> None:
        ranking, kind = self.ranking, self.kind.currentText()
        assert ranking
        if self.up.currentText() == self.across.currentText() and self.up.count() > 1:
            self.up.setCurrentIndex(int(self.up.currentIndex() == 0))  # the best of the others
        x, y = self.across.currentText(), self.up.currentText()
        self.across.setVisible(kind != _BARS)
        self.up.setVisible(kind == _PAIR)
        self.plot.rename(kind)
        if kind == _BARS:
            self.plot.draw(lambda theme: figures.features_figure(ranking, theme))
        elif kind == _ONE:
            self.plot.draw(lambda theme: figures.feature_figure(ranking, x, theme))
        else:
            self.plot.draw(lambda theme: figures.feature_pair_figure(ranking, x, y, theme))
