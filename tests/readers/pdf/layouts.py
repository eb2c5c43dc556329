"""One invented paper in the layouts of many publishers and archives."""

from tests.readers.pdf.typesetting import build_raw_pdf, typeset_column, typeset_line

TITLE = "Hedgerow trimming lowers moth abundance on dairy farms in wet lowlands"
AUTHORS = "Ann Author, Ben Writer, Cai Scribe and Dee Penner"
ADDRESS = "Department of Biology, Example University, Halifax, Canada"
EMAIL = "Correspondence: author@example.org"
LICENCE = (
    "This is an open access article distributed under the terms of the Creative Commons "
    "Attribution License, which permits use in any medium, provided that the work is cited."
)
PARTS = [
    "Hedgerows shelter moths, but farmers trim them every autumn, and the cost of this habit to "
    "night-flying insects is not known.",
    "We counted moths with light traps along sixty hedgerows on dairy farms over three summers.",
    "Moth abundance was a third lower after annual trimming than after trimming every third year.",
    "Less frequent trimming is a cheap way to protect moths, and it needs no new land.",
]
ABSTRACT = " ".join(PARTS)
KEYWORDS = ["Lepidoptera", "Field boundaries", "Agri-environment schemes", "Light traps"]
BODY = [
    "Moths feed bats and pollinate wild flowers at night. Their caterpillars eat the young shoots "
    "that trimming removes, so a hedge that is cut each year may starve them. Earlier surveys "
    "(Smith et al., 2004; Jones, 2011) were too short to show this.",
    "Dairy farms are a good place to look, because their fields are small and their hedges are "
    "old. Most are cut with a flail in September, when many larvae are still feeding on the leaves "
    "and have not yet moved down into the soil.",
    "We set the traps on calm nights and counted each catch at dawn. The order of the farms was "
    "drawn by lot, and the counter did not know when a hedge had last been cut. Damaged specimens "
    "were named from their genitalia.",
    "Tall hedgerows held more moths than short ones on every farm. The difference was largest for "
    "species that overwinter as eggs on twigs, and it vanished for those that feed on grasses at "
    "the foot of the hedge.",
]
TOPICS = ["for satellites", "with single photons", "that is secure and can be sold", "in fibres"]
DOI = "10.1234/moths.2021.17"
# Words of the front matter and of the references.
EXCLUDED_TEXTS = [
    "Author",
    "Penner",
    "Halifax",
    "example.org",
    "Commons",
    "Quantum",
    "Imaginary",
    "2021",
]

NUMBERED = [
    f"{n}. Writer, A. & Other, B. Quantum cryptography {topic}. Imaginary Lett. 12, 1–9 (2001)."
    for n, topic in enumerate(TOPICS, 1)
]
VANCOUVER = [
    f"{n} Writer AB, Other C, et al. Quantum cryptography {topic}. Imaginary Med. 2001;12:1-9."
    for n, topic in enumerate(TOPICS, 1)
]
PHYSICS = [f"[{n}] A. Writer and B. Other, Imaginary Quantum Rev. 12, 345 (2001)." for n in "1234"]
APA = [
    f"Writer, A., & Other, B. (2001). Quantum cryptography {topic}. Imaginary Review, 12(3), 1–9."
    for topic in TOPICS
]
CHICAGO = [f"Writer, Alice. Quantum Cryptography {t}. Oxford: Imaginary, 2001." for t in TOPICS]
COMPUTING = [
    f"Alice Writer and Bob Other. Quantum cryptography {topic}. In Imaginary Systems, 2001."
    for topic in TOPICS
]


def format_bold(text, size=10):
    return text, size, "B"


def label_sections(labels, mark):
    return [f"{label}{mark}{part}" for label, part in zip(labels, PARTS, strict=True)]


def typeset_two_columns(y, *before, size=9):
    left = typeset_column(45, y, 245, *before, BODY[0], size=size)
    return left + typeset_column(315, y, 245, BODY[1], size=size)


