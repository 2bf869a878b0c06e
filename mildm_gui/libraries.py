"""Loading the slow libraries, on a worker, while the welcome screen is already there."""

from importlib import import_module

from mildm_core.progress import checkpoint

_MODULES = (
    "numpy",
    "mildm_core.io",
    "mildm_core.evaluation.experiment",
    "mildm_core.evaluation.verdicts",
    "mildm_core.model.training",
    "mildm_core.model.project",
    "mildm_core.reporting.figures",
    "matplotlib.backends.backend_agg",
    "mildm_gui.workspace",
)


def load() -> None:
    """All at once and on one thread, since two threads that import one package can trip."""
    for done, name in enumerate(_MODULES):
        checkpoint(done / len(_MODULES))
        import_module(name)
    import_module("mildm_core.catalog").methods()  # finds the plug-ins
    import_module("matplotlib").rcdefaults()  # the user's own settings may ask for LaTeX
