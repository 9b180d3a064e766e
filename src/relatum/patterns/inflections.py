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
    # A form that is itself a word stays as it is, except for gerunds, which are listed as nouns.
    verbs = set(index.get("verb", ()))
    words = {lemma for pos in PARTS_OF_SPEECH for lemma in index.get(pos, ())}
    return {
        form: lemma
        for form, lemma in forms.items()
        if form not in words or (form.endswith("ing") and form not in verbs)
    }
