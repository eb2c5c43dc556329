"""English noun inflection."""

import re

from .word_lists import parse_word_map, parse_word_set

SINGULARS_ENDING_IN_S = parse_word_set(
    """aids alias always atlas bayes bias canvas chaos cmos cosmos diabetes ethos herpes https
    kerberos lens measles news pancreas perhaps rabies series species stokes whereas
    athletics cybernetics economics electronics ergonomics ethics genetics genomics informatics
    bioinformatics linguistics logistics mathematics mechanics optics physics politics proteomics
    robotics semantics thermodynamics analytics"""
)
IRREGULAR_PLURALS = parse_word_map(
    """analyses:analysis appendices:appendix automata:automaton axes:axis bacteria:bacterium
    biases:bias aliases:alias atlases:atlas lenses:lens gases:gas buses:bus calculi:calculus
    children:child corpora:corpus crises:crisis criteria:criterion curricula:curriculum
    diagnoses:diagnosis equilibria:equilibrium feet:foot foci:focus formulae:formula fungi:fungus
    halves:half helices:helix indices:index leaves:leaf lives:life loci:locus matrices:matrix
    maxima:maximum men:man mice:mouse minima:minimum nuclei:nucleus optima:optimum
    phenomena:phenomenon polyhedra:polyhedron radii:radius schemata:schema shelves:shelf
    simplices:simplex spectra:spectrum stimuli:stimulus strata:stratum teeth:tooth
    thesauri:thesaurus vertices:vertex vortices:vortex women:woman antennae:antenna larvae:larva
    heroes:hero echoes:echo potatoes:potato tomatoes:tomato volcanoes:volcano quizzes:quiz apis:api
    guis:gui uris:uri pois:poi kpis:kpi bcis:bci rois:roi mris:mri wikis:wiki emojis:emoji
    taxis:taxi cpus:cpu gpus:gpu tpus:tpu imus:imu grus:gru relus:relu menus:menu ads:ad"""
)
PLURAL_ENDINGS = [
    (re.compile(pattern), singular)
    for pattern, singular in [
        (r"(ss|us|is)$", r"\1"),
        (r"^(movie|cookie|selfie|calorie|zombie|newbie|trie|[a-z]ie|cache|niche)s$", r"\1"),
        (r"(ache(?<![eo]ache)(?<!ttache)|valanche)s$", r"\1"),
        (r"ies$", "y"),
        (r"(thes|gnos|lys)es$", r"\1is"),
        (r"(ss|x|ch|sh|[lnprt]us|census|focus)es$", r"\1"),
        (r"s$", ""),
    ]
]


def singularize_word(word: str) -> str:
    """Returns the lower-cased singular. Verb forms are kept: "clustering" is not "cluster"."""
    lower = word.lower()
    if lower in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[lower]
    if len(word) > 2 and word[-1] == "s" and word[:-1].isupper():
        return lower[:-1]
    # Three letters are an acronym, such as GPS, more often than a plural.
    if len(word) <= 3 or lower[-1] != "s" or lower in SINGULARS_ENDING_IN_S:
        return lower
    if lower[-2] not in "eisu":
        return lower[:-1]
    for pattern, ending in PLURAL_ENDINGS:
        stem, match_count = pattern.subn(ending, lower)
        if match_count:
            return stem
    return lower