def typeset_last_page(*references, body=BODY[2:]):
    head = typeset_line(45, 35, "Author et al. Imaginary Ecology (2021) 12:17", 7)
    small = [(entry, 8) if isinstance(entry, str) else entry for entry in references]
    return head + typeset_column(45, 70, 245, *body, size=9) + typeset_column(315, 70, 245, *small)


def typeset_pages(*pieces, references=(("References", 10, "B"), *APA)):
    return [b"".join(pieces), typeset_last_page(*references)]


def typeset_nature():
    dates = f"https://doi.org/{DOI}", "Received: 3 May 2020", "Published online: 5 March 2021"
    return [
        typeset_column(40, 30, 520, format_bold("Article", 14), format_bold(TITLE, 26))
        + typeset_column(40, 160, 160, *dates, "Open access", "Check for updates", size=8)
        + typeset_column(215, 160, 345, format_bold(AUTHORS, 8), (ABSTRACT, 9.3))
        + typeset_two_columns(400)
        + typeset_column(40, 730, 520, (f"{ADDRESS}. e-mail: author@example.org", 6)),
        typeset_column(45, 70, 245, BODY[2], *((entry, 6) for entry in NUMBERED), size=9),
        typeset_column(45, 70, 245, format_bold("Methods"), BODY[3], size=9),
    ]


def typeset_scientific_reports():
    return typeset_pages(
        typeset_line(40, 80, "scientific reports", 34, "B"),
        typeset_line(95, 162, "OPEN", 18, "B"),
        typeset_column(
            155,
            133,
            400,
            format_bold(TITLE, 24),
            format_bold(AUTHORS),
            format_bold(ABSTRACT, 9),
            *BODY[:2],
            size=9,
        ),
        typeset_column(155, 720, 400, (f"{ADDRESS}. email: author@example.org", 8)),
    )


def typeset_science():
    return typeset_pages(
        typeset_column(
            36,
            40,
            340,
            format_bold("RESEARCH ARTICLE"),
            format_bold("INSECT DECLINE", 8),
            format_bold(TITLE, 18),
        ),
        typeset_column(36, 150, 340, format_bold(AUTHORS, 8), (ABSTRACT, 8.5, "T")),
        typeset_line(36, 282, BODY[0][0], 40),
        typeset_column(71, 240, 130, BODY[0][1:85], size=9),
        typeset_column(36, 283.2, 165, BODY[0][86:], size=9),
        typeset_column(36, 700, 165, (ADDRESS, 6.5), (EMAIL, 6.5)),
        typeset_column(215, 240, 165, BODY[1], size=9),
        references=(format_bold("REFERENCES AND NOTES", 7), *PHYSICS),
    )


def typeset_cell():
    brief = "Penner and colleagues show that hedges that are cut each year hold fewer insects, "
    return [
        typeset_line(500, 50, "Article", 20)
        + typeset_column(55, 40, 480, format_bold("Cell Reports", 36), format_bold(TITLE, 20))
        + typeset_column(55, 170, 280, format_bold("Graphical abstract", 12))
        + typeset_column(
            55, 490, 280, format_bold("Highlights", 12), "• Trimmed hedges hold fewer insects"
        )
        + typeset_column(
            365, 170, 190, format_bold("Authors", 12), AUTHORS, format_bold("Correspondence", 12)
        )
        + typeset_column(
            365, 260, 190, "author@example.org", format_bold("In brief", 12), brief * 2 + "too."
        )
        + typeset_column(
            55, 720, 300, (f"Author et al., 2021, Cell Reports 12, 17\ndoi.org/{DOI}", 8)
        ),
        typeset_column(
            55,
            90,
            480,
            format_bold("Article", 14),
            format_bold(TITLE, 20),
            format_bold(AUTHORS, 8),
            (ADDRESS, 8),
        )
        + typeset_column(55, 240, 480, format_bold("SUMMARY", 9), ABSTRACT)
        + typeset_two_columns(400, format_bold("INTRODUCTION", 9)),
        typeset_last_page(format_bold("REFERENCES", 8), *APA),
    ]


