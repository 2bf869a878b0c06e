"""Bringing the manifest of an older format up to date, one format at a time.

A migration works on the stored records and names no class of the code, so it never has to change.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

Manifest = dict[str, Any]
State = dict[str, Any]


def migrate(manifest: Manifest) -> None:
    for version, migration in _MIGRATIONS.items():
        if manifest["version"] <= version:
            migration(manifest)


def _states(manifest: Manifest, name: str) -> Iterator[State]:
    """The fields of each record of a class."""
    for record in manifest["records"]:
        if record.get("class") == f"mildm_core.{name}":
            yield record["fields"]["dict"]


def _state_at(manifest: Manifest, reference: dict[str, int]) -> State:
    return manifest["records"][reference["record"]]["fields"]["dict"]


def _from_1(manifest: Manifest) -> None:
    """Format 1 is of a release that never scaled, had a wider σ², and asked fewer questions."""
    for record in manifest["records"]:
        if record.get("class") in _ENTRY_NAMES:
            record["class"] = _ENTRY_NAMES[record["class"]]
        if "sigma2_" in (learned := record.get("learned", {}).get("dict", {})):
            learned["factors_"] = None
            if record["class"].startswith("mildm_core."):
                record["arguments"]["dict"]["scaling"] = "none"
        if record.get("class") in ("mildm_core.auto", "mildm_core.MInD") and learned:
            learned["kinds_"] = learned["largest_bag_"] = None
    for model in _states(manifest, "Model"):
        classes = model["classes"]["tuple"]
        reading = {name: model.pop(name) for name in ("bag_column", "label_column")}
        reading["positive"] = classes[1] if len(classes) == 2 else None
        reading["no_questions"] = True
        model["reading"] = {"class": "mildm_core.ReadOptions", "fields": {"dict": reading}}
    for result in _states(manifest, "Result"):
        _keep_distances(_state_at(manifest, result["settings"]))
        places: dict[tuple[str, str | None], int] = {}
        for row in (_state_at(manifest, each) for each in result["rows"]["tuple"]):
            row["place"] = places.setdefault((row["method"], row["classifier"]), len(places))
    readings = {}
    for trial in _states(manifest, "Trial"):
        trial["has_test_file"] = trial["scheme"].startswith("a test on")
        if trial["source"]:
            source = _state_at(manifest, trial["source"])
            before = str(_state_at(manifest, source["options"])), source["sha256"]
            readings[before] = _as_it_was_read(manifest, trial, source)
    for source in _states(manifest, "Source"):
        before = str(_state_at(manifest, source["options"])), source["sha256"]
        if before in readings:
            source["options"] = {
                "class": "mildm_core.ReadOptions",
                "fields": {"dict": readings[before]},
            }


_ENTRY_NAMES = {
    "mildm_core.Auto": "mildm_core.auto",
    "mildm_core.IB1": "mildm_core.ib1",
    "mildm_core.NaiveBayes": "mildm_core.nb",
    "mildm_core.C45": "mildm_core.j48",
    "mildm_core.LinearSVM": "mildm_core.svm",
}
"""Format 1 stored these under the names of their classes."""

_WITH_SIGMA = (
    *("aMILLDM", "pMILLDM", "aMILGDM", "pMILGDM"),
    *("MILES", "pMILIS", "aMILIS", "MILFM", "MILIR"),
)


def _keep_distances(settings: State) -> None:
    """So that a stored result's folds and models can be made again as they were."""
    options = settings["options"]["dict"]
    if settings["paper"] or not set(settings["methods"]["tuple"]) & set(_WITH_SIGMA):
        return
    given = {name.casefold() for name, value in options.items() if value is not None}
    if "sigma2" not in given:
        options["scaling"] = "none"
        if "width" not in given:
            options["width"] = 32.0


def _as_it_was_read(manifest: Manifest, trial: State, source: State) -> State:
    """The choices that give a trial's data again. Its notes say what was guessed then."""
    options = dict(_state_at(manifest, source["options"]))
    notes = "\n".join(_state_at(manifest, trial["description"])["notes"]["tuple"])

    def listed(pattern: str) -> list[str]:
        lists = (re.sub(r" and [\d,]+ more$", "", found) for found in re.findall(pattern, notes))
        return [name for names in lists for name in names.split(", ")]

    left_out = listed(r"Not used as a feature: (?:each of )?(.+?), because ")
    kept = listed(r"The same throughout each bag, and used as a feature: (.+)\.")
    options["ignore"] = {"tuple": options["ignore"]["tuple"] + left_out}
    options["keep"] = {"tuple": options["keep"]["tuple"] + kept}
    for role, word in ("bag_column", "bags"), ("label_column", "labels"):
        for name in re.findall(rf"The {word} are taken from (.+), judging by its values", notes):
            options[role] = name
    if len(classes := trial["classes"]["tuple"]) == 2 == len(_classes_of(manifest, trial)):
        options["positive"] = classes[1]
    if not source["path"].lower().endswith(".arff"):
        options["keep_positions"] = True
    if source["path"].lower().endswith(".xlsx"):
        options["labels"] = ""  # no other sheet was joined to the data
    options["instances"] = "rows"  # a column of SMILES was only a name
    return options | {"group_column": options["group_column"] or "", "no_questions": True}


def _classes_of(manifest: Manifest, trial: State) -> State:
    return _state_at(manifest, trial["description"])["classes"]["dict"]


_MIGRATIONS: dict[int, Callable[[Manifest], None]] = {1: _from_1}
"""By the format that each starts from."""
