"""Make the pictures in docs/images by going through the tutorial in the real window.

Run it as `python -m scripts.make_screenshots`. It needs both extras, and no display.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import mildm_resources
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from mildm_gui import theme
from mildm_gui.app import application
from mildm_gui.steps import Step
from mildm_gui.window import Window
from scripts.driving import new_window, settle

IMAGES = Path(__file__).parents[1] / "docs" / "images"
_ITEMS = ("molecule", "smiles.csv", "new_smiles.csv"), ("picture", "pictures", "new_pictures")


def tour(window: Window) -> None:
    def shoot(name: str, widget: QWidget | None = None) -> None:
        settle(window, 600)
        (widget or window).grab().save(str(IMAGES / f"{name}.png"), quality=0)

    def shoot_dialog(name: str, opener: QAbstractButton) -> None:
        opener.click()
        dialog = QApplication.activeModalWidget()
        assert dialog
        shoot(name, dialog)
        dialog.close()

    examples = {example.path.name: example.path for example in mildm_resources.examples()}
    shoot("welcome")
    space = window.workspace
    assert space
    window.open([examples["cells"]])
    shoot("data")
    shoot_dialog("import", space.data.reading_button)
    window.go(Step.EXPERIMENT)
    shoot("experiment")
    space.session.run()
    shoot("results")
    for name in "Bags", "Features":
        space.results.tabs.setCurrentWidget(space.results.views[name])
        shoot(name.lower())
    space.results.use_method()
    settle(window)
    space.predict.predict([examples["new_cells"]])
    shoot("predict")
    window.go(Step.EXPERIMENT)
    for entry, box in space.experiment.classifiers.boxes.items():
        if entry.name == "svm":
            box.click()
    space.session.run()
    settle(window, 600)
    shoot_dialog("runs", space.results.compare_button)
    space.experiment.scheme.repeats.setValue(1)
    for name, known, new in _ITEMS:
        window.open([examples[known]])
        settle(window, 600)
        space.session.run()
        settle(window, 600)
        space.results.use_method()
        settle(window, 600)
        space.predict.predict([examples[new]])
        settle(window, 600)
        answers = space.predict.answer
        assert answers
        space.predict.bags.view.selectRow(int(answers.predictions["score"].argmax()))
        shoot(name)


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with TemporaryDirectory() as home:
        os.environ["MILDM_HOME"] = home
        application()
        theme.apply("light")
        window = new_window()
        tour(window)
        window.tasks.shut_down()


if __name__ == "__main__":
    main()
