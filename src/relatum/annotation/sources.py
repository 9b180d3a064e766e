"""Keeping each sentence's place in its document through annotation."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from relatum.annotation.annotated import Annotated, source_table
from relatum.documents.document import Paragraph
from relatum.documents.paragraphs import bounded, letter_places, tidy
from relatum.records import Source


def annotate_paragraphs(
    annotator: Callable[[list[str]], Annotated], named: Iterable[tuple[str, Paragraph]]
) -> Annotated:
    """The annotator reads tidied text. Its sentences get their own characters back, white space aside."""
    kept = [(name, part, line) for name, whole in named for part in bounded(whole) if (line := tidy(part.text))]
    text = annotator([line for _, _, line in kept])
    sentences, sources, written = iter(text.text), [], []
    for name, paragraph, line in kept:
        original, end, letters = paragraph.text, 0, 0
        places = None if line == original or line == original.replace("\n", " ") else letter_places(original)
        while end < len(line):
            sentence = next(sentences)
            first = line.index(sentence, end)
            last = end = first + len(sentence)
            if places:
                first = places[min(letters, len(places) - 1)]
                letters += len(letter_places(sentence))
                sentence = original[first : places[letters] if letters < len(places) else None].rstrip()
                last, sentence = first + len(sentence), " ".join(sentence.split())
            page = paragraph.page_at(first) if paragraph.pages else None
            sources.append(Source(name, page, paragraph.start + first, paragraph.start + last))
            written.append(sentence)
    return replace(text, text=written, sources=source_table(sources))
