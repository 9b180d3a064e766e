"""The singular of a term that comes without a sentence to tag."""

_IRREGULAR = """children:child people:person mice:mouse lice:louse geese:goose feet:foot teeth:tooth oxen:ox
    indices:index matrices:matrix vertices:vertex appendices:appendix criteria:criterion phenomena:phenomenon
    bacteria:bacterium mitochondria:mitochondrion fungi:fungus cacti:cactus nuclei:nucleus stimuli:stimulus
    loci:locus larvae:larva algae:alga antennae:antenna vertebrae:vertebra genera:genus corpora:corpus"""
IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR.split())
_IN_IE = ("movies", "cookies", "calories", "zombies", "prairies", "brownies", "rookies", "smoothies", "selfies")
ENDINGS = (("s", ""), ("ies", "y"), ("es", ""), ("ves", "f"), ("ves", "fe"), ("es", "is"), ("men", "man"))


def singular_candidates(term: str) -> list[str]:
    """What the term could be the plural of, the likeliest first. Its owner's words must decide."""
    before, space, word = term.rpartition(" ")
    if word in IRREGULAR:
        return [before + space + IRREGULAR[word]]
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return []
    return [term.removesuffix(plural) + singular for plural, singular in ENDINGS if word.endswith(plural)]


def singular_of(word: str, lemma: str) -> str:
    """The singular of a tagged plural. The lemmatiser leaves the "ie" on words that it does not know."""
    if word.endswith("ies") and len(word) > 5 and word not in _IN_IE:
        return word.removesuffix("ies") + "y"
    if word.endswith(("sses", "xes", "shes")) and word not in IRREGULAR and word != "axes":
        return word.removesuffix("es")
    if word.endswith(("oses", "yses", "theses", "iases")) and len(word) > 7 and not word.endswith(("poses", "closes")):
        return word.removesuffix("es") + "is"
    forms = singular_candidates(word)
    return lemma if lemma in forms else next(iter(forms), word)
