import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum import RelatumError
from relatum.storage.tables import parse_table, read_table
from relatum.storage.writing import write_rows

PAIRS = {"x": ("x",), "y": ("y",), "label": ("label", "relation")}
PHRASES = {"phrase": ("phrase", "text")}
ROWS = [("null", "nan", "hyper"), ("NA", "ice cream", "true"), ("x", "y", "mero")]


def read(text, roles=PAIRS, name="file.txt"):
    table = parse_table(Path(name), io.StringIO(text, newline=None).readlines(), roles)
    return list(zip(*map(table.column, roles), strict=True))


def lines(separator, before="", after=""):
    return "".join(before + separator.join(row) + after + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        *(lines(separator) for separator in ("\t", ",", ";", "|", ", ", " ; ")),
        "x\ty\tlabel\n" + lines("\t"),
        " X ; Y ; Relation \n" + lines(";"),
        "Child,Parent,Label\n" + lines(","),
        "My pairs, version 2\n\nx\ty\tlabel\n" + lines("\t"),
        "My pairs,,\n,,\nx,y,label\n" + lines(",") + ",,\n",
        "My pairs\n" + lines("\t"),
        "Pairs, March, final\n\nx,y,label\n" + lines(","),
        "".join(f'{{"a": "{x}", "b": "{y}", "c": "{label}"}}\n' for x, y, label in ROWS),
        "sep=;\n" + lines(";"),
        lines("\t").replace("\n", "\r\n\r\n"),
        lines("\t").replace("\n", "\r").rstrip(),
        lines(",", ",", ",,"),
        lines('","', '"', '"'),
        lines("\t", "7\t"),
        ",x,y,label\n" + lines(",", "0,"),
        "label,y,x\n" + "".join(",".join(row[::-1]) + "\n" for row in ROWS),
        "".join(f'{{"x": "{x}", "y": "{y}", "label": "{label}"}}\n' for x, y, label in ROWS),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    assert read(text) == ROWS


def test_a_label_named_like_a_header_costs_no_row():
    assert len(read("a\tb\trelation\nc\td\tnone\ne\tf\trelation\n")) == 3


def test_a_stray_quotation_mark_swallows_no_rows():
    assert read('"\ta\tp\nb\tc\tq\n"\td\tr\n') == [('"', "a", "p"), ("b", "c", "q"), ('"', "d", "r")]


def test_a_single_column_keeps_its_commas_and_its_look_alike_headers():
    assert read("is, in part, due to\nwas, they say, in\ntext\n", PHRASES) == [
        ("is, in part, due to",),
        ("was, they say, in",),
        ("text",),
    ]
    assert read("Export\n\nPhrase\nis in\n", PHRASES) == read("id,phrase\n1,is in\n", PHRASES) == [("is in",)]


@pytest.mark.parametrize(
    ("text", "roles", "cause"),
    [
        ("a\tb\tp\n\nc\td\ne\tf\tq\n", PAIRS, "line 3: the row has no label"),
        ("a,b,p\nc,d,e,q\ne,f,q\n", PAIRS, "line 2: found 4 columns"),
        ('a,b,p\n"c,d,q\ne,f,q\n', PAIRS, "line 2: a quotation mark"),
        ("x,y,label\n\n", PAIRS, "no rows"),
        ("a b p\nc d q\n", PAIRS, "line 1: .*3 columns"),
        ("Paris\tis in\tFrance\nRome\tlies in\tItaly\n", PHRASES, "cannot tell which column"),
    ],
)
def test_bad_input_gets_its_line_and_cause(text, roles, cause):
    with pytest.raises(RelatumError, match=cause):
        read(text, roles)


def test_a_bom_is_dropped_and_other_encodings_are_refused(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("x,y,label\na,b,c\ncafé,b,c\n", "utf-8-sig")
    assert read_table(path, PAIRS).column("x") == ["a", "café"]
    for encoding, line in (("cp1252", 3), ("utf-16", 1)):
        path.write_text("x,y,label\na,b,c\ncafé,b,c\n", encoding)
        with pytest.raises(RelatumError, match=f"line {line}: this is not UTF-8"):
            read_table(path, PAIRS)


cells = st.text('ab é=+@,;"-', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=5), st.sampled_from("\t,;"))
def test_what_is_written_reads_back_and_holds_no_formula(rows, separator):
    file = io.StringIO()
    write_rows(file, [dict(zip(PAIRS, row, strict=True)) for row in rows], separator)
    assert read(file.getvalue()) == rows
    written = csv.reader(io.StringIO(file.getvalue()), delimiter=separator)
    assert not any(cell[0] in "=+-@" for row in written for cell in row)
