"""Molecules and pictures in the window, with the real libraries."""

import pytest

from mildm_core.makers import registry
from mildm_core.makers.pictures import weights
from mildm_gui.steps import Step
from tests.gui.user import shown
from tests.samples import needs


@pytest.mark.parametrize(
    ("modules", "opening", "known", "new", "word"),
    [
        (["rdkit"], "Open files…", "smiles.csv", "new_smiles.csv", "atoms"),
        (["torch"], "Open a folder…", "pictures", "new_pictures/new2.jpg", "patches"),
    ],
)
def test_from_raw_items_to_a_drawn_explanation(user, files, modules, opening, known, new, word):
    needs(*modules)
    user.space.experiment.scheme.repeats.setValue(1)  # only to be quick
    user.space.experiment.scheme.folds.setValue(2)
    user.click(opening, [files / known])
    user.click("Run")
    user.click("Label new bags")
    user.click("Choose files…", [files / new])
    drawing = user.space.predict.panel.explained.drawing
    assert user.actions == 6 and drawing.isVisible()
    assert drawing.canvas.rendering.title.startswith(shown(user.space.predict.bags)[0][0])
    assert drawing.canvas.rendering.title.endswith(word)
    assert all(link.isEnabled() for link in drawing.links)
    user.go(Step.RESULTS)
    assert user.tab("Bags").explained.drawing.canvas.rendering.title.endswith(word)


def test_scaffolds_are_one_tick_away(user, files):
    needs("rdkit")
    user.load(files / "smiles.csv")
    assert user.space.session.datasets[0].groups is None
    assert user.tab("Bags").item.canvas.rendering.title == "synthetic001"
    user.click("Folds by scaffold")
    (dataset,) = user.space.session.datasets
    assert 1 < len(set(dataset.groups)) < len(dataset.ids)
    assert "--scaffolds" in dataset.source.options.flags()
    user.load(files / "molecules.csv")
    assert not user.space.data.making.isVisible()


def test_an_encoder_that_cannot_be_had_may_come_from_a_folder(user, files, monkeypatch):
    needs("torch")
    folder = weights.find_weights(None, None).file.parent
    monkeypatch.setattr(weights, "DEFAULT_ENCODER", "moved away")
    user.open(*sorted((files / "new_pictures").glob("*.jpg")))
    assert "neither a folder" in user.banner("error")
    user.click("Choose the encoder's folder…", [folder])
    (dataset,) = user.space.session.datasets
    assert len(dataset.ids) == 4 and dataset.reading().encoder == str(folder)


def test_without_the_extra_the_window_says_what_to_install(user, files, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda name: None)
    user.open(files / "smiles.csv")
    assert 'pip install ".[molecules]"' in user.banner("error")
    user.open(files / "molecules.csv")
    assert len(user.space.session.datasets) == 1
