"""The tables of docs/methods.md, from the catalog: `python -m scripts.method_tables`."""

from mildm_core.catalog import Entry
from mildm_core.catalog.methods import CLASSIFIERS, METHODS


def _for_numbers(entry: Entry) -> str:
    return "yes" if "numbers" in entry.suits else ""


def tables() -> list[str]:
    entries = (*METHODS, *CLASSIFIERS)
    users: dict[str, list[str]] = {}
    for entry in entries:
        for option in entry.options:
            line = f"| `{option.name}` | {option.help} {option.range_and_default()} |"
            users.setdefault(line, []).append(entry.name)
    methods = "| Method | What it does | Takes a classifier | Learns numbers |\n|---|---|---|---|\n"
    for entry in METHODS:
        takes_classifier = "yes" if entry.uses_classifier else ""
        methods += (
            f"| `{entry.name}` | {entry.summary} | {takes_classifier} | {_for_numbers(entry)} |\n"
        )
    classifiers = "| Classifier | What it does | Learns numbers |\n|---|---|---|\n"
    for entry in CLASSIFIERS:
        classifiers += f"| `{entry.name}` | {entry.summary} | {_for_numbers(entry)} |\n"
    options = "| Option | Meaning | Of |\n|---|---|---|\n"
    for line, names in users.items():
        options += f"{line} {', '.join(names)} |\n"
    return [methods, classifiers, options]


if __name__ == "__main__":
    print(*tables(), sep="\n")
