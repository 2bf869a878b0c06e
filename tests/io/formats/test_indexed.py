import pytest

from mildm_core.io import read
from tests.io.helpers import bags

LABELS = ["1", "-1", "-1", "1", "-1", "1"]


@pytest.mark.parametrize("comment", ["", " # from 3:4, or so", "#x"])
@pytest.mark.parametrize(
    "start", ["{row}:{bag}:{label}", "{bag}:{row}:{label}", "{bag}:{label}", "{label} qid:{bag}"]
)
def test_the_bag_and_the_label_before_the_pairs(saved, start, comment):
    starts = [start.format(row=r, bag=r // 4, label=LABELS[r // 4]) for r in range(24)]
    lines = [f"{text} 1:0.5 3:-2.5{comment}" for text in starts]
    lines[0] = starts[0] + comment
    expected = [(str(bag), label, [[0.5, 0, -2.5]] * 4) for bag, label in enumerate(LABELS)]
    expected[0][2][0] = [0, 0, 0]
    assert bags(read(saved("\n".join(lines), "a.svm"))) == expected


def test_ids_with_a_colon_or_a_hash_stay_whole(saved):
    ids = ["chr1:100", "chr1:200", "chr2:100", "chr2:300"]
    text = "".join(f"{name} 1:0.5 2:1.5\n" * 2 for name in ids)
    assert list(read(saved(text), bag_column="1", bag_ids="whole").ids) == ids
    text = "bag,class\nrun #1,yes,1:0.5,2:1.5\nrun #1,yes,1:2.5\nrun #2,no,2:3.5\n"
    assert list(read(saved(text)).ids) == ["run #1", "run #2"]
