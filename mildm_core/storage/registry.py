"""The names under which classes and their attributes are stored.

A stored name never changes. To move or rename a class, change its target here or in its catalog
entry. To rename an attribute, add it to `RENAMED`. Only a change of meaning needs a migration.
"""

import sys
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name

from mildm_core import catalog
from mildm_core.support.errors import DataError, SettingsError

PARTS = {
    # Projects
    "mildm_core.Project": "mildm_core.model.project:Project",
    "mildm_core.Settings": "mildm_core.evaluation.settings:Settings",
    "mildm_core.Source": "mildm_core.data.source:Source",
    "mildm_core.ReadOptions": "mildm_core.data.source:ReadOptions",
    "mildm_core.Description": "mildm_core.data.description:Description",
    "mildm_core.Result": "mildm_core.evaluation.results:Result",
    "mildm_core.Trial": "mildm_core.evaluation.results:DatasetTrial",
    "mildm_core.Row": "mildm_core.evaluation.results:MethodResult",
    "mildm_core.Sweep": "mildm_core.evaluation.results:Sweep",
    "mildm_core.Failure": "mildm_core.evaluation.results:Failure",
    # Models
    "mildm_core.Model": "mildm_core.model.trained:Model",
    "mildm_core.Feature": "mildm_core.data.features:Feature",
    "mildm_core.Norms": "mildm_core.data.norms.norms:Norms",
    "mildm_core.Preprocessor": "mildm_core.data.preprocessing:Preprocessor",
    "mildm_core.MappedClassifier": "mildm_core.learners.mapped:MappedClassifier",
    "mildm_core.Calibration": "mildm_core.learners.calibration:Calibration",
    # Regressors
    "mildm_core.MappedRegressor": "mildm_core.learners.mapped:MappedRegressor",
    "mildm_core.AutoRegressor": "mildm_core.learners.auto:AutoRegressor",
    "mildm_core.CensusRegressor": "mildm_core.learners.census:CensusRegressor",
    "mildm_core.NearestValue": "mildm_core.classifiers.regressors:NearestValue",
    "mildm_core.LinearSVR": "mildm_core.classifiers.regressors:LinearSVR",
    # The parts of auto
    "mildm_core.DistanceRidge": "mildm_core.learners.auto.ridge:DistanceRidge",
    "mildm_core.UnitScale": "mildm_core.learners.auto.scales:UnitScale",
    "mildm_core.Panel": "mildm_core.learners.auto.panel:Panel",
    "mildm_core.Kinds": "mildm_core.learners.auto.kinds.model:Kinds",
    "mildm_core.Background": "mildm_core.learners.auto.kinds.background:Background",
    "mildm_core.Levelling": "mildm_core.learners.auto.kinds.levelling:Levelling",
    "mildm_core.Prototypes": "mildm_core.learners.auto.kinds.prototypes:Prototypes",
    "mildm_core.KnownMarks": "mildm_core.learners.auto.indicators:KnownMarks",
    "mildm_core.Overlap": "mildm_core.learners.auto.indicators:Overlap",
    "mildm_core.Screen": "mildm_core.learners.auto.screen:Screen",
    "mildm_core.WindowWitness": "mildm_core.learners.auto.witness:WindowWitness",
    "mildm_core.LandmarkWitness": "mildm_core.learners.auto.witness:LandmarkWitness",
}
"""Each stored name's "module:Class". A method or classifier is stored under its entry's name."""

RENAMED: dict[str, dict[str, str]] = {}
"""By stored class, each stored attribute that the code now calls something else."""

_OURS = "mildm_core"


def _entries() -> tuple[catalog.Entry, ...]:
    return *catalog.methods(), *catalog.classifiers(None)


def _package(target: str) -> str:
    return target.partition(":")[0].partition(".")[0]


@cache
def _built_in() -> dict[str, str]:
    entries = [entry for entry in _entries() if _package(entry.target) == _OURS]
    return {f"{_OURS}.{entry.name}": entry.target for entry in entries}


def _targets() -> dict[str, str]:
    return PARTS | _built_in()


def stored_name(kind: type) -> str:
    """The name of a class in a file. A plug-in's classes are named by package and class."""
    for name, target in _targets().items():
        # Comparing the class's name first spares importing the other targets.
        if target.endswith(f":{kind.__name__}") and resolve_name(target) is kind:
            return name
    package = _package(kind.__module__)
    if package != _OURS and any(_package(entry.target) == package for entry in _entries()):
        return f"{package}.{kind.__name__}"
    raise DataError(
        f"A file cannot hold a {kind.__name__}. It holds numbers, text, arrays, and the "
        "estimators of MILDM and its installed plug-ins."
    )


def stored_class(name: str) -> type:
    """The class that a file names. No module is imported merely because a file names it."""
    if target := _targets().get(name):
        return resolve_name(target)
    package, _, class_name = name.partition(".")
    if package != _OURS and (kind := _plugin_class(package, class_name)):
        return kind
    raise DataError(f"It needs {name[:80]}, which is not installed. Install that plug-in.")


def _plugin_class(package: str, class_name: str) -> type | None:
    """An estimator in the modules that a plug-in's own entries load."""
    from mildm_core.estimator import Estimator

    entries = [entry for entry in _entries() if _package(entry.target) == package]
    if not entries:
        return None
    for entry in entries:
        with suppress(SettingsError):  # a broken entry that this file may not need
            entry.estimator_class()
    for module_name, module in list(sys.modules.items()):
        if _package(module_name) == package:
            kind = vars(module).get(class_name)
            if isinstance(kind, type) and issubclass(kind, Estimator):
                return kind
    return None


def to_stored(class_name: str, state: dict[str, object]) -> dict[str, object]:
    """An object's attributes under their stored names."""
    stored_names = {now: stored for stored, now in RENAMED.get(class_name, {}).items()}
    return {stored_names.get(name, name): value for name, value in state.items()}


def from_stored(class_name: str, state: dict[str, object]) -> dict[str, object]:
    """Stored attributes under the names that the code has for them."""
    names_now = RENAMED.get(class_name, {})
    return {names_now.get(name, name): value for name, value in state.items()}