def typeset_bmc():
    parts = label_sections(["Background", "Methods", "Results", "Conclusions"], ": ")
    return typeset_pages(
        typeset_line(430, 50, "BMC Imaginary Ecology", 16),
        typeset_column(
            55, 30, 250, (f"Author et al. BMC Ecol (2021) 12:17\nhttps://doi.org/{DOI}", 8)
        ),
        typeset_line(60, 100, "RESEARCH ARTICLE", 13, "B")
        + typeset_line(460, 100, "Open Access", 13, "B"),
        typeset_column(55, 115, 480, (TITLE, 24), (AUTHORS, 11)),
        typeset_column(
            62, 230, 470, format_bold("Abstract"), *parts, "Keywords: " + ", ".join(KEYWORDS)
        ),
        typeset_two_columns(450, format_bold("Background")),
        typeset_column(55, 670, 230, (f"*{EMAIL}\n{ADDRESS}", 7)),
        typeset_column(150, 710, 400, (f"© The Author(s). 2021 Open Access {LICENCE}", 6)),
        references=(format_bold("References", 8), *VANCOUVER),
    )


def typeset_mdpi():
    citation = f"Citation: Author, A.; Penner, D. {TITLE}. Insects 2021, 12, 17. doi.org/{DOI}"
    side = citation, "Academic Editor: Dee Penner", "Received: 3 May 2020", LICENCE
    return typeset_pages(
        typeset_line(75, 55, "insects", 22, "B"),
        typeset_column(36, 90, 520, "Article", format_bold(TITLE, 18), format_bold(AUTHORS)),
        typeset_column(36, 400, 115, *side, size=7),
        typeset_column(166, 190, 390, (ADDRESS, 8), (EMAIL, 8), (f"Abstract: {ABSTRACT}", 9)),
        typeset_column(166, 320, 390, "Keywords: " + "; ".join(KEYWORDS), size=9),
        typeset_column(166, 370, 390, format_bold("1. Introduction"), *BODY[:2], size=9),
    )


def typeset_physical_review():
    return typeset_pages(
        typeset_line(190, 40, "IMAGINARY REVIEW B 12, 045017 (2021)"),
        typeset_column(100, 65, 430, format_bold(TITLE, 12)),
        typeset_column(170, 100, 300, AUTHORS, (ADDRESS, 9, "T"), gap=0),
        typeset_line(
            170, 138, "(Received 3 May 2020; revised 1 July 2020; published 5 March 2021)", 9
        ),
        typeset_column(110, 145, 400, (ABSTRACT, 9)),
        typeset_line(110, 230, f"DOI: {DOI}", 9)
        + typeset_line(360, 230, "PACS number(s): 87.23.Cc", 9),
        typeset_two_columns(260),
        references=PHYSICS,
    )


def typeset_sage():
    side = (
        "Imaginary Ecology\n2021, Vol. 12(3) 17–29\n© The Author(s) 2021\nArticle reuse guidelines:"
    )
    return typeset_pages(
        typeset_column(
            45, 50, 330, ("Original Article", 9), format_bold(TITLE, 18), format_bold(AUTHORS, 12)
        ),
        typeset_column(440, 70, 120, (f"{side}\nDOI: {DOI}", 7)),
        typeset_column(45, 220, 510, format_bold("Abstract"), ABSTRACT, gap=0),
        typeset_column(45, 300, 510, format_bold("Keywords"), ", ".join(KEYWORDS), gap=0),
        typeset_two_columns(360),
        typeset_column(
            315, 660, 245, ADDRESS, format_bold("Corresponding author:", 8), AUTHORS, size=8
        ),
    )


