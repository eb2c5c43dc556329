"""Cues that identify languages written in the Latin script.

spaCy's stop words are unsuitable: they include many English words ("state", "net", "come"), and
importing some of its languages takes seconds.
"""

from typing import NamedTuple


class LanguageCues(NamedTuple):
    """Lists are separated by spaces, and everything is in lower case.

    Attributes:
        strong_words: function words that English papers do not have.
        weak_words: those that they have in names, symbols and loans: "de novo", "van der Waals".
        shared_words: English function words that this language has too.
        letters: those of its letters that English lacks.
        forms: a pattern of whole words whose morphology does not occur in English.
    """

    strong_words: str
    weak_words: str
    shared_words: str = ""
    letters: str = ""
    forms: str = ""


ENGLISH_FUNCTION_WORDS = """a an the of to in on for with by from at as and or is are was were be
been has have had we our it its this that these their which what when how why not can between among
through into during under over after towards toward using based via versus study"""

# Weak cues that are English words or abbreviations too, and so are weak in every context.
HOMOGRAPHS = """al am as con da den di die do door ed el en er es et im med met na no non op os ou
pa par pas pe per po pro sa se si sin son sur tot un van"""

# Loanwords and names that resemble cues. Case-sensitive.
IGNORED_WORDS = """naïve Naïve naïvely naïveté café résumé résumés déjà façade façades rôle régime
régimes élite émigré précis cliché fiancé vis-à-vis novo facto jure São Río Côte Yang Cho Tai Como
Cas Dan Ve Å"""

CUES_BY_LANGUAGE = {
    "German": LanguageCues(
        """und für über eine einer eines einem einen ist sind wird werden wurde wurden nicht auch
        sich auf aus bei beim nach zur zum durch zwischen oder dass wir wie diese dieser dieses
        unter gegen ohne mittels vom sowie einfluss""",
        "der die das des den dem von mit im am ein zu als um es vor",
        "in an was",
        "äöüß",
        r".{3,}([^aeiou]ung|[^aeiou]ungen|ungs[^t].+|keit(en)?|heit(en)?|schaft(en)?|ität"
        r"|(isch|lich)e[mnrs]?|ierte[nrs]?)",
    ),
    "French": LanguageCues(
        """une dans pour avec sont nous cette ces aux qui que chez leur leurs été être où entre
        selon vers lors cas ont étude""",
        "le la les de des du un à et en au sur par est ce se ne pas ou il son sa ses",
        "a on",
        "àâçéèêëîïôùûœ",
        r"(l|d|qu|n|s|c)['’][aeiouhéèêœ].+|.{3,}(ités?|[^i]tiques|[^hnt]iques|[^n]aires|[^cn]elles"
        r"|ogie|eurs(?<!preneurs)|taux|iaux|naux)",
    ),
    "Spanish": LanguageCues(
        """una que para por como entre sobre este esta estos estas más sus desde hacia según
        mediante durante fue fueron también estudio análisis caso""",
        "el la los las de del en y un con se al es su lo o sin son",
        "a",
        "áéíóúñ",
        r".{2,}(ci[oó]n(?<!spicion)|ciones|sión|idad(es)?|mientos?|ogía|[aí]ticos|icos|ados)",
    ),
    "Portuguese": LanguageCues(
        """uma que para por como entre sobre este esta não são foi foram pela pelo às aos seu sua
        também estudo análise caso""",
        "de da do das dos em e o os um no na nos nas com à ao se é ou",
        "a as",
        "áàâãçéêíóôõú",
        r".{2,}(ção|ções|idades?|mentos?|ência|agem|icos|ados|ais)",
    ),
    "Italian": LanguageCues(
        """della delle dello degli dei nella nelle nel nei negli alla alle sulla sulle sul sui dalla
        dal gli che una uno sono è questo questa tra fra più anche analisi""",
        "il lo la le di del e un per con da al ai si su ed i non",
        "a in",
        "àèéìòù",
        r"(l|d|dell|nell|all|sull|dall|un)['’][aeiou].+|.{2,}(zion[ei]|ità|ment[oi]|[^n]iche|(?<!flu)enz[ae]"
        r"|aggio|ogia|stione)",
    ),
    "Dutch": LanguageCues(
        """het een voor naar bij zijn wordt worden werd niet ook deze dat uit aan tussen onder wij
        hoe onderzoek invloed""",
        "de van en op met te der den die door tot om als er dit",
        "in is of we over was had",
        "ëï",
        r".{3,}(heid|heden|ingen|lijke?|ische?|[ai]tie|(?<!tre)aties|teit|schap)",
    ),
    "Polish": LanguageCues(
        """się jest są nie oraz dla przez przy jako jak które który która że jego ich czy wśród
        między wpływ analiza""",
        "w i z na do o od po ze za",
        "a to by we",
        "ąćęłńóśźż",
        r".{3,}(ych|ości|ość|acj[aei]|ani[eu]|eni[eu]|[cz]enia|[dłw]ania|owe[jg]o?|[kn]iego|nego|nej|ów)",
    ),
    "Turkish": LanguageCues(
        """ve bir için ile olarak olan üzerine üzerinde göre daha veya ancak gibi arasında
        arasındaki etkisi etkileri analizi""",
        "bu da de en mi",
        "",
        "çğıöşü",
        r".{3,}(l[ae]r[iı](n[iı]n|nd[ae]|n)?|[ms]inde|l[ae]rd[ae]|m[ae]s[iı]|n[ıuü]n|nd[ae]ki)",
    ),
    "Indonesian": LanguageCues(
        """yang dan akan untuk dengan pada dalam dari ini itu terhadap adalah sebagai oleh tidak
        atau melalui berbasis menggunakan pengaruh analisis sistem studi""",
        "di ke",
        forms=r".{3,}(nya|asi|itas)|(pe[mnr]|ke)[a-z]{3,}(?<![ic])an|[a-z]{3,}ungan|(me[mn]|ber|di).{3,}kan",
    ),
    "Swedish, Danish or Norwegian": LanguageCues(
        "och og att är för på av af som ett från fra mellan mellem mellom ikke inte hos til",
        "en i det den med till om er de et har ved",
        "for at under",
        "åäöæø",
    ),
    "Finnish": LanguageCues(
        "että sekä ovat joka myös tai kanssa mukaan tämä",
        "ja ei oli",
        "on",
        "äö",
        r".{4,}(ssä|ssa|stä|llä|inen|ksen|iden|misen)",
    ),
    "Czech or Slovak": LanguageCues(
        "jsou jako ako při pri že který které nebo mezi byla bylo vliv",
        "v na se sa je z s k o pro ve do",
        "a to by",
        "áčďéěíľňřšťúůýž",
    ),
    "Croatian, Serbian or Slovene": LanguageCues(
        "koji koje kao ili kod između nije što tudi",
        "i u je na se za su od sa s v",
        "a in to",
        "čćđšž",
        r".{3,}(cij[aeiu]|nosti|anj[aeu]|skih|nih)",
    ),
    "Hungarian": LanguageCues("és egy hogy nem vagy között szerint", "az meg", "a is", "áéíóöőúüű"),
    "Romanian": LanguageCues(
        "și şi în pentru prin sunt asupra unui unei", "de la cu din pe un o al", "a are", "ăâîșşțţ"
    ),
    "Vietnamese": LanguageCues(
        "và của các trong được cho với là những một", "", "", "ăâđêôơưạảấầậắếềệịọốồộớợụủứữự"
    ),
}
