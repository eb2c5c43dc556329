"""English word lists."""


def parse_word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def parse_word_map(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


# May occur inside a phrase, as in "learning to rank", but at neither end.
LINKING_WORDS = parse_word_set(
    """a an the of to in on for with by from at as and or via over under between per into
    without against versus vs"""
)

# Occur in a phrase only as part of a hyphen chain, or when written as an acronym.
FUNCTION_WORDS = parse_word_set(
    """i me my mine we us our ours you your yours he him his she her hers it its they them their
    theirs myself ourselves yourself yourselves himself herself itself themselves this that these
    those who whom whose which what when where why how whether someone anyone everyone nobody
    somebody anybody everybody something anything everything nothing none others each every both
    either neither any some such another several am is are was were be been being has have had
    having no do does did can cannot could may might must shall should will would not but nor if so
    than then because although though while whereas however therefore thus hence moreover
    furthermore also there here very often only about above across after along among around before
    behind below beyond despite during since through throughout toward towards until upon within
    e.g. i.e. etc etc. et al al."""
)

# Too generic to be keyphrases without a modifier. In normal form.
GENERIC_NOUNS = parse_word_set(
    """ability abstract addition advantage amount analysis application approach area article aspect
    author basis benefit case challenge chapter comparison concept conclusion contribution detail
    effect effectiveness evidence example experiment fact factor field fig fig. figure finding
    framework goal idea impact implication improvement insight introduction investigation issue
    kind level limitation literature method model need note number one order overview paper part
    perspective presentation problem process proposal purpose question research researcher result
    role scheme section series setting solution study system table task technique term thing type
    use variety way work year
    afternoon answer day decade evening hour lot minute moment month morning night official page
    people percent person reason spokesman spokeswoman step time today tomorrow tonight week weekend
    yesterday"""
)

# Dates are not topics, and do not continue a name: "reached Jamaica Monday".
WEEKDAYS = parse_word_set("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")

# Months, units and the boilerplate of web pages. Listed only if the title has them.
NON_TOPICS = frozenset(
    phrase.replace("_", " ")
    for phrase in parse_word_set(
        """january february march april may june july august september october november december
        jan. feb. aug. sept. oct. nov. dec. a.m. p.m. mph kph mile inch yard acre meter metre
        kilometer kilometre pound ounce gram kilogram ton tonne gallon liter litre cup tablespoon
        teaspoon dollar cent million billion advertisement applause click comment copyright
        cookie_policy privacy_policy terms_of_service terms_of_use rights_reserved newsletter
        subscribe subscription sign_up log_in getty_images image_credit photo related_articles
        main_content get_started thanks edit"""
    )
)

# These precede a person's name without being part of it.
HONORIFICS = parse_word_set(
    """Mr Mrs Ms Miss Dr Prof Professor Sir President Senator Sen Rep Representative Governor Gov
    Mayor Minister Secretary Chancellor Judge Justice Gen Chairman Director Officer Chief Coach"""
)

# Title case often leaves these in lower case.
TITLE_CASE_PARTICIPLES = parse_word_set("based using")

# Modifiers that leave a generic noun generic, as in "proposed method".
GENERIC_MODIFIERS = parse_word_set(
    """appealing best better considerable current definitive detailed different empirical excellent
    existing experimental extensive facile first further future good important key main many new
    notable novel numerous other own particular preliminary present previous prior promising
    proposed recent related remarkable same second significant substantial various"""
)

# Adjectives that have no adjectival suffix and are often mistagged as nouns before a noun.
UNMARKED_ADJECTIVES = parse_word_set(
    """acute cardiac chronic coastal dense dental discrete dynamic finite fuzzy global infinite
    kinetic linear local lunar marine mobile neural nonlinear nuclear renal robust rural social
    solar sparse spatial spinal thermal urban viral visual"""
)

# Written closed, open or with a hyphen: the key always closes them.
BOUND_PREFIXES = parse_word_set(
    """anti auto bi bio co de e geo hyper inter intra macro meta micro multi nano neuro non
    post pre pseudo quasi re semi socio spatio sub tri ultra un"""
)

# A letter, numeral or small number after one of these is part of a term: vitamin A, type 2.
LABELLED_NOUNS = parse_word_set(
    """vitamin hepatitis influenza type subtype serotype genotype class phase stage grade group
    tier category factor complex photosystem angiotensin topoisomerase collagen cyclin protein
    kinase immunoglobulin apolipoprotein hemophilia haemophilia bisphenol cyclosporin cyclosporine
    cyclophilin ochratoxin concanavalin coenzyme lipid toxin troponin cathepsin annexin cystatin
    chromogranin cytochrome interleukin caspase connexin trisomy chromosome omega war"""
)

# With their label, these modify the noun that follows: stage IV cancer.
CLASSIFYING_NOUNS = parse_word_set("type subtype class phase stage grade tier category")

# First in a sentence, these still start a name if a capital follows.
NAME_PREFIX_WORDS = parse_word_set(
    """New North South East West Northern Southern Eastern Western Central Great United Saint San
    Santa Los Las El Costa Puerto Sri Hong Saudi Sierra Burkina Papua Buenos Rio Sao São Cape Lake
    Mount Port Fort Monte Middle Latin European World"""
)

# A number after one of these is a date, a count or a cross-reference.
NUMBER_PRECEDING_WORDS = parse_word_set(
    """january february march april june july august september october november december figure
    figures fig fig. table tables received accepted ad bc section chapter equation eq eq. theorem
    lemma step experiment study case day week month year age aged total mean median approximately
    nearly almost least ci or hr rr sd ph n p usd eur part"""
)
UNITS = parse_word_set(
    """% percent degrees ° mg g kg ml l mm cm m km nm mu h min s ms k kda hz khz mhz ghz mpa gpa ev
    kw mw ppm ppb wt ng ha mol mmol kpa db times fold million billion days weeks months years hours
    minutes +/- ± to"""
)

# Databases often drop the colon or the line break after these.
SECTION_HEADINGS = parse_word_set(
    """Background Introduction Context Aim Aims Objective Objectives Purpose Method Methods Result
    Results Findings Discussion Conclusion Conclusions"""
)

# The first words of Latin phrases, by their last.
LATIN_PHRASES = {
    last: firsts.split("|")
    for firsts, last in (
        phrase.split(":")
        for phrase in parse_word_set(
            """in|ex:vivo in|ex:vitro in|ex:situ in:silico in:utero in:ovo in:planta in:operando
            in:vacuo in:natura de:novo de:facto de:jure a:priori a:posteriori ad|post:hoc ab:initio
            ad:libitum ad:valorem per:capita ex:ante ex:post post:mortem bona:fide status:quo
            per:se vice:versa inter:alia"""
        )
    )
}
LATIN_ADVERBS = parse_word_set("se versa alia")

# These names continue in brackets, even after a space: poly (vinyl alcohol), Cr (VI).
BRACKET_PREFIXES = parse_word_set("poly oligo bis tris tetrakis")
METALS = parse_word_set(
    """Ag Al Au Cd Ce Co Cr Cu Eu Fe Hg Ir Mn Mo Ni Pb Pd Pt Rh Ru Sb Se Sn Ti Zn aluminium
    aluminum antimony arsenic cadmium cerium chromium cobalt copper europium gold iridium iron lead
    manganese mercury nickel palladium platinum rhodium ruthenium selenium silver tin titanium
    uranium vanadium zinc"""
)

# The part before a hyphen and one of these is a candidate too: "blockchain-based".
DETACHABLE_SUFFIXES = parse_word_set(
    "based related induced driven derived mediated associated enabled modified"
)

HYPHENATED_PREFIXES = BOUND_PREFIXES | parse_word_set("self well cross over under time")
