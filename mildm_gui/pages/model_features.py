"""The features that a model goes by, in the bags that are open."""

from mildm_core import io
from mildm_core.data.dataset import Dataset
from mildm_core.model import FeatureRanking
from mildm_core.reporting import figures
from mildm_core.support.errors import MildmError
from mildm_core.support.wording import counted
from mildm_gui import listings
from mildm_gui.exports import export
from mildm_gui.session import Session
from mildm_gui.widgets.basics import (
    Choice,
    View,
    button,
    column,
    label,
    row,
    selectable,
    side_by_side,
)
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.table import TablePanel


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
        self.plot = Plot(session, "Ranked features", (640, 320))
        self.table = TablePanel(session, "Ranked features as a table")
        top = row(self.sentence, self.data, self.export_button, spacing=12, grow=self.sentence)
        body = side_by_side(self.plot, self.table, 0.52)
        self.setLayout(column(top, body, margin=12, grow=body))
        session.data_changed.connect(self.invalidate)

    def refresh(self) -> None:
        session = self.session
        self._datasets = [each for each in (*session.datasets, session.labelled) if each]
        # The training bags come first if they are open: new bags are often too few to tell.
        trained_on = session.model.trained_on if session.model else ""
        self._datasets.sort(key=lambda d: (d.name != trained_on, d is not session.labelled))
        self.data.offer([f"In {d.name} ({counted(len(d.ids), 'bag')})" for d in self._datasets], 0)
        self.data.setVisible(bool(self._datasets))
        self._rank()

    def _say(self, message: str) -> None:
        self.ranking = None
        self.export_button.setEnabled(False)
        self.sentence.setText(message)
        self.plot.say("")
        self.table.say("")

    def _rank(self) -> None:
        model = self.session.model
        self.session.tasks.drop(self)
        if model is None or not self._datasets:
            self._say("Choose some bags under Predictions, to see which features the model uses.")
            return
        dataset = self._datasets[self.data.currentIndex()]
        force = self.is_forced and dataset is self.session.labelled

        def failed(error: MildmError) -> None:
            self._say(str(error))

        def ended() -> None:
            if task.cancelled and self.ranking is None:
                self._say("Cancelled. Choose the bags again to rank their features.")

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
        self.plot.draw(lambda theme: figures.features_figure(ranking, theme))
        self.table.load(lambda: listings.listing_table(ranking, "Ranked features"))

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
