"""Text that is not English gets no list from the English models, and English always does."""

import gzip
import json
import lzma
import unicodedata

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake import NotEnglishWarning
from spacy_sasake.annotations.keyphrases import get_skip_reason
from spacy_sasake.lang.english_check import find_skip_reasons
from spacy_sasake.text.batch_words import BatchWords
from tests.annotations.test_doc_lifecycle import roundtrip_docbin
from tests.conftest import (
    ABSTRACT,
    SHARED,
    get_phrase_texts,
    require_package,
    require_shared_data,
    snapshot_keyphrases,
)

TITLES = {
    "German": [
        "Auswirkungen des Klimawandels auf die Wasserqualität norddeutscher Seen",
        "Maschinelles Lernen in der medizinischen Bildverarbeitung",
        "Die Rolle der Familie bei der Berufswahl",
        "Digitalisierung im Mittelstand: Chancen und Risiken",
    ],
    "French": [
        "Effets du changement climatique sur la qualité des eaux",
        "Apprentissage profond pour la segmentation d'images médicales",
        "Le rôle de la famille dans le choix professionnel",
        "Les politiques publiques de l'emploi en France",
    ],
    "Spanish": [
        "Efectos del cambio climático en la calidad del agua",
        "Aprendizaje profundo para la segmentación de imágenes médicas",
        "El papel de la familia en la escuela",
        "Políticas públicas y empleo juvenil en México",
    ],
    "Portuguese": [
        "Efeitos das mudanças climáticas na qualidade da água",
        "Aprendizado profundo para segmentação de imagens médicas",
        "O papel da família na escolha profissional",
        "Políticas públicas de saúde no Brasil",
    ],
    "Italian": [
        "Effetti del cambiamento climatico sulla qualità delle acque",
        "Apprendimento profondo per la segmentazione di immagini mediche",
        "Il ruolo della famiglia nella scelta del lavoro",
        "Politiche pubbliche e occupazione giovanile in Italia",
    ],
    "Dutch": [
        "Gevolgen van klimaatverandering voor de waterkwaliteit",
        "De rol van het gezin bij de beroepskeuze",
        "Behandeling van chronisch hartfalen in de huisartsenpraktijk",
        "Sociale ongelijkheid in het Nederlandse onderwijs",
    ],
    "Polish": [
        "Wpływ zmian klimatu na jakość wód powierzchniowych",
        "Uczenie głębokie w segmentacji obrazów medycznych",
        "Polityka społeczna i rynek pracy w Polsce",
        "Leczenie przewlekłej niewydolności serca",
    ],
    "Turkish": [
        "İklim değişikliğinin su kalitesi üzerine etkileri",
        "Derin Öğrenme ile Tıbbi Görüntülerin Bölütlenmesi",
        "Türkiye'de Enflasyon ve Ekonomik Büyüme İlişkisi",
        "ÖĞRETMEN ADAYLARININ TUTUMLARININ İNCELENMESİ",
    ],
    "Indonesian": [
        "Dampak perubahan iklim terhadap kualitas air sungai",
        "Penerapan Deep Learning untuk Segmentasi Citra Medis",
        "Peran Keluarga dalam Pemilihan Karier Siswa",
        "PENGARUH MOTIVASI DAN DISIPLIN KERJA TERHADAP KINERJA KARYAWAN",
    ],
    "not in Latin letters": [
        "Влияние изменения климата на качество воды",
        "基于深度学习的医学图像分割",
        "基于BERT和LSTM的文本分类",
        "深層学習による医用画像の領域分割",
        "딥러닝 기반 의료 영상 분할",
        "تأثير تغير المناخ على جودة المياه",
        "Επιπτώσεις της κλιματικής αλλαγής",
        "जल की गुणवत्ता पर जलवायु परिवर्तन का प्रभाव",
        "ผลกระทบของการเปลี่ยนแปลงสภาพภูมิอากาศ",
        "השפעת שינויי האקלים על איכות המים",
    ],
}
ENGLISH = [
    "Van der Waals heterostructures",
    "El Niño and La Niña",
    "El Niño–La Niña asymmetry",
    "De novo protein design",
    "Die casting die wear",
    "Von Neumann–Morgenstern utility",
    "Río de la Plata estuary dynamics",
    "Rio Grande do Sul, São Paulo e Paraná soybean yields",
    "Schrödinger–Poisson Hölder regularity",
    "Erdős–Rényi graphs à la Bollobás",
    "Naïve Bayes café résumé screening",
    "Côte d'Ivoire cocoa",
    "MIT DAS DES LA",
    "α-β-γ phase diagram",
    "TNF-α, IL-1β, NF-κB",
    "ΛCDM",
    "Los Angeles–Las Vegas rail",
    "In vivo de novo lipogenesis",
    "Déjà vu",
    "De la Vallée Poussin means",
    "Korteweg–de Vries–van der Pol oscillators",
    "x y z w i o e u v",
    "Leishmania schizophrenia Tanzania",
    "Indoor acoustics techniques: questionnaires, micelles, organelles",
    "The concept of 天下 (tianxia) in Chinese thought",
    "Göttingen minipig Müller cells",
]
GERMAN = ". ".join(TITLES["German"])
tokenize = spacy.blank("en")


def detect_skip_reasons(*texts):
    return find_skip_reasons(BatchWords([tokenize(text) for text in texts]))


@pytest.mark.parametrize("language", TITLES)
def test_detects_language_of_titles_and_longer_texts(language):
    titles = TITLES[language]
    text = ". ".join(titles)
    assert all(detect_skip_reasons(*titles))
    for message in detect_skip_reasons(text, text.upper(), unicodedata.normalize("NFD", text)):
        assert language in message


def test_accepts_english_with_names_loanwords_and_symbols():
    assert detect_skip_reasons(*ENGLISH, *map(str.upper, ENGLISH[:6])) == [None] * (
        len(ENGLISH) + 6
    )


@given(st.sampled_from([title for titles in TITLES.values() for title in titles]))
def test_accepts_english_abstract_with_foreign_title(title):
    assert detect_skip_reasons(f"{title}. {ABSTRACT}") == [None]


def test_skips_foreign_abstract_with_english_title():
    assert all(detect_skip_reasons(f"The effect of climate on lakes. {GERMAN}"))


def test_batch_warns_and_processes_remaining_docs(nlp):
    with pytest.warns(NotEnglishWarning, match="looks like German.*semantic_rank"):
        empty, german, english = nlp.pipe(["", GERMAN, ABSTRACT])
    assert german._.keyphrases == []
    assert "de_core_news_sm" in get_skip_reason(roundtrip_docbin(german))
    assert get_skip_reason(empty) is get_skip_reason(english) is None
    assert snapshot_keyphrases(english) == snapshot_keyphrases(nlp(ABSTRACT))


@require_package("de_core_news_sm")
def test_german_pipeline_extracts_german_phrases():
    nlp = spacy.load("de_core_news_sm", exclude=["ner", "lemmatizer"])
    nlp.add_pipe("semantic_rank")
    assert "Familie" in get_phrase_texts(nlp(TITLES["German"][2]))


@require_shared_data
def test_skips_only_foreign_titles_of_real_papers():
    (path,) = SHARED.glob("data/keyphrases/fields.dev.*")
    with (gzip if path.suffix == ".gz" else lzma).open(path) as lines:
        titles = [json.loads(line)["title"] for line in lines]
    skipped = [
        title
        for title, message in zip(titles, detect_skip_reasons(*titles), strict=True)
        if message
    ]
    assert len(skipped) <= len(titles) / 1000
    assert all(" de " in title for title in skipped)
