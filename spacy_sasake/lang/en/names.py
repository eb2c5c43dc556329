"""Words that keys do not singularize, and acronyms that are used without a definition.

Unlike the plural rules in inflection.py, these lists are not part of the normal form, and may grow.
"""

from .word_lists import parse_word_map, parse_word_set

# They end in s, and are names or have no singular in use.
INVARIANT_WORDS = parse_word_set(
    """abies accumbens achilles actinomyces adams aedes aegilops aeromonas agulhas aires alamos
    albicans alps americas ames andes angeles annals anopheles ansys antilles archimedes arctos
    arkansas asbestos ascites asturias astrophysics athens azores bacteroides bacteroidetes bahamas
    balkans barbados barents barnes barthes benders bioethics biogas biomechanics biophysics
    bothrops briggs brussels buenos burgers callinectes campinas caracas caries carpathians chagas
    charles chiapas chlamydomonas chlorpyrifos christmas clarias clothes collins comoros cortes
    cyclades dallas daubechies davies descartes dickens diospyros douglas dryas edwards ehlers
    elegans emirates enterobacterales erdos erdős euphrates evans everglades facies faeces feces
    firmicutes fitts flanders fluorescens forceps galapagos galápagos ganges gennes geophysics
    geopolitics ghats gibbs giddens graves grubbs habermas hastings hayes hebrides hepatopancreas
    higgs himalayas hobbes holmes honduras hopkins hughes huygens impatiens indies interspecies
    ixodes jacques james jenkins jones juglans kansas keras keynes kluyveromyces knossos krebs
    kubernetes kuznets lagos langerhans laos leeds levinas lithofacies lucas madras maldives mars
    massachusetts matthews mems mers metaphysics micromechanics minas mises molasses monocytogenes
    multiphysics multispecies mumps mutans myers naples neoformans neotropics netherlands nicholas
    nitrosomonas ordos orleans paralichthys parsons peppas philippines phillips phragmites porites
    porphyromonas postgres procrustes pseudoalteromonas pseudomonas psychophysics pubescens
    pyogenes pyrenees pythagoras quadriceps rawls repens reuters reynolds richards rickets roberts
    rockies rogers saccharomyces sachs sars scabies schizosaccharomyces scholes seychelles shingles
    siemens simons socrates sphingomonas stenotrophomonas stevens streptomyces strongyloides
    subspecies syngas tagetes tethys texas thames thebes thomas thrips torres trans triceps
    troglodytes tumefaciens tursiops vegas vickers vries vulpes waals wales watts williams
    xanthomonas zagros"""
)

# Plurals that the rules of the normal form miss.
SINGULAR_OVERRIDES = parse_word_map(
    """anastomoses:anastomosis calves:calf cargoes:cargo cortices:cortex gasses:gas knives:knife
    metastases:metastasis midwives:midwife mitoses:mitosis mosquitoes:mosquito neuroses:neurosis
    oases:oasis orthoses:orthosis prairies:prairie psychoses:psychosis stenoses:stenosis
    symbioses:symbiosis synopses:synopsis testes:testis thromboses:thrombosis wives:wife
    wolves:wolf zoonoses:zoonosis"""
)

# Each with letters that its long form has. Without a definition, no other phrase stands for it.
WELL_KNOWN_ACRONYMS = parse_word_map(
    """ACM:machinery ADHD:deficit ADP:diphosph AFM:force AI:intelligence AIDS:immun ANOVA:variance
    API:interface ASD:spectrum ATP:triphosph BBC:broadcast BCE:era BCI:brain BMI:mass CAD:aided
    CCD:coupled CDC:disease CEO:executive CERN:nuclear CFD:fluid CIA:intelligence CMOS:oxide
    CNN:neural CNS:nervous COPD:obstruct COVID:corona CPU:processing CRISPR:palindrom CSF:fluid
    CSS:style CSV:separated CT:tomograph DFT:functional|fourier DNA:deoxyribo DNS:name|numerical
    DVD:disc ECG:cardio EEG:encephalo ELISA:immuno EMG:myogra ENSO:oscillation
    EPA:protection|eicosa EU:european FAO:agricultur FBI:bureau FDA:drug|discriminant FDI:foreign
    FFT:fourier FPGA:gate FTIR:fourier GDP:domestic GDPR:protection GHG:greenhouse GIS:geograph
    GPS:positioning GPT:trained GPU:graphic GUI:interface HBV:hepatitis HCI:interaction
    HCV:hepatitis HDL:lipo|hardware HIV:immunodef HPLC:chromato HPV:papilloma HTML:markup
    HTTP:protocol IBM:business ICT:technolog ICU:care IEEE:engineers IMF:monetary|mass|mode
    IPCC:panel ISO:standard JPEG:photograph JSON:notation LCD:crystal LDL:lipo LED:diode
    LLM:language LSTM:memory LTE:evolution MIT:massachusetts MRI:resonance NASA:aeronautic
    NATO:treaty NBA:basketball NGO:government NHS:health NIH:health NLP:language|nonlinear
    NMR:resonance NSF:foundation OECD:economic OPEC:petroleum PCR:polymerase|regression
    PDF:document|density|distribution PET:emission|terephthal PTSD:traumatic PVC:vinyl|ventricular
    RAM:memory RFID:frequency RGB:green RNA:ribonucle ROS:oxygen|operating SARS:respiratory
    SEM:microscop|equation SMS:message SNR:noise SQL:query STEM:science|microscop
    TCP:protocol|phosphate TEM:microscop UAE:emirates UAV:aerial UK:kingdom UN:nations
    UNESCO:nations URL:locator US:states USA:states USB:serial USD:dollar USSR:soviet VR:reality
    WHO:health WTO:trade WWW:web XML:markup XPS:photoelectron XRD:diffract"""
)
