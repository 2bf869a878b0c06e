"""The tables of docs/methods.md, from the catalog: `python -m scripts.method_tables`."""

from mildm_core.catalog.methods import CLASSIFIERS, METHODS


def tables() -> list[str]:
    entries = (*METHODS, *CLASSIFIERS)
    users: dict[str, list[str]] = {}
    for entry in entries:
        for option in entry.options:
            line = f"| `{option.name}` | {option.help} {option.range_and_default()} |"
            users.setdefault(line, []).append(entry.name)
    methods = "| Method | What it does | Takes a classifier |\n|---|---|---|\n"
    for entry in METHODS:
        takes_classifier = "yes" if entry.uses_classifier else ""
        methods += f"| `{entry.name}` | {entry.summary} | {takes_classifier} |\n"
    classifiers = "| Classifier | What it does |\n|---|---|\n"
    for entry in CLASSIFIERS:
        classifiers += f"| `{entry.name}` | {entry.summary} |\n"
    options = "| Option | Meaning | Of |\n|---|---|---|\n"
    for line, names in users.items():
        options += f"{line} {', '.join(names)} |\n"
    return [methods, classifiers, options]


if __name__ == "__main__":
    print(*tables(), sep="\n")