def typeset_emerald():
    parts = label_sections(
        ["Purpose", "Design/methodology/approach", "Findings", "Originality/value"], " – "
    )
    notice = "The current issue and full text archive of this journal is available on Imaginary at:"
    return typeset_pages(
        typeset_column(100, 25, 380, (notice, 8), (TITLE, 20), (AUTHORS, 12), (ADDRESS, 10, "T")),
        typeset_column(
            490,
            60,
            80,
            ("Hedgerow trimming", 12),
            format_bold("17", 14),
            ("Received 3 May 2020", 7),
        ),
        typeset_column(100, 200, 370, format_bold("Abstract", 9), *parts, size=8.5, gap=0.1),
        typeset_column(
            100, 305, 370, "Keywords " + ", ".join(KEYWORDS), "Paper type Research paper", size=8.5
        ),
        typeset_column(100, 370, 370, format_bold("1. Introduction"), *BODY[:2], size=9),
        typeset_column(490, 660, 90, (f"Imaginary Ecology\nVol. 12 No. 3, 2021\nDOI {DOI}", 6)),
    )


def typeset_jama():
    labels = [
        "IMPORTANCE",
        "DESIGN, SETTING, AND PARTICIPANTS",
        "RESULTS",
        "CONCLUSIONS AND RELEVANCE",
    ]
    points = "Question Do hedges that are cut each year hold fewer insects than those that are not?"
    return [
        typeset_column(
            70, 60, 480, format_bold("JAMA | Original Investigation"), (TITLE, 16), (AUTHORS, 7)
        )
        + typeset_column(70, 160, 330, *label_sections(labels, " "), size=8.5, gap=1.2)
        + typeset_column(
            430, 160, 130, format_bold("Key Points", 9), (points, 7.5), ("Supplemental content", 7)
        )
        + typeset_column(430, 600, 130, f"Author Affiliations: {ADDRESS}", EMAIL, size=7)
        + typeset_column(70, 700, 330, (f"JAMA. 2021;12(3):17-29. doi:{DOI}", 7)),
        typeset_two_columns(70),
        typeset_last_page(
            format_bold("ARTICLE INFORMATION", 7), ADDRESS, format_bold("REFERENCES", 7), *VANCOUVER
        ),
    ]


def typeset_lancet():
    parts = label_sections(["Background", "Methods", "Findings", "Interpretation"], " ")
    rights = "Copyright © 2021 The Author(s). Published by Imaginary Ltd."
    return typeset_pages(
        typeset_line(500, 45, "Articles", 16, "B"),
        typeset_column(36, 90, 420, format_bold(TITLE, 18), (AUTHORS, 8)),
        typeset_column(36, 170, 420, format_bold("Summary"), size=9),
        typeset_column(
            36, 182, 420, *parts, rights, format_bold("Introduction"), *BODY[:2], size=9, gap=1.2
        ),
        typeset_column(480, 180, 90, "Lancet 2021; 12: 17–29", ADDRESS, EMAIL, size=6.5),
        references=(format_bold("References", 7), *VANCOUVER),
    )


def typeset_elsevier():
    history = "Article history:\nReceived 3 May 2020\nAccepted 1 July 2020"
    rights = "© 2021 Imaginary B.V. All rights reserved."
    return typeset_pages(
        typeset_line(210, 40, "Agriculture, Hedges and Environment 12 (2021) 17–29", 6.4),
        typeset_line(230, 70, "Contents lists available at ScienceDirect", 8),
        typeset_line(180, 98, "Agriculture, Hedges and Environment", 14),
        typeset_line(200, 125, "journal homepage: www.example.org/locate/ahe", 8),
        typeset_column(40, 160, 470, (TITLE, 13.4), (AUTHORS, 10.6), (ADDRESS, 6.4)),
        typeset_line(40, 260, "a r t i c l e i n f o", 7)
        + typeset_line(205, 260, "a b s t r a c t", 7),
        typeset_column(40, 270, 130, history, "\n".join(["Keywords:", *KEYWORDS]), size=6.4),
        typeset_column(205, 270, 355, (ABSTRACT, 7.2)) + typeset_line(410, 313.5, rights, 7.2),
        typeset_two_columns(400, format_bold("1. Introduction", 9)),
        typeset_column(40, 700, 400, f"* Corresponding author.\nhttps://doi.org/{DOI}", size=6.4),
    )


