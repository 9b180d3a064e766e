"""MediaWiki XML dumps: the prose of the articles."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from relatum.corpus.formats.base import Format, ReadOptions
from relatum.corpus.paragraphs import clean
from relatum.errors import error_at
from relatum.storage.text_files import open_bytes

# Most of an article's markup holds no prose. Cutting it out first spares the parser most of its work.
_NOT_PROSE = re.compile(
    r"<!--.*?-->|<ref\b[^<>]*/>|<(ref|math|gallery|timeline|syntaxhighlight|source|score|table)\b[^<>]*>.*?</\1\s*>",
    re.DOTALL | re.IGNORECASE,
)
_BRACES = re.compile(r"\{\{|\}\}|^[: ]*\{\||^ *\|\}(?!\})", re.MULTILINE)
_NOT_PARAGRAPH = re.compile(r"^(?:[=*#:;|!]|__).*$|'{2,}", re.MULTILINE)
_MEDIA = re.compile(r"\s*(?:(?i:file|image|category)|[a-z]{2,3}):")
# Most links are plain ones, and the parser would build several objects for each.
_PLAIN_LINK = re.compile(r"\[\[(?:[^][|{}<>\n:]++\|)?+(\w[^][|{}<>\n:]*+)\]\]")
_EMPTY_BRACKETS = re.compile(r" ?\([ ,;]*\)")


def read(path: Path, options: ReadOptions) -> Iterator[str]:
    with open_bytes(path) as file:
        try:
            events = ElementTree.iterparse(file, ("start", "end"))
            _, root = next(events)
            for event, page in events:
                if event == "end" and page.tag.rpartition("}")[2] == "page":
                    is_article = page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None
                    if is_article and (revisions := page.findall("{*}revision/{*}text")):
                        yield revisions[-1].text or ""
                    root.clear()
        except ElementTree.ParseError as error:
            raise error_at(path, error.position[0], f"broken XML ({error.msg.partition(':')[0]})") from error


def _without_templates_and_tables(markup: str) -> str:
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for brace in _BRACES.finditer(markup):
        if "{" in brace[0]:
            opened.append(brace.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, brace.end()))
    edges = [0, *(edge for span in spans for edge in span), len(markup)]
    return "".join(markup[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def prose(markup: str) -> list[str]:
    import mwparserfromhell
    from mwparserfromhell.nodes import Wikilink

    markup = _NOT_PARAGRAPH.sub("", _without_templates_and_tables(_NOT_PROSE.sub("", markup)))
    nodes = mwparserfromhell.parse("".join(_PLAIN_LINK.split(markup)), skip_style_tags=True).nodes
    kept = [node for node in nodes if not (isinstance(node, Wikilink) and _MEDIA.match(str(node.title)))]
    text = mwparserfromhell.wikicode.Wikicode(kept).strip_code()
    return _EMPTY_BRACKETS.sub("", text).split("\n\n")


def convert(pages: list[str]) -> list[str]:
    return clean(paragraph for page in pages for paragraph in prose(page))


FORMATS = {"mediawiki": Format(read, signature=r"(<\?xml[^>]*>\s*)?<mediawiki\b", convert=convert)}
