"""Instances keep their names, and the other columns that are no features."""

from mildm_core.io import read

TILES = """bag,tile,left,size,scanner,class
a,north,0,1.5,s1,no
b,east,512,2.5,s1,yes
a,south,256,3.5,s1,no
b,west,,4.5,s1,yes
b,north,70000,5.5,s1,yes
"""


def kept(data):
    return {column.name: column.values() for column in data.instance_columns}


def test_columns_that_vary_follow_their_instances(saved):
    data = read(saved(TILES), ignore=["tile", "left"])
    assert data.bags.instances.ravel().tolist() == [1.5, 3.5, 2.5, 4.5, 5.5]
    assert kept(data) == {
        "tile": ["north", "south", "east", "west", "north"],
        "left": [0, 256, 512, None, 70000],
    }
    assert data.instance_names == ("north", "south", "east", "west", "north")
    assert data.instance_columns[0].stored.nbytes == 5
    turned = data.subset([1, 0])
    assert turned.instance_names == ("east", "west", "north", "north", "south")
    assert kept(turned.subset([1]))["left"] == [0, 256]


def test_a_position_is_no_name(saved):
    data = read(saved("bag,left,x,class\na,0,1.5,0\na,256,2.5,0\nb,0,3.5,1\n"), ignore="left")
    assert (kept(data), data.instance_names) == ({"left": [0, 256, 0]}, None)


def test_a_row_that_is_left_out_takes_its_name_along(saved):
    text = "bag,conformer,x,class\na,1,1.5,0\na,2,,0\na,3,2.5,0\nb,1,3.5,1\nb,2,4.5,1\n"
    assert read(saved(text)).instance_names == ("1", "3", "1", "2")


def test_ids_that_are_cut_name_the_instances(saved):
    text = "id,x,class\na_1,1.5,0\na_2,2.5,0\nb_1,3.5,1\nb_2,4.5,1\n"
    data = read(saved(text), bag_column="id", bag_ids="stem")
    assert (data.ids, data.instance_names) == (("a", "b"), ("a_1", "a_2", "b_1", "b_2"))
    assert list(data.to_frame().columns) == ["bag", "id", "x", "class"]


def test_words_far_down_a_column_of_numbers_are_kept(saved):
    rows = [f"b{row // 4},{row}.25,{row % 7}.5,{row // 4 % 2}" for row in range(400)]
    text = "\n".join(["bag,x,depth,class", *rows, "b99,1.5,deep,1"])
    assert kept(read(saved(text), ignore="depth"))["depth"][-2:] == ["0.5", "deep"]
