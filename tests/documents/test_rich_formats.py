"""HTML, Markdown, Word and PDF, written by other libraries and read back."""

import docx
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

import relatum
from relatum.documents.formats import FORMATS
from relatum.documents.formats.base import ReadOptions


def prose(kind, path):
    return [p.text for document in FORMATS[kind].read(path, ReadOptions()) for p in document.paragraphs]


def test_html_gives_its_prose_alone(tmp_path):
    (tmp_path / "a.html").write_text(
        """<html><head><title>T</title><script>var a = "Code is a script";</script></head><body>
        <nav><a href="/">Home</a></nav><div class="breadcrumbs">Up</div><h1>Mills</h1>
        <p>A <b>mill</b>stone runs <code>grind()</code> &amp; stops.<sup>[1]</sup></p><pre>x = 1</pre>
        <ul><li>wheat<li>rye</ul><table><tr><td>one<td>two</table><footer>All rights</footer></body></html>"""
    )
    expected = ["Mills", "A millstone runs grind() & stops.", "wheat", "rye", "one", "two"]
    assert prose("html", tmp_path / "a.html") == expected


def test_markdown_loses_its_markup(tmp_path):
    (tmp_path / "a.md").write_text(
        "---\ntitle: Front\n---\n# Mills\nA *mill* runs [`grind`](http://example.org/x)\ndaily.\n\n"
        "```\ncode is not prose\n```\n\n- wheat\n- rye\n\n| a | b |\n|---|---|\n| one | two |\n"
    )
    expected = ["Mills", "A mill runs grind daily.", "wheat", "rye", "a", "b", "one", "two"]
    assert prose("markdown", tmp_path / "a.md") == expected


def test_word_gives_paragraphs_and_cells_without_running_heads(tmp_path):
    written = docx.Document()
    written.sections[0].header.paragraphs[0].text = "Confidential"
    written.add_heading("Mills")
    written.add_paragraph("A mill").add_run("stone turns.").bold = True
    for cell, text in zip(written.add_table(1, 2).rows[0].cells, ("one", "two"), strict=True):
        cell.text = text
    written.save(tmp_path / "a.docx")
    assert prose("docx", tmp_path / "a.docx") == ["Mills", "A millstone turns.", "one", "two"]


def write_pdf(path, pages, **options):
    """Each page is a list of columns of lines. They are drawn row by row, across the columns."""
    canvas = Canvas(str(path), **options)
    for number, columns in enumerate(pages, 1):
        canvas.setFont("Times-Roman", 10)
        if columns:
            canvas.drawString(72, 800, "A History of Mills")
            canvas.drawString(290, 40, str(number))
        for row, column, line in sorted((r, c, t) for c, lines in enumerate(columns) for r, t in enumerate(lines)):
            canvas.drawString(72 + 240 * column, 740 - 12 * row, line)
        canvas.showPage()
    canvas.save()
    return path


FIRST = [
    "Marlow built the first mill of the valley beside a",
    "narrow river that floods in spring, and he manu-",
    "factured flour there for the whole county until the",
    "new railway brought cheaper grain from the north",
]
SECOND = [
    "and ruined the trade that his family had carried",
    "on for a hundred years. Quill bought the ruins of",
    "the mill in 1902 and turned them into a museum",
    "of farming.",
]
WHOLE = " ".join(FIRST + SECOND).replace("manu- ", "manu")


@pytest.mark.parametrize("pages", [[[FIRST], [SECOND]], [[FIRST, SECOND], [["The end came soon."]]]])
def test_a_pdf_paragraph_is_joined_across_lines_columns_and_pages(tmp_path, pages):
    assert prose("pdf", write_pdf(tmp_path / "a.pdf", pages))[0] == WHOLE


def test_a_sentence_knows_its_page(tmp_path):
    facts = relatum.extract(write_pdf(tmp_path / "a.pdf", [[FIRST], [SECOND]]))
    assert {("Marlow", 1), ("Quill", 2)} <= {(fact.subject, fact.page) for fact in facts}


def test_an_unreadable_file_is_named_in_a_folder_and_an_error_alone(command, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    write_pdf(folder / "good.pdf", [[FIRST], [SECOND]])
    write_pdf(folder / "scan.pdf", [[], []])
    write_pdf(folder / "locked.pdf", [[FIRST]], encrypt=StandardEncryption("secret"))
    (folder / "cut.pdf").write_bytes((folder / "good.pdf").read_bytes()[:300])
    (folder / "cut.docx").write_bytes(b"PK\x03\x04")
    (folder / "deep.html").write_text("<div>" * 20_000)
    (folder / "german.html").write_text("<p>Die Mühle wurde im Jahr 1820 gebaut und später an einen Bauern verkauft.")
    causes = {"scan.pdf": "scan", "locked.pdf": "password", "cut.pdf": "broken", "cut.docx": "broken"}
    causes |= {"deep.html": "nested", "german.html": "not English"}
    outcome = command("extract", folder).ok()
    assert "good.pdf" in outcome.out
    for name, cause in causes.items():
        assert [line for line in outcome.err.splitlines() if name in line and cause in line]
        assert cause in command("extract", folder / name).cause()
