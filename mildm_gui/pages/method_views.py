"""The tabs of the Results step that look inside one method, for which they train it again."""

from collections.abc import Callable
from functools import lru_cache

from mildm_core import catalog
from mildm_core.data.dataset import Dataset
from mildm_core.evaluation import MethodResult
from mildm_core.model import Model, fold_model, train_row
from mildm_core.reporting import tables
from mildm_gui.pages.explained_bag import Explained, ExplainedBag
from mildm_gui.pages.pool import PoolPanel
from mildm_gui.pages.result_views import ResultView
from mildm_gui.session import Session
from mildm_gui.widgets.basics import button, column, empty_state, label, literal, side_by_side
from mildm_gui.widgets.table import TablePanel

_WORST_FIRST = {"classes": 4, "numbers": 3}
"""The column that sorts the outcomes: Times wrong, or Error."""


class BagOutcomes(ResultView):
    """Each bag's outcome, with its instances ranked by the model that tested it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.outcomes = TablePanel(session, "Each bag's outcome", headed=True)
        self._sorted_for = ""
        self.outcomes.chosen.connect(self._explain)
        self.outcomes.loaded.connect(self.outcomes.choose_first)
        self.explained = ExplainedBag(session)
        self.instances = self.explained.instances
        self.setLayout(column(side_by_side(self.outcomes, self.explained, 0.57), margin=12))
        self._fold_model = lru_cache(3)(fold_model)
        self._outcomes = lru_cache(1)(MethodResult.outcomes)

    def subject(self) -> MethodResult:
        return self.focus.row

    def refresh(self) -> None:
        chosen = self.focus.row
        if (kind := chosen.trial.target_kind) != self._sorted_for:
            self._sorted_for = kind
            self.outcomes.sort_by(_WORST_FIRST[kind], descending=True)
        self.outcomes.say("")
        self.explained.clear()
        self.outcomes.load(lambda: tables.outcomes_table(chosen))

    def _explain(self, position: int) -> None:
        result, trial, chosen = self.focus

        def work() -> Explained:
            outcome = self._outcomes(chosen)[position]
            dataset = self.session.dataset_from(trial.source)
            model = self._fold_model(dataset, result, chosen, outcome.repeat, outcome.fold)
            bags, at = dataset.labelled(), outcome.bag
            remark = f"From the model of repetition {outcome.repeat + 1}, fold {outcome.fold + 1}."
            if trial.test_source:
                at -= len(bags.ids)  # a test file's bags are numbered after the training bags
                remark = ""
                bags = self.session.dataset_from(trial.test_source, dataset).labelled()
            return Explained.alone(model, bags, at, remark)

        self.explained.load(work, trial.words.say("Ranking the instances"))


class Pool(ResultView):
    """The pool of the chosen method. If that has none, it offers one that does."""

    def __init__(self, session: Session, choose: Callable[[MethodResult], object]) -> None:
        super().__init__(session)
        self.panel = PoolPanel(session)
        self.title = label("", "heading")
        self.advice = label("", "muted")
        self.other = button("Show a pool", lambda: choose(self._mapping_rows()[0]), "primary")
        self.nothing = empty_state(self.title, self.advice, self.other)
        self.setLayout(column(self.panel, self.nothing))

    def subject(self) -> object:
        return self.focus.row, bool(self._mapping_rows())

    def _mapping_rows(self) -> list[MethodResult]:
        mappings = {entry.name for entry in catalog.methods() if entry.kind == "mapping"}
        return [row for row in self.focus.rows if row.method in mappings]

    def refresh(self) -> None:
        result, trial, shown = self.focus
        others = self._mapping_rows()
        self.panel.setVisible(shown in others)
        self.nothing.setVisible(shown not in others)
        if shown not in others:
            self.panel.say("")
            self.title.setText(f"{shown.name} has no pool")
            self.advice.setText(
                f"A pool is a list of telling {trial.words.instances}. "
                f"{catalog.DEFAULT_POOL_METHOD} is one of the methods that choose one."
            )
            self.other.setVisible(bool(others))
            self.other.setText(literal(f"Show {others[0].name}") if others else "Show a pool")
            return

        def find() -> tuple[Model, Dataset]:
            dataset = self.session.dataset_from(trial.source)
            return train_row(dataset, result, shown), dataset

        self.panel.load(find)
