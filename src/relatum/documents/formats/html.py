"""HTML and Markdown: their prose, a block at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relatum.documents.document import Document, in_sequence
from relatum.documents.formats.base import Format, ReadOptions, check_size
from relatum.runtime.errors import RelatumError
from relatum.storage.text_files import read_lines

MAX_CHARACTERS, MAX_DEPTH = 50_000_000, 500
_NEVER = """head, script, style, noscript, template, svg, math, canvas, iframe, object, pre, textarea, select, button,
    nav, footer, aside, dialog, rt, del, [hidden], [aria-hidden=true]"""
_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar", "complementary", "dialog", "doc-noteref")
_AROUND_THE_TEXT = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|side|global|docs?)[-_]?)?"
    r"(?:nav(?:bar|igation|header|footer|box|links)?|menu|footer|sidebar|breadcrumbs?|toc|cookies?(?:[-_]\w+)?|skip-link|"
    r"headerlink|mw-editsection|reference|pagination|related|share|advert\w*|ads?)(?:$|\s)",
    re.IGNORECASE,
)
_INLINE = frozenset(
    """a abbr acronym b bdi bdo big cite code data dfn em font i img ins kbd label mark nobr q ruby s samp small span
    strong sub sup time tt u var wbr""".split()
)
_NESTING = re.compile(r"<(/?)(?:div|span|table|ul|ol|blockquote|section|b|i|font)\b", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\[\s*(?:\d+|[a-z]|citation needed)\s*\]")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[\w\"#]).*?\n(?:\1|\.\.\.)[ \t]*\n", re.DOTALL)
_NOT_MARKDOWN = re.compile(
    r"^(?:import .* from .*|:::.*|!!! .*|\{[%{].*[%}]\})$|\[\^[^]\s]+\]:?| *\{#[\w-]+\}$", re.MULTILINE
)


def _text(path: Path, options: ReadOptions) -> str:
    lines, size = [], 0
    for line in read_lines(path, options.encoding):
        lines.append(line)
        check_size(path, size := size + len(line), MAX_CHARACTERS)
    return "".join(lines)


def blocks(path: Path, markup: str) -> Iterator[str]:
    """Each heading, paragraph, list item and table cell."""
    from selectolax.lexbor import LexborHTMLParser

    depth = 0
    for closing in _NESTING.findall(markup):  # the parser takes time in the square of the depth
        if (depth := max(0, depth + (-1 if closing else 1))) > 20 * MAX_DEPTH:
            raise RelatumError(f"{path}: its elements are nested too deeply")
    page = LexborHTMLParser(markup)
    mains = page.css("main, [role=main]")
    root = mains[0] if len(mains) == 1 else page.body
    dropped = {node.mem_id for node in page.css(f"{_NEVER}, body > header")}
    pieces: list[str] = []
    waiting: list[tuple[Any, int]] = [(None, 0), *([(root, 0)] if root else [])]
    while waiting:
        node, depth = waiting.pop()
        if node is None:
            yield " ".join("".join(pieces).split())
            pieces = []
        elif node.tag == "-text":
            pieces.append(node.text_content or "")
        elif node.tag == "br":
            is_double = node.prev is not None and node.prev.tag == "br"
            waiting += [(None, 0)] * (is_double or not _runs_on(node))
            pieces.append(" ")
        elif node.is_element_node:
            if depth > MAX_DEPTH:
                raise RelatumError(f"{path}: its elements are nested over {MAX_DEPTH} deep")
            edge = [] if node.tag in _INLINE else [(None, 0)]
            is_prose = not depth or not (node.mem_id in dropped or _is_furniture(node))
            children = [(child, depth + 1) for child in node.iter(include_text=True)] if is_prose else []
            waiting += [*edge, *reversed(children), *edge]


def _runs_on(line_break: Any) -> bool:
    following = line_break.next.text().lstrip() if line_break.next else ""
    return following[:1].islower()


def _is_furniture(node: Any) -> bool:
    if node.tag == "sup" and _FOOTNOTE.fullmatch(node.text().strip()):
        return True
    if not (own := node.attributes):
        return False
    names = f"{own.get('class') or ''} {own.get('id') or '' if node.tag in ('div', 'ul', 'table') else ''}"
    is_hidden = "display:none" in (own.get("style") or "").replace(" ", "")
    return (
        own.get("role") in _ROLES
        or is_hidden
        or ((node.tag != "a" or "headerlink" in names) and bool(_AROUND_THE_TEXT.search(names)))
    )


def read_html(path: Path, options: ReadOptions) -> Iterator[Document]:
    yield Document(in_sequence(blocks(path, _text(path, options))))


def read_markdown(path: Path, options: ReadOptions) -> Iterator[Document]:
    from markdown_it import MarkdownIt

    text = _NOT_MARKDOWN.sub("", _FRONT_MATTER.sub("", _text(path, options)))
    markup = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    yield Document(in_sequence(blocks(path, re.sub(r"<li>\[[ xX]\] ", "<li>", markup))))


FORMATS = {
    "html": Format(
        read_html, (".html", ".htm", ".xhtml"), r"(?is)(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html)\b"
    ),
    "markdown": Format(read_markdown, (".md", ".markdown", ".mdx")),
}
