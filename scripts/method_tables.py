"""The tables of docs/methods.md, from the catalog: `python -m scripts.method_tables`."""

from mildm_core.catalog.methods import CLASSIFIERS, METHODS


def tables() -> list[str]:
    entries = (*METHODS, *CLASSIFIERS)
    users: dict[str, list[str]] = {}
    for entry in entries:
        for option in entry.options:
            line = f"| `{option.name}` | {option.help} {option.range_and_default()} |"
            users.setdefault(line, []).append(entry.name)
    return [
        "| Method | What it does | Takes a classifier |\n|---|---|---|\n"
        + "".join(f"| `{e.name}` | {e.summary} | {'yes' * e.uses_classifier} |\n" for e in METHODS),
        "| Classifier | What it does |\n|---|---|\n"
        + "".join(f"| `{entry.name}` | {entry.summary} |\n" for entry in CLASSIFIERS),
        "| Option | Meaning | Of |\n|---|---|---|\n"
        + "".join(f"{line} {', '.join(names)} |\n" for line, names in users.items()),
    ]


if __name__ == "__main__":
    print(*tables(), sep="\n")
