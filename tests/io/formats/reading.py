"""Reading a file's columns, and damaging a file in many ways."""

import random

from mildm_core.data.source import ReadOptions
from mildm_core.io.formats.registry import read_file
from mildm_core.io.request import Request
from mildm_core.progress import collecting_notes
from mildm_core.support.errors import DataError


def table_and_notes(path, as_text=False, **choices):
    with collecting_notes() as notes:
        content = read_file(Request(path, ReadOptions(**choices), as_text=as_text))
    return content.instances, notes


def table_of(path, **choices):
    return table_and_notes(path, **choices)[0]


def columns_of(table):
    return {
        column.name: table.raw(column).texts() if column.is_coded else table.values(column).tolist()
        for column in table.columns
    }


def check_damage_is_worded(path, times=60):
    whole, chance, refused = path.read_bytes(), random.Random(0), 0
    for turn in range(times):
        damaged = bytearray(whole)
        if turn % 3:
            damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        else:
            del damaged[chance.randrange(len(whole)) :]
        path.write_bytes(damaged)
        try:
            table_of(path)
        except (DataError, EOFError) as error:
            refused += 1
            assert str(error).replace("\n", "").isprintable()
            assert "\\x" not in str(error) and "UTF-8" not in str(error)
    assert refused >= times / 4
