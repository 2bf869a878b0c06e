"""Multi-instance learning with discriminative bag mapping.

Names are imported on first use, so that starting the program does not wait for scikit-learn.
"""

__version__ = "2.0.0"


def _loader() -> tuple:
    import lazy_loader  # even this takes long enough for Ctrl+C to land in it

    return lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    find, _, names = _loader()
    globals()[name] = found = names if name == "__all__" else find(name)
    return found


def __dir__() -> list[str]:
    return _loader()[1]()
