import gzip
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest

from derive.errors import InputError
from numeric.tables import FileFormat, read_file

CLEAN = "x,z,y\n0.5,1,1000.25\n1.5,-2,3\n2,4e-1,1\n"
EXPECTED = [[0.5, 1, 1000.25], [1.5, -2, 3], [2, 0.4, 1]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
MANY = 20_000  # rows enough for the reader of large files


@pytest.fixture
def read(tmp_path):
    def read(text, target="y", features=None, classes=False, name="data.csv", **form):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_file(path, target, features, classes, FileFormat(**form))

    return read


def table(dataset):
    return np.c_[dataset.samples.X, dataset.samples.y].tolist()


def exact(dataset):
    return [value * block[0].unit for block in dataset.samples.exact() for value in block[0].integers()]


HABITS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "padding": lambda text: text.replace(",", " , "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "some trailing separators": lambda text: text.replace("3\n", "3,\n"),
    "leading separators": lambda text: "".join("," + line for line in text.splitlines(keepends=True)),
    "empty rows": lambda text: "\n" + text.replace("3\n", "3\n\n,,\n") + "\n",
    "title": lambda text: 'Results for y, 2024\n\n"Two\nlines"\nTarget,y\n' + text,
    "capitals": str.upper,
    "quotes": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
    "thousands": lambda text: text.replace("1000.25", '"1,000.25"'),
    "minus sign": lambda text: text.replace("-2", "−2"),
}


@pytest.mark.parametrize("copies", [1, MANY // 3])
@pytest.mark.parametrize("habit", HABITS)
def test_files_as_people_save_them_read_alike(read, habit, copies):
    header, rows = CLEAN.split("\n", 1)
    assert table(read(HABITS[habit](f"{header}\n{rows * copies}"))) == EXPECTED * copies


@pytest.mark.parametrize("before", [0, MANY])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,,3", r"column 2 \('z'\): the value is missing"),
        ("1,2", r"column 3 \('y'\): the value is missing"),
        (",2,3", r"column 1 \('x'\): the value is missing"),
        ("1,NaN,3", "column 2 .*missing"),
        ("1,inf,3", "column 2 .*'inf' is not a number"),
        ("1,2,3 kg", "column 3 .*'3 kg' is not a number"),
        ("1,0x10,3", "column 2 .*not a number"),
        ("1,1.5e999,3", "column 2 .*outside the range"),
        ('1,"2,5",3', "column 2 .*decimal mark"),
        ("1,2,3,4", "column 4: '4' stands beyond the header"),
        ("x,z,y", "column 1 .*not a number"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line_and_column(read, row, message, before):
    with pytest.raises(InputError, match=f"line {before + 7}, {message}"):
        read("Title\n" + CLEAN + "1,2.5,3\n" * before + f"\n{row}\n1,2,3\n")


@pytest.mark.parametrize("before", [1, MANY])
def test_a_stray_quote_in_an_unused_column_swallows_no_rows(read, before):
    with pytest.raises(InputError, match=f"line {before + 2}: .*quote"):
        read("x,y,note\n" + "1,2,abc\n" * before + '1,2,"oops\n3,4,a\n5,6,"b"\n', features=["x"])


def test_unused_columns_may_hold_anything(read):
    assert table(read('note,x,y\n"a,\nb",1,2\n,3,4\n', features=["X"])) == [[1, 2], [3, 4]]


HOUSES = ["a,50,1200", "b,61,1500", "c,75,1710", "d,43,980"]


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ([*HOUSES, "Grand Total,229,5390"], 6),
        ([*HOUSES, ",229,5390"], 6),
        ([*HOUSES, "Итого,229,5390"], 6),
        ([*HOUSES, ",57.25,1347.5"], 6),
        ([*HOUSES, ",57.3,5390"], 6),
        ([*HOUSES, "Median,55.5,1350"], 6),
        ([*HOUSES, "Mean,57.25,1347.5", "SD,14,322"], 6),
        (["All,229,5390", *HOUSES], 2),
        ([*HOUSES[:2], "Subtotal,111,2700", *HOUSES[2:] * 3], 4),
        ([*HOUSES * 5000, "All,1145000,26950000"], 20_002),
        ([*HOUSES * 5000, ",57.25,1347.5"], 20_002),
    ],
)
def test_a_row_of_totals_is_refused_with_or_without_a_label(read, rows, line):
    with pytest.raises(InputError, match=f"line {line}: .* sum.* Delete it"):
        read("\n".join(["name,x,y", *rows]), features=["x"])


@pytest.mark.parametrize(
    "rows",
    [
        ["a,1,2", "b,2,4", "c,3,6", "d,6,12"],
        ["a,1,2", "b,2,3", "c,3,5"],
        ["a,0,0", "b,1,1", "c,2,3", "d,3,4"],
        ["a,-2,-3", "b,-1,-1", "c,1,2", "d,2,2", "e,0,0"],
        [f"a,{2**k},{3 * 2**k + 1}" for k in range(20)],
        [*HOUSES, "e,100,5390"],
        [*HOUSES, ",100,1347.5"],
        [*HOUSES, "Total Recall,100,2000"],
    ],
)
def test_a_coincidence_is_no_total(read, rows):
    assert len(table(read("\n".join(["name,x,y", *rows]), features=["x"]))) == len(rows)


@pytest.mark.parametrize("before", [0, MANY])
@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        (";", ["1.200", "1.500", "980"]),
        (";", ["1.234", "1.567"]),
        ("\t", ["1.234", "1.567"]),
        (",", ["1.200", "98"]),
        (" ", ["1.234", "980"]),
        (";", ["1,200", "980"]),
    ],
)
def test_a_mark_that_may_group_thousands_is_refused_until_it_is_named(read, separator, cells, before):
    cells = [cells[-1]] * before + cells
    text = "".join(f"{x}{separator}{y}\n" for x, y in [("x", "y"), *enumerate(cells)])
    with pytest.raises(InputError, match=r"column 2 .* could be 1\d\d\d or 1\.\d.*--decimal"):
        read(text)
    assert table(read(text, decimal="," if "." in text else "."))[before][1] in (1200, 1234)


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("x,y\n1,1.234\n2,1.500\n", [1.234, 1.5]),
        ("x,y\n1,1.125\n2,7\n", [1.125, 7]),
        ("x;y\n0.5;1.234\n2;1.500\n", [1.234, 1.5]),
        ("x;y\n1;1,234\n2;1,500\n", [1.234, 1.5]),
        ("x;y\n1;1.200\n2;980\n4;0.125\n", [1.2, 980, 0.125]),
        ("x;y\n1;1.200\n2;1.200.000\n", [1200, 1_200_000]),
    ],
)
def test_three_decimals_are_read_where_the_file_settles_them(read, text, y):
    assert read(text).samples.y.tolist() == y