def typeset_wiley():
    return typeset_pages(
        typeset_line(45, 30, f"Received: 3 May 2020 | Accepted: 1 July 2020 | DOI: {DOI}", 7),
        typeset_column(
            45,
            60,
            500,
            format_bold("R E S E A R C H A R T I C L E"),
            format_bold(TITLE, 18),
            format_bold(AUTHORS, 12),
        ),
        typeset_column(45, 190, 150, ADDRESS, format_bold("Correspondence", 7), AUTHORS, size=7),
        typeset_column(
            225, 190, 330, format_bold("Abstract"), ABSTRACT, size=9, leading=1.5, gap=0
        ),
        typeset_column(
            225, 330, 330, format_bold("K E Y W O R D S", 7), (", ".join(KEYWORDS), 8), gap=0.2
        ),
        typeset_two_columns(420, format_bold("1 | INTRODUCTION")),
        typeset_column(45, 710, 510, LICENCE, "© 2021 The Authors.", size=6.5, gap=0),
        references=(format_bold("R E FE R E N C E S", 8), *APA),
    )


def typeset_taylor_and_francis():
    return typeset_pages(
        typeset_column(
            50, 30, 300, (f"IMAGINARY ECOLOGY\n2021, VOL. 12, NO. 3, 17–29\ndoi.org/{DOI}", 7)
        ),
        typeset_column(50, 90, 480, format_bold(TITLE, 14), AUTHORS, (ADDRESS, 8)),
        typeset_column(60, 190, 370, format_bold("ABSTRACT", 8), (ABSTRACT, 9), gap=0),
        typeset_column(
            455, 190, 95, format_bold("ARTICLE HISTORY", 8), ("Received 3 May 2020", 7.5), gap=0
        ),
        typeset_column(455, 225, 95, format_bold("KEYWORDS", 8), ("; ".join(KEYWORDS), 7.5), gap=0),
        typeset_two_columns(340, format_bold("Introduction")),
        typeset_column(50, 720, 500, (f"CONTACT Ann Author author@example.org {ADDRESS}", 7.5)),
    )


def typeset_plos():
    labels = ["Background", "Methods and findings", "Results", "Conclusions"]
    parts = [
        piece for pair in zip(labels, PARTS, strict=True) for piece in ((pair[0], 12), pair[1])
    ]
    side = f"Citation: Author A (2021) {TITLE}. doi.org/{DOI}", "Published: March 5, 2021", LICENCE
    return typeset_pages(
        typeset_line(36, 50, "PLOS ONE", 24, "B"),
        typeset_column(
            200, 90, 370, "RESEARCH ARTICLE", (TITLE, 18), format_bold(AUTHORS, 9), (ADDRESS, 8)
        ),
        typeset_column(
            200,
            230,
            370,
            ("Abstract", 15),
            *parts,
            format_bold("Introduction", 12),
            *BODY[:2],
            size=9,
        ),
        typeset_column(36, 330, 150, format_bold("OPEN ACCESS", 8), *side, size=8),
    )


def typeset_pnas():
    edited = "Edited by Dee Penner, Example University, Halifax; received May 3, 2020"
    why = "Farmers cut hedges out of long habit, and this study is one reason to stop. "
    return typeset_pages(
        typeset_column(40, 50, 500, format_bold(TITLE, 20), (AUTHORS, 9), (edited, 7)),
        typeset_column(
            40, 160, 350, format_bold(ABSTRACT, 9), (" | ".join(KEYWORDS), 7), *BODY[:2], size=9
        ),
        typeset_column(415, 170, 145, format_bold("Significance"), why * 3, size=9),
        typeset_column(415, 600, 145, f"Author affiliations: {ADDRESS}", LICENCE, size=6.5),
        references=NUMBERED,
    )


