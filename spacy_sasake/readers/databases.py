"""Each database's field names for the parts of a paper, normalized and in order of preference."""

import re
from collections.abc import Set

DEFAULT_NAMES = {
    "id": "id paperid key eid ut utuniquewosid utuniqueid doi pmid "
    "publicationid lensid referenceid centralid pui",
    "title": "title documenttitle articletitle papertitle primarytitle titleprimary itemtitle "
    "dctitle ti titles",
    "subtitle": "subtitle",
    "abstract": "abstract abstractnote abstracttext abstractinvertedindex paperabstract ab "
    "notesabstract dcdescription summary text",
    "title_translation": "translatedtitle titletranslated englishtitle titleenglish titleen",
    "abstract_translation": "translatedabstract abstracttranslated englishabstract "
    "abstractenglish abstracten",
    "body": "body fulltext",
    "keywords": "keyphrases authorkeywords authkeywords keywords keyword keywordlist "
    "identifierkeywords de manualtags",
    "year": "year publicationyear pubyear publishedyear yearpublished py yr issued publicationdate "
    "datepublished dateofpublication pubdate published prismcoverdate date "
    "earlyaccessdate earlyaccessyear firstpublicationdate onlinedate",
    "doi": "doi itemdoi prismdoi di do doilink externalids",
    "link": "url ur l2 link howpublished extra",
    # Fields that identify the source database.
    "provider": "db dp an source database remotedatabase archive librarycatalog pmid oto own "
    "c1 da vo journal booktitle number issn",
}
# These names are the same for all databases, and do not identify a table's header.
METADATA_NAMES = {
    "authors": "authors author authornames authorsprimary authorships authorshipsauthordisplayname "
    "authorstring authorfullnames fau au a1 af %a creator creators dccreator bookauthors",
    "venue": "venue sourcetitle journal journaltitle journalname publicationtitle containertitle "
    "booktitle periodicalfull journalbook publication prismpublicationname primarylocation "
    "primarylocationsourcedisplayname jf jt t2 jo ja j2 so bt %j %b titlesecondary "
    "conferencename source",
    "document_type": "documenttype doctype dt publicationtype publicationtypes pubtype "
    "subtypedescription itemtype referencetype rt %0",
    # These may hold something else, so only a standard document type is taken from them.
    "genre": "type m3 %9 pt ty contenttype documentidentifier entrytype",
    "citation_count": "citationcount citedby citedbycount timescited timescitedwoscore tc "
    "citingworkscount articlecitationcount isreferencedbycount numcitations ncitation cites "
    "citations timescitedalldatabases z9",
    "notes": "n1 note notes extra %z",
}
# A name on the left holds metadata only beside one on the right. "Source" is otherwise the
# database, BT the title, AF the affiliation, and DT a date.
REQUIRED_COMPANION_NAMES = {"source": "centralid cites", "bt": "ti t1", "af": "ut", "dt": "ut so"}

_AUTHORS_ONLY = "keyphrases authorkeywords"
_RIS = {
    "id": "id do an",
    "title": "ti t1 ct bt",
    "abstract": "ab n2",
    "keywords": "kw",
    "title_translation": "tt",
    "abstract_translation": "n2",
    # Y1 is obsolete, and C6 is Web of Science's early access date.
    "year": "py da y1 c6",
    "doi": "do di l3 m3",
}
# Each entry has a signature and overrides of `DEFAULT_NAMES`. A record matches a signature if it
# has a field of each group. The first match is used.
DATABASES: dict[str, tuple[tuple[str, ...], dict[str, str]]] = {
    "RIS": (("ty", "ti t1 ct bt ab n2"), _RIS),
    # OT holds the authors' keywords, and MH the indexers'.
    "PubMed's tagged text": (
        ("pmid own", "own stat dp", "ti bti"),
        {
            "id": "pmid oid",
            "title": "ti bti",
            "abstract": "ab oab",
            "abstract_translation": "oab",
            "keywords": "ot",
            "year": "dp dep",
            "doi": "lid aid",
        },
    ),
    "RefWorks' tagged text": (("rt", "t1"), {"title": "t1", "keywords": "k1", "year": "yr fd"}),
    "EndNote": (
        ("%0",),
        {
            "id": "%f %r %m",
            "title": "%t",
            "abstract": "%x",
            "keywords": "%k",
            "year": "%d %8",
            "doi": "%r %u",
            "title_translation": "%q",
            "link": "%u",
            "provider": "%~ %w %m",
        },
    ),
    "Ovid": (("ui", "ti"), {"id": "ui", "keywords": "kw"}),
    # ID is Keywords Plus, which is generated from the titles of the references.
    "WoS": (("ti", "ut pt so de"), {"id": "ut di pm", "year": "py ey ea", "doi": "di d2"}),
    # OpenAlex's keywords are also generated.
    "OpenAlex": (
        ("displayname abstractinvertedindex", "abstract abstractinvertedindex publicationyear doi"),
        {"title": "title displayname", "keywords": _AUTHORS_ONLY},
    ),
    # Cochrane's keywords are MeSH and Emtree terms.
    "Cochrane": (("centralid",), {"keywords": _AUTHORS_ONLY}),
    # Beside a field for the authors' keywords, "keywords" holds the indexers'.
    "Scopus": (("authorkeywords",), {"keywords": _AUTHORS_ONLY}),
}


def normalize_field_name(name: str) -> str:
    """Case-folds `name` and removes punctuation, except in EndNote tags such as "%T"."""
    name = name.strip().casefold()
    return name if len(name) == 2 and name[0] == "%" else re.sub(r"[\W_]", "", name)


def get_part_field_names(present: Set[str]) -> dict[str, list[str]]:
    """Maps each part to its candidate field names, for a record with the fields `present`."""
    for signature, overrides in DATABASES.values():
        if not any(present.isdisjoint(group.split()) for group in signature):
            return {part: names.split() for part, names in (DEFAULT_NAMES | overrides).items()}
    return {part: names.split() for part, names in DEFAULT_NAMES.items()}
