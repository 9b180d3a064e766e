"""MediaWiki XML dumps: the prose of the articles."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from relatum.documents.document import Document, Paragraph, in_sequence
from relatum.documents.formats.base import Format, ReadOptions
from relatum.runtime.errors import error_at
from relatum.storage.text_files import open_bytes

# Most of an article's markup holds no prose. Cutting it out first spares the parser most of its work.
_NOT_PROSE = re.compile(
    r"<!--.*?-->|<ref\b[^<>]*/>|<(ref|gallery|timeline|syntaxhighlight|source|score|table)\b[^<>]*>.*?</\1\s*>",
    re.DOTALL | re.IGNORECASE,
)
_BRACES = re.compile(r"\{\{|\}\}|^[: ]*\{\||^ *\|\}(?!\})", re.MULTILINE)
_NOT_PARAGRAPH = re.compile(r"^(?:[=*#:;|!]|__).*$|'{2,}", re.MULTILINE)
_MEDIA = re.compile(r"\s*(?:(?i:file|image|category)|[a-z]{2,3}):")
# Most links are plain ones, and the parser would build several objects for each.
_PLAIN_LINK = re.compile(r"\[\[(?:[^][|{}<>\n:]++\|)?+(\w[^][|{}<>\n:]*+)\]\]")
_EMPTY_BRACKETS = re.compile(r" ?\([ ,;]*\)")
# A template or formula whose text is not known leaves a gap, and a sentence with a gap says something else.
GAP = "\ue000"
_FORMULA = re.compile(r"<(math|chem)\b[^<>]*>.*?</\1\s*>", re.DOTALL | re.IGNORECASE)
_NOTE = re.compile(r"cit|cn$|fact$|sfn|harv|efn|refn?$|rp?$|clarif|dubious|wh(en|o|om|ich|y)$|by whom|anchor|.*needed$")
_WRAPS_TEXT = re.compile(r"lang|transl|no(wrap|br)$|small(caps)?$|sic$|em$|var$|mvar$|code$|ill$|abbr$|nihongo$")
_GAP_APART = re.compile(
    rf"(?:^|(?<=[.!?])[\"”']? ?(?=[{GAP} ]*(?:$|[A-Z])))[{GAP} ]*{GAP}(?= *$| *(?-i:[A-Z]))| ?\([^()]*{GAP}[^()]*\)",
    re.M,
)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)\"”%]{2}[.!?])(?<!\b[MDS][rt]\.)\s+(?=[^a-z\d])")


def read(path: Path, options: ReadOptions) -> Iterator[Document]:
    pages = 0
    with open_bytes(path) as file:
        try:
            events = ElementTree.iterparse(file, ("start", "end"))
            _, root = next(events)
            for event, page in events:
                if event == "end" and page.tag.rpartition("}")[2] == "page":
                    is_article = page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None
                    if is_article and (revisions := page.findall("{*}revision/{*}text")):
                        pages += 1
                        yield Document([Paragraph(revisions[-1].text or "", 0)], page.findtext("{*}id", str(pages)))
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
    inside = [_template_text(markup[start:end]) for start, end in spans]
    return "".join(markup[a:b] + text for a, b, text in zip(edges[::2], edges[1::2], [*inside, ""], strict=True))


def _template_text(template: str) -> str:
    name, *arguments = (part.strip() for part in _PLAIN_LINK.sub(r"\1", template[2:-2]).split("|"))
    name, arguments = name.lower(), [argument for argument in arguments if "=" not in argument]
    if not template.startswith("{{") or "\n" in template or _NOTE.match(name):
        return ""
    if "{{" in template[2:] or not arguments:
        return GAP
    if name in ("convert", "cvt"):  # a number or a range, and its unit
        is_range = len(arguments) > 3 and arguments[1] in ("to", "-", "–", "and", "or", "by", "x")
        return " ".join(arguments[: 4 if is_range else 2])
    return arguments[-(name in ("lang", "transl"))] if _WRAPS_TEXT.match(name) else GAP


def _whole_sentences(paragraph: str) -> str:
    if GAP not in paragraph:
        return paragraph
    return " ".join(s for s in _SENTENCE_END.split(_GAP_APART.sub("", paragraph)) if GAP not in s)


def prose(markup: str) -> list[str]:
    import mwparserfromhell
    from mwparserfromhell.nodes import Wikilink

    markup = _NOT_PARAGRAPH.sub("", _without_templates_and_tables(_FORMULA.sub(GAP, _NOT_PROSE.sub("", markup))))
    nodes = mwparserfromhell.parse("".join(_PLAIN_LINK.split(markup)), skip_style_tags=True).nodes
    kept = [node for node in nodes if not (isinstance(node, Wikilink) and _MEDIA.match(str(node.title)))]
    text = mwparserfromhell.wikicode.Wikicode(kept).strip_code()
    return list(map(_whole_sentences, _EMPTY_BRACKETS.sub("", text).split("\n\n")))


def convert(markup: str) -> Iterator[Paragraph]:
    return in_sequence(prose(markup))


FORMATS = {"mediawiki": Format(read, signature=r"(<\?xml[^>]*>\s*)?<mediawiki\b", convert=convert)}
