import gzip
import hashlib
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mildm_core.io import limits, read
from mildm_core.io.tables.plain_numbers import number_rows
from mildm_core.numerics import is_sparse
from mildm_core.support.errors import Cancelled, DataError
from scripts import fuzz_arff
from tests.io.helpers import bags, instances, names

HEADER = """@relation r
@attribute id {a,b}
@attribute bag relational
@attribute x numeric
@attribute y numeric
@end bag
@attribute class {0,1}
@data
"""


@pytest.mark.parametrize(
    "bag",
    [
        r"1,0\n0,-2.5",
        r"+1.,0\n.0,-25e-1",
        r"1f 0\n\n0\t-2.5,\n",
        r"{0 1}\n{1 -2.5}",
        r"{ 0 1 }\n{1  -2.5}",
        r"1,0\r\n{1 -2.5} % remark",
        r"\'1\',0\0120,-2.5",
    ],
)
def test_every_route_gives_the_same_numbers(saved, bag):
    data = read(saved(f"{HEADER}a,'{bag}',1", "a.arff"))
    assert bags(data) == [("a", "1", [[1, 0], [0, -2.5]])]
    assert is_sparse(data.bags.instances) == ("{" in bag)


@given(
    st.lists(
        st.from_regex(r"-?[1-9][0-9]{0,17}(\.[0-9]{1,25})?(e-?[12]?[0-9])?", fullmatch=True),
        min_size=1,
        max_size=5,
    )
)
def test_the_quick_parser_rounds_as_python_does(texts):
    texts = [*texts, str(2**64 - 1), str(2**53 + 1), "5e-324"]
    assert number_rows([",".join(texts)], len(texts))[0].tolist() == list(map(float, texts))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (r"b,'1,2\n3,oops',0", "Line 10, bag b, instance 2: 'oops' is not a number, which y"),
        (r"b,'1,2,3\n4',0", "Line 10, bag b, instance 1: there are 3 values"),
        (r"b,'1,2\n3,4", "Line 10, bag b: a quote is still open"),
        (r"b,'1,2'", "Line 10, bag b: there are 2 values where the header declares 3"),
        (r"b,'1,2',2", "Line 10, bag b: '2' is not among the values declared for class"),
        (r"b,'1,Infinity',0", "Line 10, bag b, instance 1: y is inf"),
        (r"b,'1,1e200',0", "Line 10, bag b, instance 1: y is 1e"),
        (r"b,'1,true',0", "'true' is not a number"),
        (r"b,'[1],2',0", "is not a number"),
        (r"b,'1,1_000',0", "'1_000' is not a number"),
        (r"b,'1,\'?\'',0", "'[?]' is not a number"),
        (r"b,'{2 1}',0", "sparse index '2' is not from 0 to 1"),
        (r"b,'{0 1,0 2}',0", "must rise"),
        (r"b,'{0}',0", "pairs of index and value"),
    ],
)
def test_a_fault_is_named_with_its_line_and_bag(saved, row, message):
    with pytest.raises(DataError, match=message):
        read(saved(f"{HEADER}a,'1,2',1\n{row}", "a.arff"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (HEADER, "no rows"),
        (HEADER[:32], "ends before its @data"),
        (HEADER.replace(" y ", " x "), "Line 5.*declared twice"),
        (HEADER.replace("y numeric", "y float"), "Line 5.*unknown type"),
        (gzip.compress(HEADER.encode(), mtime=0)[:-12], "cut short"),
        (bytes(range(256)) + bytes(100), "not a text file|not text"),
    ],
)
def test_a_broken_file_is_explained(saved, content, message):
    with pytest.raises(DataError, match=f"a.arff.*({message})"):
        read(saved(content, "a.arff"))


@pytest.mark.filterwarnings("error")
def test_a_column_of_infinities_is_refused_without_a_warning(saved):
    with pytest.raises(DataError, match="x is inf"):
        read(saved(HEADER + "a,'1e999,2',1", "a.arff"))


def test_source_name_and_positive(saved):
    path = saved(
        gzip.compress(f"{HEADER}a,'1,2',1\nb,'3,4',0".encode(), mtime=0), "My data.arff.gz"
    )
    data = read(path, positive="0")
    assert (data.name, data.positive, data.source.options.positive) == ("My data", "0", "0")
    assert (data.bag_column, data.label_column, data.source.path) == ("id", "class", str(path))
    assert data.source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    with pytest.raises(DataError, match="no such file"):
        read(path.with_name("absent.arff"))


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("blue", "red")])
def test_a_declared_feature_that_gives_the_label_is_asked_about(saved, no, yes):
    rows = "".join(f"a,'{n}.5,{no}\\n7,{(no, yes)[n % 2]}',{n % 2}\n" for n in range(12))
    header = HEADER.replace("y numeric", f"y {{{no},{yes}}}")
    with pytest.raises(DataError, match="y alone gives the label"):
        read(saved(header + rows, "a.arff"))
    assert names(read(saved(header + rows, "a.arff"), keep="y")) == ["x", "y"]


def test_a_flat_sparse_file_stays_sparse(saved):
    words = "".join(f"@attribute w{n} {{0,1}}\n" for n in range(10))
    header = f"@relation r\n@attribute doc string\n{words}@attribute class {{no,yes}}\n@data\n"
    data = read(saved(header + "{0 a,3 1,11 yes}\n{0 b,10 1}\n{0 a,11 yes}", "a.arff"))
    assert is_sparse(data.bags.instances)
    assert (data.ids, data.labels) == (("a", "b"), ("yes", "no"))
    assert [["".join(row) for row in bag] for bag in instances(data)] == [
        ["0010000000", "0000000000"],
        ["0000000001"],
    ]


def test_progress_rises_and_cancel_stops(saved, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK", 256)
    path = saved(HEADER + f"a,'1,2\\n3,4',1{' ' * 500}\n" * 500, "a.arff")
    shares = []
    assert len(read(path, progress=lambda share, _: shares.append(share)).bags) == 500
    assert shares[-1] == pytest.approx(1)
    assert np.diff(shares).max() < 0.1

    def cancel(share, _):
        if share > 0.4:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(path, progress=cancel)


def test_damaged_files_give_only_our_errors(saved):
    random = Random(1)
    files = (fuzz_arff.damaged(random, fuzz_arff.SAMPLES) for _ in range(500))
    assert {fuzz_arff.outcome(saved(data, "a.arff")) for data in files} == {"read", "refused"}


def test_plain_files_load_no_heavy_library(saved):
    code = (
        "import sys; from mildm_core.io import read; read(sys.argv[1]); "
        "print(sorted({'scipy', 'sklearn', 'xlsxwriter', 'python_calamine'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", code, saved(f"{HEADER}a,'1,2',1", "a.arff")]
    assert subprocess.check_output(command, text=True).strip() == "[]"
