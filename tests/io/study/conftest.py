import numpy as np
import pytest


class Study:
    """Twelve patients' cells, written to a folder in whatever way a test needs."""

    markers = ("CD3", "CD4", "CD8")

    def __init__(self, root, count=12):
        random = np.random.default_rng(3)
        self.root, self.folder = root, root / "study"
        self.folder.mkdir()
        self.ids = [f"P{number}" for number in range(1, count + 1)]
        self.labels = {name: ["healthy", "ill"][at % 2] for at, name in enumerate(self.ids)}
        self.cells = {
            name: random.normal(size=(random.integers(3, 7), 3)).round(3) for name in self.ids
        }

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def text(self, name, header=markers, separator=","):
        rows = [header] * bool(header) + [list(map(str, row)) for row in self.cells[name].tolist()]
        return "".join(separator.join(row) + "\n" for row in rows)

    def files(self, pattern="{id}.csv", **style):
        for name in self.ids:
            self.write(pattern.format(id=name, label=self.labels[name]), self.text(name, **style))
        return self.folder

    def arrays(self, pattern="{id}.npy"):
        for name in self.ids:
            np.save(self.write(pattern.format(id=name), b""), self.cells[name].astype(np.float32))
        return self.folder

    def sheet(self, name="labels.csv", key="{id}", **columns):
        """In reverse order, so that a join by position would be wrong."""
        lines = [",".join(["sample", "diagnosis", *columns])]
        for at, own in reversed(list(enumerate(self.ids))):
            others = [str(values[at]) for values in columns.values()]
            lines.append(",".join([key.format(id=own, n=at + 1), self.labels[own], *others]))
        return self.write(name, "\n".join(lines) + "\n")

    def table(self, name="../cells.csv", key="sample"):
        rows = [f"{own},{line}" for own in self.ids for line in self.text(own, ()).split()]
        return self.write(name, "\n".join([f"{key},{','.join(self.markers)}", *rows]) + "\n")

    def bags(self, without=()):
        kept = (name for name in self.ids if name not in without)
        return [(name, self.labels[name], self.cells[name].tolist()) for name in kept]


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)
