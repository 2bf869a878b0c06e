"""Entries for estimator objects, which a Python user may give in place of names."""

from dataclasses import replace
from typing import Any

from mildm_core.catalog import registry
from mildm_core.catalog.entries import Entry
from mildm_core.support.errors import SettingsError
from mildm_core.target import TargetKind

_LONGEST_NAME = 50


def name_of(estimator: Any) -> str:
    """Such as MILR, or MILR(ridge=5) if it has settings and they are short."""
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise SettingsError(f"Give a name or an estimator, such as MILR(), not {estimator!r}.")
    if getattr(estimator, "positive", None) is not None:
        raise SettingsError(
            "In an experiment the data set names the positive class. Leave it out of "
            f"{type(estimator).__name__}, and use dataset.with_positive."
        )
    written = " ".join(repr(estimator).split()).removesuffix("()")
    return written if len(written) <= _LONGEST_NAME else type(estimator).__name__


def _is_made_for(entry: Entry, target: TargetKind, kind: type) -> bool:
    # Comparing names first spares importing every entry's class.
    is_named = any(own.endswith(f":{kind.__name__}") for own in (entry.target, entry.regressor))
    return is_named and entry.estimator_class(target) is kind


def entry_of(name: str, estimator: Any, is_classifier: bool) -> Entry:
    """Its class's entry, with its own settings as the defaults, or else a plain one."""
    from sklearn.base import is_regressor

    from mildm_core.mappings.base import BagMapping

    kind, settings = type(estimator), estimator.get_params(deep=False)
    for entry in registry.classifiers(None) if is_classifier else registry.methods():
        targets = [own for own in entry.suits if _is_made_for(entry, own, kind)]
        if targets:
            options = tuple(replace(each, default=settings[each.name]) for each in entry.options)
            has_its_classifier = entry.kind == "wrapper" and settings["classifier"] is not None
            own_kind = "learner" if has_its_classifier else entry.kind
            return replace(entry, name=name, kind=own_kind, options=options, suits=tuple(targets))
    plain = Entry(
        name=name,
        summary=f"Given from Python as {' '.join(repr(estimator).split())}.",
        target=f"{kind.__module__}:{kind.__name__}",
        kind="mapping" if isinstance(estimator, BagMapping) else "learner",
        suits=("numbers",) if is_regressor(estimator) else ("classes",),
    )
    return replace(plain, kind="classifier") if is_classifier else plain