def typeset_ieee():
    terms = format_bold("Index Terms—" + ", ".join(KEYWORDS) + ".", 9)
    note = f"Manuscript received May 3, 2020. The authors are with the {ADDRESS}."
    return typeset_pages(
        typeset_line(45, 35, "IEEE TRANSACTIONS ON HEDGES, VOL. 12, NO. 3, MARCH 2021", 7),
        typeset_column(80, 60, 460, (TITLE, 24), (AUTHORS + ", Senior Member, IEEE", 11)),
        typeset_two_columns(190, format_bold(f"Abstract—{ABSTRACT}", 9), terms, "I. INTRODUCTION"),
        typeset_column(45, 680, 245, (f"{note}\nDigital Object Identifier {DOI}", 8)),
        references=("REFERENCES", *PHYSICS, "Ann Author received the Ph.D. degree in Halifax."),
    )


def typeset_acm():
    front = [
        *(format_bold("ABSTRACT", 11), ABSTRACT),
        *(
            format_bold("CCS CONCEPTS", 11),
            "• Imaginary computing: Agriculture; Environmental sciences.",
        ),
        *(
            format_bold("KEYWORDS", 11),
            ", ".join(KEYWORDS),
            format_bold("ACM Reference Format:", 8),
        ),
        (f"{AUTHORS}. 2021. {TITLE}. In Imaginary '21. ACM, 9 pages. https://doi.org/{DOI}", 8),
    ]
    permission = "Permission to make digital or hard copies of this work is granted by the Author."
    return typeset_pages(
        typeset_column(80, 70, 460, format_bold(TITLE, 17), (AUTHORS, 12), ADDRESS),
        typeset_column(45, 190, 245, *front, size=9, gap=0.4)
        + typeset_column(45, 660, 245, (permission, 7)),
        typeset_column(315, 190, 245, format_bold("1 INTRODUCTION", 11), *BODY[:2], size=9),
    )


def typeset_springer():
    keywords = "Keywords " + " · ".join(KEYWORDS)
    half = ABSTRACT.index("annual")
    return typeset_pages(
        typeset_column(
            45, 25, 300, (f"Imaginary Ecol (2021) 12:17–29\nDOI {DOI}", 8), "ORIGINAL PAPER"
        ),
        typeset_column(
            45, 100, 480, format_bold(TITLE, 16), format_bold(AUTHORS), ("Received: 3 May 2020", 8)
        ),
        typeset_column(45, 520, 245, f"Abstract {ABSTRACT[:half]}", size=9),
        typeset_column(
            45, 660, 245, f"A. Author · D. Penner\n{ADDRESS}\ne-mail: author@example.org", size=8
        ),
        typeset_column(
            315,
            520,
            245,
            ABSTRACT[half:],
            keywords,
            format_bold("Introduction", 9),
            *BODY[:2],
            size=9,
        ),
    )


def typeset_annual_reviews():
    return [
        typeset_column(
            220, 90, 300, ("Annual Review of Imaginary Entomology", 16, "T"), (TITLE, 20)
        )
        + typeset_column(220, 240, 300, (AUTHORS, 14), (ADDRESS, 7))
        + typeset_column(
            220,
            400,
            300,
            format_bold("Keywords"),
            ", ".join(KEYWORDS),
            format_bold("Abstract"),
            ABSTRACT,
        )
        + typeset_column(50, 400, 150, "Annu. Rev. Imaginary 2021. 12:17–29", LICENCE, size=7),
        typeset_two_columns(70, format_bold("1. INTRODUCTION")),
        typeset_last_page(format_bold("LITERATURE CITED"), *VANCOUVER),
    ]


def typeset_submission():
    text = format_bold("Abstract", 12), ABSTRACT, format_bold("1 Introduction", 12), *BODY[:2]
    return [
        typeset_line(108, 35, "Under review as a conference paper at Imaginary 2021")
        + typeset_column(
            130,
            90,
            370,
            format_bold(TITLE, 17),
            format_bold("Anonymous Author(s)"),
            "Affiliation\nAddress",
        )
        + typeset_column(108, 230, 400, *text, numbered=True, gap=0.4),
        typeset_line(108, 35, "Under review as a conference paper at Imaginary 2021")
        + typeset_column(
            108, 70, 400, BODY[2], format_bold("References", 12), *COMPUTING, numbered=True
        ),
        typeset_column(108, 70, 400, format_bold("A Further counts", 12), BODY[3], numbered=True),
    ]


