"""Inflected forms that a small corpus may never show, from a spaCy pipeline's own tables."""

from pathlib import Path

PARTS_OF_SPEECH = ("noun", "verb")  # the later wins: in a pattern, "leaves" is mostly a verb
SHORTEST = {"noun": 2, "verb": 1}  # lemmas must be longer: "is" is no plural of "i"


def inflections(pipeline: Path | None) -> dict[str, str]:
    """Form to lemma, by running the lemmatizer's suffix rules backwards over its word lists."""
    if pipeline is None or not (pipeline / "lemmatizer" / "lookups").exists():
        return {}
    from spacy.lookups import Lookups

    tables = Lookups().from_disk(pipeline / "lemmatizer" / "lookups")
    index, rules, irregular = (tables.get_table(f"lemma_{name}", {}) for name in ("index", "rules", "exc"))
    forms: dict[str, str] = {}
    for pos in PARTS_OF_SPEECH:
        lemmas = [lemma for lemma in index.get(pos, ()) if lemma.isalpha() and len(lemma) > SHORTEST[pos]]
        for inflected, plain in reversed(rules.get(pos, [])):
            forms |= {lemma.removesuffix(plain) + inflected: lemma for lemma in lemmas if lemma.endswith(plain)}
        forms |= {form: lemmas[0] for form, lemmas in irregular.get(pos, {}).items()}
    # A form that is a word of its own stays, though not a noun that is also a gerund or a past tense ("led").
    verbs, nouns = set(index.get("verb", ())), set(index.get("noun", ())) - set(irregular.get("verb", ()))
    words = verbs | {noun for noun in nouns if not noun.endswith("ing")}
    return {form: lemma for form, lemma in forms.items() if form not in words}
