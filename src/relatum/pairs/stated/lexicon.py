"""Nouns that look like classes in "X is a …" and are none, and others that need care."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# "a kind of Y" names the class Y.
KINDS = _words(
    """kind type sort form variety class subclass subtype species subspecies breed genre style brand category
    example instance variant"""
)
# "a number of Ys" names Ys.
AMOUNTS = KINDS | _words("number lot range host couple handful series set group list pair array plenty wealth spectrum")
PARTS = _words("part component constituent subunit portion section segment ingredient subdivision")
# These say how X stands to something else, or what someone thinks of it, and not what it is.
RELATIONAL = _words(
    """result consequence outcome effect cause reason source sign symptom indication indicator marker hallmark
    evidence proof factor risk threat danger hazard obstacle barrier hindrance challenge problem issue
    concern priority matter question answer solution response reaction product byproduct by-product function
    feature characteristic property aspect attribute member part portion piece half fraction percentage
    proportion majority minority rest remainder subset superset combination mixture mix copy version
    variation extension alternative substitute replacement equivalent synonym alias abbreviation acronym
    shorthand name term word title nickname reference link candidate target goal aim purpose prerequisite
    requirement precondition basis predictor determinant contributor manifestation complication finding
    observation reflection step advantage disadvantage benefit drawback limitation exception success failure
    mistake waste help aid must necessity possibility choice idea surprise shame pity coincidence attempt
    effort opportunity chance improvement change departure addition successor predecessor descendant
    ancestor relative son daughter child father mother brother sister wife husband cousin parent grandchild
    half-brother half-sister decision move grandson nephew uncle friend enemy fan supporter opponent victim
    native resident graduate winner recipient owner founder lot bit couple number amount range series set
    group collection list pair total sum average subject topic focus home default case example instance kind
    type sort form variety class category counterpart family homolog homologue analog analogue sequel remake
    cover tribute reminder testament excuse invitation no-op way means mystery rarity norm favourite
    favorite hit"""
)
# Those of the above that are a class when something classifies them: "side effect", "transcription factor".
CLASSES_IF_NARROWED = _words(
    """effect factor product function feature property attribute marker symptom complication hazard group
    series type class form extension reaction solution source list set collection indicator condition
    failure issue problem finding manifestation sign link"""
)
NARROWED_IN_VAIN = _words("risk end direct indirect net warning contributing limiting deciding driving")
EMPTY = _words(
    """thing subclass one ones something anything item stuff entity object matter other others people person
    man woman way case example instance detail information data purpose reason situation circumstance time
    day year place area part aspect kind type sort form step point note rule change difference fact use
    meaning description sense majority member lot name number value result work element"""
)
# Usual vehicles of metaphor.
FIGURATIVE = _words(
    """lifeblood backbone heart soul spine cornerstone keystone bedrock pillar foundation linchpin mainstay
    workhorse engine driver fuel glue bridge gateway door window key passport lens mirror compass roadmap
    map blueprint recipe poison cancer plague curse blessing gift godsend lifeline lifesaver nightmare dream
    headache pain burden minefield maze jungle swamp quagmire goldmine treasure gem jewel bomb sword bullet
    weapon shield armour armor beast monster killer thief enemy ally companion teacher master servant king
    queen giant dinosaur magnet sponge battlefield battleground battle war race marathon sprint journey
    rollercoaster lottery gamble art crutch bandage band-aid trap pitfall bottleneck hurdle roadblock
    milestone landmark watershed breeze joke disaster mess circus zoo goldrush sea ocean mountain iceberg
    storm beacon anchor cushion net currency oxygen medicine tonic drain hole knife hammer hero villain
    culprit powerhouse playground paradise haven graveyard cradle hotbed seed"""
)
ALSO_TECHNICAL = _words(
    "engine driver fuel bridge gateway key lens map cancer weapon poison medicine window knife hammer"
)
# Subjects that only mean something in their context: "the result is a list".
CONTEXTUAL = _words(
    """result value default argument parameter output input answer reason problem purpose goal aim idea point
    example exception alternative difference effect case name type format first second last former latter
    rest following patient proband subject author study report paper article section chapter page figure
    table method approach solution key target source content word term title story plot song album movie
    film book show game episode character area region town city village population family group team band
    company school syntax return option item element entry field column row object function variable
    expression mutation gene protein disease disorder condition syndrome finding cause other today yesterday
    tomorrow there here note majority"""
)
# What a parameter holds: "timeout is an integer" classifies nothing.
VALUES = _words(
    """string integer value number object list tuple sequence flag boolean dictionary dict instance callable
    function expression array pointer mapping constant literal identifier float mask bitmask iterable
    iterator index argument parameter"""
)
PLACEHOLDERS = _words("foo bar baz qux foobar one ones")
LABELS = _words("example figure fig table section chapter appendix step item line page patient case")  # when numbered
COLUMN_HEADINGS = _words("name type value meaning description constant key state category action result default unit")
IDIOMATIC_WHOLES = _words(
    """bargain deal job fun problem solution story reason life plan picture process charm appeal course game
    package effort attempt series group family set number"""
)
MASS = _words(
    """equipment software hardware machinery furniture clothing food fruit fish livestock wildlife vegetation
    material media data waste produce gear damage cattle poultry seafood shellfish infrastructure footwear
    personnel people metadata punctuation whitespace medication therapy"""
)
HEDGING = _words(
    """possible potential probable putative likely unlikely alleged supposed suspected presumed candidate fake
    false would-be hypothetical future apparent"""
)
INVARIANT = _words(
    """diabetes herpes rabies scabies measles mumps rickets caries series species news means physics
    mathematics economics logistics statistics genetics politics linguistics electronics athletics
    gymnastics ethics graphics analytics mechanics dynamics robotics acoustics optics goods goggles pliers
    scissors trousers tongs tweezers clothes headquarters data media metadata people billiards darts ascites
    faeces feces"""
)
NUMBERS = dict(zip("two three four five six seven eight nine ten".split(), range(2, 11), strict=True))