def typeset_manuscript():
    """From a word processor: one size, and double spacing."""
    stamp = typeset_line(
        150, 775, "Electronic copy available at: https://example.org/abstract=17", 9
    )
    front = format_bold(TITLE, 12), AUTHORS, ADDRESS, EMAIL, "This version: March 2021"
    keywords = "Keywords: " + ", ".join(KEYWORDS)
    pages = [
        front,
        (format_bold("Abstract", 12), ABSTRACT, "JEL Classification: Q15, Q57", keywords),
        (format_bold("1. Introduction", 12), *BODY),
        (format_bold("Works Cited", 12), *CHICAGO),
    ]
    return [
        typeset_column(72, 60, 468, *page, size=12, leading=2.3, gap=0) + stamp for page in pages
    ]


def prepend_cover_sheet(*cover):
    def build_pages():
        return [typeset_column(50, 40, 500, *cover, gap=2), *typeset_physical_review()]

    return build_pages


typeset_researchgate = prepend_cover_sheet(
    ("See discussions, stats, and author profiles for this publication at: example.org/17", 6),
    (TITLE, 16),
    ("Article in Imaginary Review B · March 2021", 7),
    ("Some of the authors of this publication are also working on these related projects:", 7),
    ("All content following this page was uploaded by Ann Author on 2 June 2024.", 7),
)
typeset_hal = prepend_cover_sheet(
    format_bold(TITLE, 16),
    (AUTHORS, 12),
    format_bold("To cite this version:", 12),
    format_bold("HAL Id: hal-00000017", 17),
    "Submitted on 2 Jun 2024",
    "HAL is a multi-disciplinary archive, and the papers in it may come from any Imaginary place.",
)
typeset_iop = prepend_cover_sheet(
    format_bold("Journal of Imaginary Physics: Conference Series", 14),
    (TITLE, 18),
    "To cite this article: Ann Author et al 2021 J. Imag. Phys. 12 045017",
    ("You may also like", 12),
    "Quantum cryptography is a thing that we have also published papers on.",
)
typeset_repository = prepend_cover_sheet(
    format_bold("Example University Research Online", 24),
    ("Faculty of Science Papers", 14),
    format_bold(TITLE, 15),
    "Follow this and additional works at: https://example.org/papers",
    format_bold("Recommended Citation"),
    f"{AUTHORS}. {TITLE}. Imaginary Review B 12 (2021).",
)

LAYOUTS_WITH_KEYWORDS = [
    typeset_bmc,
    typeset_mdpi,
    typeset_sage,
    typeset_emerald,
    typeset_elsevier,
    typeset_wiley,
    typeset_taylor_and_francis,
    typeset_pnas,
    typeset_ieee,
    typeset_acm,
]
LAYOUTS_WITH_KEYWORDS += [typeset_springer, typeset_annual_reviews, typeset_manuscript]
LAYOUTS_WITHOUT_KEYWORDS = [
    typeset_nature,
    typeset_scientific_reports,
    typeset_science,
    typeset_cell,
    typeset_physical_review,
    typeset_jama,
    typeset_lancet,
    typeset_plos,
    typeset_submission,
]
LAYOUTS = {
    layout.__name__.removeprefix("typeset_"): layout
    for layout in LAYOUTS_WITH_KEYWORDS + LAYOUTS_WITHOUT_KEYWORDS
}
LAYOUTS |= {
    "researchgate": typeset_researchgate,
    "hal": typeset_hal,
    "iop": typeset_iop,
    "repository": typeset_repository,
}


def build_layout_pdf(name):
    return build_raw_pdf(*LAYOUTS[name]())
