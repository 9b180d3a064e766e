"""Sentences with two marked entities."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

from relatum.documents.paragraphs import MAX_PARAGRAPH, tidy
from relatum.records import Evidence
from relatum.runtime.errors import RelatumError

MARK = re.compile(r"<\s*(/?)\s*e([12])\s*>", re.IGNORECASE)


@dataclass(frozen=True)
class Marked:
    """The text before, in, between, in and after the entities. `is_reversed` when e2 comes first."""

    parts: tuple[str, str, str, str, str]
    is_reversed: bool = False
    # Of a pair found in parsed text: the words on its path, with {0} and {1} for the entities.
    phrase: str | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, sentence: str) -> Self:
        marks = [f"<{slash}e{number}>" for slash, number in MARK.findall(sentence)]
        for mark in ("<e1>", "</e1>", "<e2>", "</e2>"):
            if marks.count(mark) != 1:
                raise RelatumError(f"the mark {mark} is {'repeated' if mark in marks else 'missing'}")
        for name in ("e1", "e2"):
            if marks.index(f"</{name}>") < marks.index(f"<{name}>"):
                raise RelatumError(f"the mark </{name}> comes before <{name}>")
        if marks[1] != marks[0].replace("<", "</"):
            raise RelatumError("the marks are nested or overlap; close one entity before the other opens")
        return cls(tuple(MARK.split(sentence)[::3]), marks[0] == "<e2>")  # type: ignore[arg-type]

    @classmethod
    def at(cls, text: str, e1: tuple[int, int], e2: tuple[int, int], *, phrase: str | None = None) -> Self:
        """From the entities' character offsets."""
        (a, b), (c, d) = sorted([e1, e2])
        if not 0 <= a <= b <= len(text) or not c <= d <= len(text):
            raise RelatumError("an entity lies outside the sentence")
        if c < b:
            raise RelatumError("the entities are nested or overlap")
        return cls((text[:a], text[a:b], text[b:c], text[c:d], text[d:]), e2 < e1, phrase)

    def __post_init__(self) -> None:
        if sum(map(len, self.parts)) > MAX_PARAGRAPH:
            raise RelatumError(f"the sentence is longer than {MAX_PARAGRAPH:,} characters")
        for name, entity in zip(("e1", "e2"), self.entities, strict=True):
            if not tidy(entity):
                raise RelatumError(f"the mark <{name}> is empty")

    @property
    def entities(self) -> tuple[str, str]:
        """The text of e1 and of e2."""
        first, second = self.parts[1].strip(), self.parts[3].strip()
        return (second, first) if self.is_reversed else (first, second)

    @property
    def exchanged(self) -> Self:
        return replace(self, is_reversed=not self.is_reversed)

    def evidence(self) -> Evidence:
        """Without a phrase, the words between the entities stand in for it."""
        first, second = "YX" if self.is_reversed else "XY"
        gloss = self.phrase.format(first, second) if self.phrase else f"{first} {self.parts[2]} {second}"
        return Evidence("", " ".join(gloss.split()), str(self))

    def __str__(self) -> str:
        before, first, between, second, after = self.parts
        a, b = ("e2", "e1") if self.is_reversed else ("e1", "e2")
        return f"{before}<{a}>{first}</{a}>{between}<{b}>{second}</{b}>{after}"
