"""Readers claim files, and a source covers every file that was read."""

import shutil
from functools import partial

import xxhash

from mildm_core.io import read
from mildm_core.io.formats import delimited, registry
from mildm_core.model.project import Project, load_project
from tests.io.helpers import bags

NAMES = "no,yes.\nbag: discrete 10.\nx: continuous.\n"
DATA = "a,1.5,no\na,2.5,no\nb,3.5,yes\nb,4.5,yes\n"


def test_a_format_is_one_entry(monkeypatch, saved):
    def claim(file):
        if not file.head.startswith("TILDES"):
            return None
        blocks = (block.removeprefix("TILDES\n").replace("~", ",") for block in file.blocks())
        return partial(delimited.read_delimited, blocks, file.request)

    monkeypatch.setattr(registry, "READERS", (registry.Reader(claim), *registry.READERS))
    table = "bag,x,class\n" + DATA
    expected = [("a", "no", [[1.5], [2.5]]), ("b", "yes", [[3.5], [4.5]])]
    assert bags(read(saved("TILDES\n" + table.replace(",", "~")))) == expected
    assert bags(read(saved(table))) == expected


def test_a_project_notices_what_happened_to_a_names_file(tmp_path, saved):
    (tmp_path / "a").mkdir()
    names = saved(NAMES, "a/bags.names")
    source = read(saved(DATA, "a/bags.data")).source
    assert source.files[1] == (names, xxhash.xxh3_128(NAMES.encode()).hexdigest())
    Project((source,)).save(tmp_path / "a/p.mildmproj")

    def located(folder):
        project = load_project(tmp_path / folder / "p.mildmproj")
        return project.locate(project.sources[0])

    assert located("a") == ("same", source, "")
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert located("b").status == "moved"
    assert located("b").source == read(tmp_path / "b/bags.data").source
    saved(NAMES.replace("x:", "size:"), "b/bags.names")
    assert located("b").status == "changed"
    assert located("b").message.startswith("bags.names has changed")
    shutil.move(tmp_path / "b/bags.names", tmp_path)
    assert located("b").status == "missing"
    assert located("b").message.startswith("bags.names is no longer")
