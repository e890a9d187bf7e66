"""Language codes as files spell them."""

import re

_TABLE = """
af afr afrikaans, ar ara arabic, bg bul bulgarian, bn ben bengali, br bre breton, ca cat catalan,
cs ces cze czech, cy cym wel welsh, da dan danish, de deu ger german, el ell gre greek,
en eng english, eo epo esperanto, es spa spanish, et est estonian, eu eus baq basque,
fa fas per persian, fi fin finnish, fr fra fre french, ga gle irish, gd gla gaelic,
gl glg galician, he heb hebrew, hi hin hindi, hr hrv croatian, hu hun hungarian,
hy hye armenian, id ind indonesian, is isl ice icelandic, it ita italian, ja jpn japanese,
ka kat georgian, kk kaz kazakh, km khm khmer, ko kor korean, ku kur kurdish, la lat latin,
lt lit lithuanian, lv lav latvian, mk mkd macedonian, ms msa malay, mt mlt maltese,
nb nob bokmål, ne nep nepali, nl nld dut dutch, nn nno nynorsk, no nor norwegian, oc oci occitan,
pl pol polish, ps pus pashto, pt por portuguese, ro ron rum romanian, ru rus russian,
sa san sanskrit, si sin sinhala, sk slk slovak, sl slv slovenian, sq sqi albanian,
sr srp serbian, sv swe swedish, sw swh swa swahili, ta tam tamil, te tel telugu, th tha thai,
tl tgl tagalog, tr tur turkish, uk ukr ukrainian, ur urd urdu, vi vie vietnamese, wo wol wolof,
yi yid yiddish, zh zho chi cmn chinese
"""
_CODES = {name: row.split()[0] for row in _TABLE.split(",") for name in row.split()}


def language_code(name: str) -> str:
    """The two-letter code for `en-GB`, `eng` or `English`; an unknown name, in lower case."""
    base = re.split("[-_]", name.strip().lower())[0]
    return _CODES.get(base, base)


def is_language(name: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d_]+([-_][A-Za-z]{2,4})?", name)) and (
        language_code(name) in _CODES
    )
