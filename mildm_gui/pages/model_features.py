"""The features that a model goes by, in the bags that are open."""

from mildm_core import io
from mildm_core.data.dataset import Dataset
from mildm_core.model import FeatureRanking
from mildm_core.support.errors import MildmError
from mildm_core.support.wording import counted
from mildm_gui.exports import export
from mildm_gui.pages.ranking_panel import RankingPanel
from mildm_gui.session import Session
from mildm_gui.widgets.basics import (
    Choice,
    View,
    button,
    column,
    label,
    row,
    selectable,
)


class ModelFeatures(View):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.ranking: FeatureRanking | None = None
        self.is_forced = False
        """Whether the user has had the new bags labelled although they are unlike training's."""
        self._datasets: list[Dataset] = []
        self.sentence = selectable(label())
        self.sentence.setMinimumWidth(100)
        self.data = Choice("Bags to look at", width=20)
        self.data.activated.connect(self._rank)
        self.export_button = button("Export features…", self._export, "link")
        self.panel = RankingPanel(session)
        top = row(self.sentence, self.data, self.export_button, spacing=12, grow=self.sentence)
        self.setLayout(column(top, self.panel, margin=12, grow=self.panel))
        session.data_changed.connect(self.invalidate)

    def refresh(self) -> None:
        session = self.session
        self._datasets = [each for each in (*session.datasets, session.labelled) if each]
        # The training bags come first if they are open: new bags are often too few to tell.
        trained_on = session.model.trained_on if session.model else ""
        self._datasets.sort(key=lambda d: (d.name != trained_on, d is not session.labelled))
        self.data.offer(
            [f"In {d.name} ({counted(len(d.ids), d.words.bag)})" for d in self._datasets], 0
        )
        self.data.setVisible(bool(self._datasets))
        self._rank()

    def _say(self, message: str) -> None:
        self.ranking = None
        self.export_button.setEnabled(False)
        self.sentence.setText(message)
        self.panel.show_ranking(None)

    def _rank(self) -> None:
        model = self.session.model
        self.session.tasks.drop(self)
        if model is None or not self._datasets:
            advice = "Choose some bags under Predictions, to see which features the model uses."
            self._say(model.words.say(advice) if model else advice)
            return
        dataset = self._datasets[self.data.currentIndex()]
        force = self.is_forced and dataset is self.session.labelled

        def failed(error: MildmError) -> None:
            self._say(str(error))

        def ended() -> None:
            if task.cancelled and self.ranking is None:
                self._say(
                    model.words.say("Cancelled. Choose the bags again to rank their features.")
                )

        self._say("Ranking the features…")
        task = self.session.tasks.start(
            lambda: model.rank_features(dataset, force=force),
            self._show,
            failed,
            ended=ended,
            title="Ranking the features",
            key=self,
        )

    def _show(self, ranking: FeatureRanking) -> None:
        self.ranking = ranking
        self.export_button.setEnabled(True)
        self.sentence.setText(ranking.sentence)
        self.panel.show_ranking(ranking)

    def _export(self) -> None:
        assert self.ranking is not None
        export(
            self,
            self.session,
            title="Export the ranked features",
            stem=f"{self._datasets[self.data.currentIndex()].name} features",
            suffixes=io.TABLE_SUFFIXES,
            write=self.ranking.save,
        )
