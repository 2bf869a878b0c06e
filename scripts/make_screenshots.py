"""Make the pictures in docs/images by going through the tutorial in the real window.

Run it as `python -m scripts.make_screenshots`. It needs no display.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import mildm_resources
from PySide6.QtWidgets import QApplication, QWidget

from mildm_gui import theme
from mildm_gui.app import application
from mildm_gui.steps import Step
from mildm_gui.window import Window
from scripts.driving import new_window, settle

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def tour(window: Window) -> None:
    def shoot(name: str, widget: QWidget | None = None) -> None:
        settle(window, 600)
        (widget or window).grab().save(str(IMAGES / f"{name}.png"), quality=0)

    examples = {example.path.name: example.path for example in mildm_resources.examples()}
    shoot("welcome")
    space = window.workspace
    assert space
    window.open([examples["molecules.csv"]])
    shoot("data")
    space.data.reading_button.click()
    dialog = QApplication.activeModalWidget()
    assert dialog
    shoot("import", dialog)
    dialog.close()
    window.go(Step.EXPERIMENT)
    shoot("experiment")
    space.session.run()
    shoot("results")
    space.results.tabs.setCurrentWidget(space.results.views["Bags"])
    shoot("bags")
    space.results.use_method()
    settle(window)
    space.predict.predict([examples["new_molecules.csv"]])
    shoot("predict")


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
