import csv
import io
import json
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum import RelatumError
from relatum.storage import text_files
from relatum.storage.tables import Column, Layout, parse_table
from relatum.storage.writing import write_rows
from relatum.training.labels import LABEL

PAIRS = {"x": Column(["x"]), "y": Column(["y"]), "label": LABEL}
PHRASES = {"phrase": Column(["phrase", "text"])}
ROWS = [("null", "nan", "hyper"), ("NA", "ice cream", "true"), ("x", "y", "mero")]


def read(text, roles=PAIRS, name="file.txt", **layout):
    table = parse_table(Path(name), text if isinstance(text, bytes) else text.encode(), roles, Layout(**layout))
    return [cells for _, cells in table.read(lambda row: tuple(table.filled(row, role) for role in roles))]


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


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("one\ttwo\tsix\tnull\tnan\thyper\n", {"columns": ["4", "5", "6"]}),
        ("kind,a note,this,that\nhyper,old,null,nan\n", {"columns": ["this", "That", "1"], "header": True}),
        ("Animal,Group,Link\nnull,nan,hyper\nnull,nan,hyper\n", {"header": True}),
        ("null,nan,hyper\nnull,,hyper\n", {"skip_bad_rows": True}),
    ],
)
def test_an_option_settles_what_is_refused_without_it(text, layout):
    with pytest.raises(RelatumError, match=f"--{next(iter(layout)).replace('_', '-').removesuffix('s')}"):
        read(text)
    assert read(text, **layout)[0] == ROWS[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@given(text=st.text("ab é€\r\n", max_size=40), ascii_first=st.integers(0, 40))
def test_lines_are_those_of_open_wherever_the_blocks_end(encoding, text, ascii_first):
    text = "a" * ascii_first + " a café, a résumé " + text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "BLOCK", 16)
        for newline in (None, ""):
            lines = text_files.decode_lines(Path("a"), io.BytesIO(text.encode(encoding)), newline=newline)
            assert list(lines) == io.StringIO(text, newline).readlines()


def delimited(separator, encoding="utf-8", **options):
    def write(rows):
        csv.writer(file := io.StringIO(), delimiter=separator, **options).writerows([list(PAIRS), *rows])
        return file.getvalue().encode(encoding)

    return write


def through_pandas(method, **options):
    def write(rows):
        getattr(pandas.DataFrame(rows, columns=list(PAIRS)), method)(file := io.BytesIO(), **options)
        return file.getvalue()

    return write


SPELLINGS = {
    **{f"{s!r} {e}": delimited(s, e) for s in "\t,;|" for e in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "all quoted": delimited(",", quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "an index": through_pandas("to_csv"),
    "workbook": through_pandas("to_excel", startrow=2, startcol=1, engine="openpyxl"),
    "parquet": through_pandas("to_parquet"),
    "json lines": through_pandas("to_json", orient="records", lines=True),
    **{f"json {o}": through_pandas("to_json", orient=o, indent=i) for o, i in (("records", 2), ("columns", 0))},
    "json arrays": lambda rows: json.dumps([list(PAIRS), *rows]).encode(),
    "markdown": lambda rows: "".join(f"| {' | '.join(r)} |\n" for r in [PAIRS, ["---"] * 3, *rows]).encode(),
}
words = st.from_regex(r"[a-zé]{2}[a-z,; ']{0,5}[a-zA-Z]", fullmatch=True)


@pytest.mark.parametrize("spelling", SPELLINGS)
@given(rows=st.lists(st.tuples(words, words, words), min_size=1, max_size=6))
def test_a_random_table_reads_back_in_every_spelling(spelling, rows):
    assert read(SPELLINGS[spelling](rows)) == rows


cells = st.text('ab é=+@,;"-', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=5), st.sampled_from("\t,;"))
def test_what_is_written_reads_back_and_holds_no_formula(rows, separator):
    file = io.StringIO()
    write_rows(file, [dict(zip(PAIRS, row, strict=True)) for row in rows], separator)
    assert read(file.getvalue()) == rows
    written = csv.reader(io.StringIO(file.getvalue()), delimiter=separator)
    assert not any(cell[0] in "=+-@" for row in written for cell in row)
