import pytest

from derive.errors import InputError
from numeric.data import iris, six_points
from numeric.tables import read_pasted


@pytest.mark.parametrize(
    "text",
    [
        "0, 1.5\n-2, 4",
        "0 1.5\r\n\r\n−2   4\n",
        "0, 1.5\n-2 4",
        "0 1,5\n-2 4",
        "X;Y\n0;1,5;\n;;\n-2;4;",
        "0\t1,5\n-2\t4",
        "\ufeff0,1.5,\n-2,4,",
        '"0","1,5"\n"-2","4"',
        "My data\ny\tname\tx\n1.5\ta\t0\n4\tb\t-2",
        ",x,y\n0,0,1.5\n1,-2,4",
        "\tx\ty\n\t0\t1.5\n\t-2\t4",
    ],
)
def test_points_are_read_as_people_type_or_paste_them(text):
    points = read_pasted(text, six_points())
    assert (points.x.tolist(), points.y.tolist()) == ([0, -2], [1.5, 4])


def test_a_header_names_the_columns():
    points = read_pasted("floor area\tprice\n950\t214,500.0\n1,200\t262,000", six_points())
    assert (points.features, points.target) == (("floor area",), "price")
    assert (points.x.tolist(), points.y.tolist()) == ([950, 1200], [214_500, 262_000])


def test_classes_are_any_labels_and_keep_their_numbers():
    like = iris().select("petal width").only("virginica", "setosa")
    points = read_pasted("petal width species\n1 setosa\n2, virginica", like)
    assert (points.classes, points.y.tolist()) == (like.classes, [1, 0])
    assert read_pasted("1 very big\n2, small\n3\tBig", like).classes == ("Big", "small", "very big")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("950\t214,500\n1,200\t262,000\n1,500\t330,000", "line 1 .*'214,500' could be 214500 or 214.5. Take out"),
        ("950 214,500\n820 190,000", "'214,500' could be"),
        ("50\t1.200\n43\t980", "'1.200' could be 1200 or 1.2.*write it as 1.2000"),
        ("1\t2.5\n2\t3,5", "line 2 .*one mark throughout"),
        ("0, 1\n2, nan", "line 2 of the points, column 2 .*missing"),
        ("#N/A\t#N/A\n1\t2", "line 1 .*missing"),
        ("$1\t$2\n3\t4", r"line 1 .*'\$1' is not a number"),
        ("1, 2, 3", r"line 1 of the points: a point needs 2 values \(x, y\), not 3"),
        ("a\tb\tc\n1\t2\t3", "line 1 .*needs 2 values"),
        ("50\t1200\n61\t1500\n75\t1710\n186\t4410", "line 4 .*sum of the others"),
        ("", "no points"),
        ("x, y", "no points"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read_pasted(text, six_points())
