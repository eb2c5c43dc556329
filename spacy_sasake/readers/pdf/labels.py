"""Regular expressions for the labels and headings of a paper's parts."""

import re


def _allow_spaces(*words: str) -> str:
    """Returns a pattern for `words` that also matches letter spacing, as in "a b s t r a c t"."""
    return "|".join(" ?".join(word) for word in words)


_DASHES = "—–−-"
_SEPARATOR = rf"\s*[:.|{_DASHES}]+\s*"
_NUMBER = r"(?:(?:\d{1,2}|[IVX]{1,4})[.):]?\s*)?\W{0,3}"
# A label stands alone, or before a mark or a capital letter: "Abstract algebra is" is a sentence.
_END = rf"(?:{_SEPARATOR}|\s*$|\s*\n|\s+(?=(?-i:[^a-z\s])))"
ABSTRACT_LABEL = re.compile(
    rf"\W{{0,3}}(?=(?-i:[A-Z])|a ?b ?s|s ?u ?m ?m ?a ?r ?y$)(?:structured |executive )?"
    rf"(?:{_allow_spaces('abstract', 'summary', 'synopsis', 'conspectus')}|résumé|resumen|resumo"
    rf"|zusammenfassung)(?:{_END}|(?-i:(?<=ABSTRACT)\s+))",
    re.IGNORECASE,
)
_KEYWORDS = (
    r"(?:(?:additional|author|authors['’]?|index(?:ing)?) )?"
    rf"(?:(?:{_allow_spaces('key')})[ -]?(?:{_allow_spaces('word')})(?: ?s|\(s\))?"
    r"(?: and phrases|/phrases)?|index terms|key (?:terms|phrases)|indexing terms|mots[ -]cl[eé]s"
    r"|palabras clave|palavras-chave|schlüsselwörter)"
)
_CONTINUATION = r"(?:are|were|can|have|that|which|and|or|in|of|for|from|such|like)\s"
KEYWORDS_LABEL = re.compile(
    rf"\W{{0,3}}(?:(?=(?-i:[A-Z])){_KEYWORDS}(?:{_SEPARATOR}|\s*$|(?<=[s)])\s+(?!{_CONTINUATION}))"
    rf"|{_KEYWORDS}(?:\s*:\s*|$))",
    re.IGNORECASE,
)
INLINE_KEYWORDS_LABEL = re.compile(
    rf"(?<=[.)\d] )(?=(?-i:[A-Z])){_KEYWORDS}\s*[:—–]", re.IGNORECASE
)
INTRODUCTION_HEADING = re.compile(
    rf"{_NUMBER}(?=(?-i:[A-Z]))(?:{_allow_spaces('introduction')}|main text|einleitung"
    rf"|introducci[oó]n)(?: and \w+)?{_END}",
    re.IGNORECASE,
)
_PART = (
    r"(?:background|context|importance|rationale|introduction|motivation|aims?|objectives?|purpose"
    r"|(?:study |research )?design|settings?|participants|patients|subjects|materials?|approach"
    r"|method(?:s|ology)?|exposures?|interventions?|main (?:outcomes?|results|conclusions)"
    r"|measurements|(?:key )?results?|(?:principal )?findings|discussion|conclusions?|summary"
    r"|interpretation|significance|originality|location|data sources|case presentation|funding"
    r"|(?:research |practical |social )?(?:implications|limitations)|availability"
    r"|trial registration)"
)
_SECOND_PART = rf"(?:{_PART}|relevance|measures?|value|hypothesis|implementation|analysis)"
# The labels or numbers of a structured abstract's parts.
ABSTRACT_SECTION_LABEL = re.compile(
    r"\d\.? (?=(?-i:[A-Z]))|[•·] ?"
    rf"|(?=(?-i:[A-Z])){_PART}(?:(?:/|,? and |, | & ){_SECOND_PART})*{_END}",
    re.IGNORECASE,
)
SIDEBAR_HEADING = re.compile(
    r"(?:highlights|significance|key points|author summary|in brief|editor['’]s summary"
    r"|what is already known.*|plain language summary)\W*",
    re.IGNORECASE,
)
# Metadata fields that follow or adjoin an abstract or keywords.
METADATA_LABEL = re.compile(
    r"\W{0,3}(?:©|ⓒ|\(c\) ?\d{4}|(?:Copyright|COPYRIGHT)(?: ?[©:(\d]| [A-Z].{0,60}\d{4})"
    r"|(?:DOI|doi)\b|https?:"
    r"|(?:Manuscript )?(?:Received|Accepted|Revised|Submitted|Published)"
    r"(?::| on(?:line|\b)| \d| [A-Z][a-z]+\.? \d)"
    r"|(?:Edited|Contributed|Communicated|Reviewed|Recommended) by\b"
    r"|(?:[A-Z]\w+ ){0,2}(?:Editor|(?<= )editor)(?:s|.in.[Cc]hief)?:"
    r"|(?:JEL|PACS|MSC|AMS|OCIS)(?: ?[:(\d]| (?i:class|code|num|no|sub))|CCS C|ACM (?:Ref|Class)"
    r"|(?:\d{4} )?Math\w+ Subject Class|Categories and Subject|General Terms|CR Categories"
    r"|(?i:article (?:history|info)|abbreviations?(?: used)?(?::|$)|e-?mail(?: address\w*)?:"
    r"|(?:for )?correspondence(?::| to| and)|corresponding author|citation:|(?:how )?to cite"
    r"|cite this|author\(s\):|word count|subject (?:areas|terms)|paper type|running (?:head|title)"
    r"|graphical abstract|classification:))"
)
# The headings of such fields, when the value is the next paragraph.
METADATA_HEADING = re.compile(
    r"(?:ccs concepts|categories and subject descriptors|general terms|acm reference format"
    r"|correspondence|corresponding authors?|funding(?: information)?|authors?|citation|jel \w+):?",
    re.IGNORECASE,
)
# Acknowledgements, funding, declarations and similar sections.
BACK_MATTER_HEADING = re.compile(
    rf"{_NUMBER}(?=(?-i:[A-Z]))(?:acknowledge?ments?|funding(?: information| sources?)?"
    r"|financial (?:support|disclosure)(?: and sponsorship)?|authors?['’]?s? ?(?:contributions?"
    r"|information|details|affiliations)|credit authorship contribution statement|orcid(?: ids?)?"
    r"|(?:declarations? of )?(?:competing|conflicts? of|conflicting) (?:financial )?interests?"
    r"(?: statement)?|declarations? of interests?|disclosures?(?: statement)?|publisher['’]s note"
    r"|corresponding authors?|open access|data availability(?: statement)?|contribution statement"
    r"|author biograph(?:y|ies)|notes? on contributors?|about the authors?)" + _END,
    re.IGNORECASE,
)
ACKNOWLEDGEMENT_STATEMENT = re.compile(
    r"(?:We|I|The authors?) (?:would like to |wish to |also |gratefully )?(?:thank|are grateful)"
    r"|This (?:work|research|study|project|material) (?:was|is) [\w\s]{0,25}(?:supported|funded)\s"
)
_THIS_DOCUMENT = (
    r"this (?:\w+ )?(?:work|paper|article|manuscript|preprint|version|document|chapter)"
)
# The start of a sentence about the document's own publication or licence, not about its subject.
PUBLICATION_STATEMENT = re.compile(
    rf"(?:(?:\w+ ){{1,3}}(?:of|from|in) |open access\W+)?{_THIS_DOCUMENT} "
    r"(?:is|was|(?:has|have|had) been|(?:may|can|will)(?: not)? be) (?:(?:\w+ly|first|also) )?"
    r"(?:licen[cs]ed|(?:protected by|subject to) copyright|made (?:\w+ly )?available|peer.reviewed"
    r"|(?:accepted|recommended|approved|submitted) (?:for (?:\w+ )?publication|to\b)"
    r"|(?:recommended|handled|edited|communicated) by"
    r"|(?:published|presented|deposited) (?:in part )?(?:at|by|online|as|in (?!section|\d))"
    r"|(?:\w+ ){1,4}under .{0,60}(?:licen[cs]e|creative commons|cc.by))"
    r"|this is (?:an?|the) (?:\S+ ){0,3}(?:accepted|author\S*|peer.reviewed|submitted|published"
    r"|p(?:re|ost).?print|open.access) (?:\S+ ){0,2}(?:version|manuscript|article|of an article)"
    rf"|the (?:\w+ )?editor .{{0,60}}{_THIS_DOCUMENT}|licen[cs]ed under"
    r"|for the purposes? of open access",
    re.IGNORECASE,
)
CAPTION_LABEL = re.compile(
    r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE|Scheme) ?[\dIVXS]+[.:|]? [^a-z]"
)
