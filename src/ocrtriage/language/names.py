"""Tesseract's names for languages, with each one's ISO 639 code and script."""

AUTO = "auto"
ENGLISH = "eng"
LATIN = "Latin"
SCRIPT_DATA = "osd"
"""The data that tells scripts apart."""

# Scripts and their languages, each with the commonest first.
_TABLE = {
    LATIN: """eng:en spa:es deu:de fra:fr por:pt ita:it nld:nl pol:pl tur:tr vie:vi ces:cs swe:sv ind:id
        ron:ro hun:hu dan:da fin:fi nor:no slk:sk hrv:hr cat:ca slv:sl lit:lt lav:lv est:et msa:ms fil:tl
        afr:af sqi:sq aze:az eus:eu bos:bs cym:cy epo:eo fao:fo gle:ga gla:gd glg:gl hat:ht isl:is lat:la
        ltz:lb mlt:mt mri:mi swa:sw uzb:uz yor:yo srp_latn:sr""",
    "Cyrillic": "rus:ru ukr:uk bul:bg srp:sr bel:be mkd:mk kaz:kk kir:ky mon:mn tgk:tg",
    "Arabic": "ara:ar fas:fa urd:ur pus:ps snd:sd uig:ug",
    "Han": "chi_sim:zh chi_tra:zh-Hant",
    "Japanese": "jpn:ja",
    "Hangul": "kor:ko",
    "Greek": "ell:el",
    "Hebrew": "heb:iw yid:yi",
    "Devanagari": "hin:hi mar:mr nep:ne san:sa",
    "Thai": "tha:th",
    "Bengali": "ben:bn asm:as",
    "Tamil": "tam:ta",
    "Telugu": "tel:te",
    "Kannada": "kan:kn",
    "Malayalam": "mal:ml",
    "Gujarati": "guj:gu",
    "Gurmukhi": "pan:pa",
    "Oriya": "ori:or",
    "Sinhala": "sin:si",
    "Myanmar": "mya:my",
    "Khmer": "khm:km",
    "Lao": "lao:lo",
    "Tibetan": "bod:bo dzo:dz",
    "Georgian": "kat:ka",
    "Armenian": "hye:hy",
    "Ethiopic": "amh:am tir:ti",
    "Syriac": "syr:syr",
    "Thaana": "div:dv",
}
_ROWS = [(script, *pair.split(":")) for script, pairs in _TABLE.items() for pair in pairs.split()]
SCRIPTS = {language: script for script, language, _ in _ROWS}
"""For each language that can be told from its text."""
# In English, where that is not its script's name.
_NAMED = """eng:English spa:Spanish deu:German fra:French por:Portuguese ita:Italian nld:Dutch pol:Polish
    tur:Turkish vie:Vietnamese ces:Czech swe:Swedish ind:Indonesian ron:Romanian hun:Hungarian dan:Danish
    fin:Finnish nor:Norwegian slk:Slovak hrv:Croatian cat:Catalan slv:Slovenian lit:Lithuanian lav:Latvian
    est:Estonian msa:Malay fil:Tagalog afr:Afrikaans sqi:Albanian aze:Azerbaijani eus:Basque bos:Bosnian
    cym:Welsh epo:Esperanto fao:Faroese gle:Irish gla:Scots_Gaelic glg:Galician hat:Haitian_Creole
    isl:Icelandic ltz:Luxembourgish mlt:Maltese mri:Maori swa:Swahili uzb:Uzbek yor:Yoruba srp_latn:Serbian
    rus:Russian ukr:Ukrainian bul:Bulgarian srp:Serbian bel:Belarusian mkd:Macedonian kaz:Kazakh kir:Kyrgyz
    mon:Mongolian tgk:Tajik fas:Persian urd:Urdu pus:Pashto snd:Sindhi uig:Uighur chi_sim:Chinese kor:Korean
    yid:Yiddish hin:Hindi mar:Marathi nep:Nepali san:Sanskrit asm:Assamese pan:Punjabi sin:Sinhalese
    mya:Burmese dzo:Dzongkha amh:Amharic tir:Tigrinya div:Dhivehi"""
NAMES = {pair.partition(":")[0]: pair.partition(":")[2].replace("_", " ") for pair in _NAMED.split()}
NAMES |= {SCRIPT_DATA: "an unknown script", "chi_tra": "Traditional Chinese"}


def named_languages(setting: str) -> list[str]:
    """Return the languages that a `language` setting requires: English for `auto`."""
    return [ENGLISH] if setting == AUTO else setting.split("+")


def languages_in(script: str) -> list[str]:
    return [language for language, its_script in SCRIPTS.items() if its_script == script]


def languages_with_code(code: str) -> list[str]:
    """Return Tesseract's names for an ISO 639 code: more than one where a language has two scripts."""
    return [language for _, language, its_code in _ROWS if its_code == code]


def script_of_data(name: str) -> str | None:
    """Return the script that Tesseract data reads, also for `frk`, `ita_old` or `script/Fraktur`.

    None for data that reads no writing.
    """
    if name in SCRIPTS:
        return SCRIPTS[name]
    base = name.removeprefix("script/")
    if base.endswith("_vert"):
        return "Vertical"
    if base.endswith("_cyrl") or base == "tat":
        return "Cyrillic"
    if base[:1].isupper():
        return {"Fraktur": LATIN, "Vietnamese": LATIN, "HanS": "Han", "HanT": "Han"}.get(base, base)
    other = {
        "grc": "Greek",
        "chr": "Cherokee",
        "iku": "Canadian_Aboriginal",
        SCRIPT_DATA: None,
        "equ": None,
        "snum": None,
    }
    return other.get(base, SCRIPTS.get(base.partition("_")[0], LATIN))