@pytest.mark.parametrize("copies", [1, MANY])
def test_a_compressed_file_is_read(read, copies):
    rows = np.random.default_rng(0).random((3 * copies, 2)).tolist()
    packed = gzip.compress("".join(f"{x},{y}\n" for x, y in [("x", "y"), *rows]).encode(), 1)
    assert table(read(packed, name="data.csv.gz")) == rows
    with pytest.raises(InputError, match=r"cannot read .*data\.csv\.gz"):
        read(packed[:-20], name="data.csv.gz")


def test_parquet_is_read_without_its_index(read):
    frame = pd.DataFrame(EXPECTED, columns=["x", "z", "Y"], index=[7, 3, 9])
    assert table(read(frame.to_parquet(), name="data.parquet")) == EXPECTED
    frame["Y"] = pd.Categorical(["a", None, "b"])
    with pytest.raises(InputError, match=r"data\.parquet: row 1 .*the class is missing"):
        read(frame.to_parquet(), name="data.parquet", classes=True)
    with pytest.raises(InputError, match="as Parquet"):
        read(CLEAN, name="data.parquet")


def test_an_unnamed_index_is_no_feature_and_a_note_says_so(read):
    dataset = read(",x,y\n0,1,2\n1,3,4\n")
    assert (dataset.features, dataset.notes) == (("x",), ("Column 1 has no name, so it is not a feature.",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("1,2\n3,4\n", "no header"),
        ("A title\nsize;price\n1,5;2\n", "no column 'y'. The columns are 'size', 'price'"),
        ("x,x,y\n1,2,3\n", "columns 1 and 2 are both called 'x'"),
        ("x,y\n1,5,2,5\n", "beyond the header"),
        ("x\ty\n1,234\t5\n", "--decimal"),
        ("x;y\n1.234;5,5\n", "--decimal"),
        ("x,y\na,1\nb,2\n", "--features"),
        ("x,y\n1,a\n2,b\n", "--model logistic"),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_options_settle_what_a_file_leaves_open(read):
    assert table(read("x\ty\n1,234\t5\n", decimal=",")) == [[1.234, 5]]
    assert table(read("x\ty\n1,234\t5\n", decimal=".")) == [[1234, 5]]
    assert table(read(CLEAN.encode("utf-16"), encoding="utf-16")) == EXPECTED
    assert table(read(EUROPEAN.replace("z", "Größe").encode("cp1252"))) == EXPECTED


@pytest.mark.parametrize("seed", range(60))
def test_every_digit_of_the_text_is_kept(read, seed):
    rng = random.Random(seed)
    digits, centre, reach = rng.choice([3, 12, 17, 19, 25, 45]), rng.randint(-40, 20), rng.choice([0, 3, 30])
    numbers = [f"{rng.randint(-(10**digits), 10**digits)}e{centre + rng.randint(-reach, reach)}" for _ in range(8)]
    numbers = [f"{Decimal(number):f}" if seed % 2 else number for number in numbers] + ["0", "+1."][: seed % 3]
    assert exact(read("x,y\n" + "".join(f"{number},1\n" for number in numbers))) == list(map(Fraction, numbers))


@pytest.mark.parametrize(
    ("labels", "classes"), [("yes no Yes", ("no", "yes")), ("y n y", ("n", "y")), ("10 9 10.0", ("9", "10"))]
)
def test_two_labels_are_coded_in_sorted_order(read, labels, classes):
    dataset = read("x,y\n" + "".join(f"1,{label}\n" for label in labels.split()), classes=True)
    assert (dataset.classes, dataset.samples.y.tolist()) == (classes, [1, 0, 1])


@pytest.mark.parametrize(("last", "message"), [("c", "has 3: 'a', 'b', 'c'"), ("NA", "missing"), ("", "missing")])
def test_a_third_or_missing_class_is_refused_with_its_line(read, last, message):
    with pytest.raises(InputError, match=f"line 6, column 2 .*{message}"):
        read(f"x,y\n1,a\n2,b\n3,a\n4,b\n5,{last}\n", classes=True)


def test_a_workbook_is_read_from_the_sheet_that_has_the_target(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "data.xlsx"
    book.active.append(["About"])
    sheet = book.create_sheet("Data")
    for row in [[], ["A title"], [None, "x", "z", "Y"], *([None, *row] for row in EXPECTED)]:
        sheet.append(row)
    book.save(path)
    assert table(read_file(path, "y", None, False, FileFormat())) == EXPECTED

    book.copy_worksheet(sheet)["C5"] = None
    book.save(path)
    with pytest.raises(InputError, match="--sheet"):
        read_file(path, "y", None, False, FileFormat())
    with pytest.raises(InputError, match=r"sheet 'Data Copy', line 5, column 3 \('z'\): the value is missing"):
        read_file(path, "y", None, False, FileFormat(sheet="data copy"))


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!"])
def test_a_workbook_s_row_of_errors_is_refused_and_its_numbers_are_never_in_doubt(tmp_path, error):
    book, path = openpyxl.Workbook(), tmp_path / "data.xlsx"
    for row in [["x", "y"], [1, 1.234], [2, 980]]:
        book.active.append(row)
    book.save(path)
    assert table(read_file(path, "y", None, False, FileFormat())) == [[1, 1.234], [2, 980]]
    book.active.append([error, error])
    book.save(path)
    with pytest.raises(InputError, match=f"line 4, column 1 .*missing.*{error}"):
        read_file(path, "y", None, False, FileFormat())


def test_a_broken_workbook_is_refused(tmp_path):
    (tmp_path / "data.xlsx").write_text(CLEAN)
    with pytest.raises(InputError, match="as a workbook"):
        read_file(tmp_path / "data.xlsx", "y", None, False, FileFormat())
