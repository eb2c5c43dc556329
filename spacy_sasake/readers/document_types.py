"""Maps each database's wording of a document type to one set of names."""

import re
from collections.abc import Iterable
from functools import lru_cache

# The wordings are in lower case, without spaces or punctuation. A record with several types, such
# as PubMed's "Journal Article" and "Review", gets the first in this order.
_WORDINGS_BY_TYPE = {
    # Scopus and Embase call a volume's front matter a conference review.
    "proceedings": "conferencereview mvproceedings proceedingsseries",
    "erratum": "correction publishederratum corrigendum erratumcorrection correctionaddition",
    "retraction": "retractionofpublication retractionnotice",
    "editorial": "editorialmaterial",
    "letter": "lettertotheeditor correspondence",
    "note": "comment commentary articlecommentary commentreply discussion",
    "book-review": "reviewbook",
    "review": "reviewarticle systematicreview scopingreview shortsurvey literaturereview",
    "preprint": "postedcontent",
    "book-chapter": "chapter chap echap booksection bookpart inbook incollection",
    "conference-abstract": "meetingabstract",
    "article": "journalarticle journalarticles jour ejour j journal articlejournal researcharticle "
    "originalarticle articleinpress peerreviewedjournal electronicarticle datapaper casereport "
    "briefreport ieeejournals ietjournals ieeemagazines ieeeearlyaccessarticles",
    # Reference managers use "Conference Proceedings" for a paper, and not for its volume.
    "conference-paper": "proceedingspaper proceedingsarticle inproceedings conference conf cpaper "
    "c conferenceproceedings conferenceproceeding conferenceproceedingsarticle paperconference "
    "ieeeconferences ietconferences",
    "book": "b ebook edbook editedbook monograph bookwhole mvbook collection",
    "thesis": "thes dissertation phdthesis mastersthesis dissertationthesis",
    "report": "rprt techreport technicalreport",
    "dataset": "data",
    "patent": "pat",
    "news": "newsitem newspaperarticle magazinearticle mgzn",
    "web-page": "elec web online",
    "other": "misc gen generic unpublished unpb",
}
DOCUMENT_TYPES = tuple(_WORDINGS_BY_TYPE)
NON_PAPER_TYPES = frozenset({"proceedings"})
_TYPES_BY_WORDING = {
    wording: name
    for name, wordings in _WORDINGS_BY_TYPE.items()
    for wording in [name.replace("-", ""), *wordings.split()]
}
_WORD = re.compile(r"[^\W_]+")


@lru_cache(1024)
def parse_document_type(text: str) -> str:
    """Returns the standard name for `text`, or else its words in lower case with hyphens."""
    return find_standard_type([text]) or "-".join(_WORD.findall(text.casefold()))


def find_standard_type(texts: Iterable[str]) -> str | None:
    """Returns the item of `DOCUMENT_TYPES` for `texts`, each of which may list several types."""
    wordings = (piece for text in texts for piece in [text, *re.split("[;,|]", text)])
    names = (_TYPES_BY_WORDING.get("".join(_WORD.findall(w.casefold()))) for w in wordings)
    return min(filter(None, names), key=DOCUMENT_TYPES.index, default=None)
