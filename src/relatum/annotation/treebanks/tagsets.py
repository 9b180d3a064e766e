"""Bringing other tools' annotations to the form that spaCy's English pipelines give."""

import re

_POS_OF_TAGS = {
    "NOUN": "NN NNS", "PROPN": "NNP NNPS", "VERB": "VB VBD VBG VBN VBP VBZ", "AUX": "MD",
    "ADJ": "JJ JJR JJS AFX", "ADV": "RB RBR RBS WRB", "ADP": "IN RP", "PART": "TO POS", "NUM": "CD",
    "DET": "DT PDT WDT", "PRON": "PRP PRP$ WP WP$ EX", "CCONJ": "CC", "INTJ": "UH", "SYM": "SYM $ #",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP", "X": "FW LS XX",
}  # fmt: skip
_POS = {tag: pos for pos, tags in _POS_OF_TAGS.items() for tag in tags.split()}
_PLAIN_TAG = {pos: tags.split()[0] for pos, tags in _POS_OF_TAGS.items()} | {"AUX": "VB", "SCONJ": "IN"}
_TREETAGGER = {"NP": "NNP", "NPS": "NNPS", "PP": "PRP", "PP$": "PRP$", "SENT": ".", "IN/that": "IN",
               "(": "-LRB-", ")": "-RRB-"}  # fmt: skip
_TREETAGGER_VERB = re.compile(r"^V[VH]")


def universal_pos(tag: str) -> str:
    return _POS.get(tag, "X")


def penn_tag(tag: str, pos: str, features: str, word: str, dep: str) -> str:
    """A Penn Treebank tag from a Penn or TreeTagger one, or else from the universal annotation."""
    if tag not in _POS:
        tag = _TREETAGGER.get(tag) or _TREETAGGER_VERB.sub("VB", tag)
    if tag in _POS:
        return tag
    if "VerbForm=Part" in features or "VerbForm=Ger" in features:
        return "VBN"
    if "Poss=Yes" in features:
        return "PRP$"
    if pos == "PART":
        return {"to": "TO", "not": "RB", "n't": "RB"}.get(word.lower(), "POS")
    return "EX" if dep == "expl" and word.lower() == "there" else _PLAIN_TAG.get(pos, "XX")
