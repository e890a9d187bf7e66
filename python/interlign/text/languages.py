"""Which language a collection is in, from its script and its commonest words."""

from collections import Counter
from collections.abc import Mapping

import regex

UNKNOWN = "und"

# Languages that share a script, by their commonest words (model-written lists).
_COMMON_WORDS = {
    "af": "die van en in is nie te het wat vir op met om word aan hy",
    "ar": "في من على إلى أن التي عن الذي هذا مع هذه كان أو ما بين لا",
    "be": "і у на з да ў што па не як ад для але гэта яго быў",
    "bg": "на и в от за се да е с по са че като не през това",
    "ca": "de la i el a que en les els per amb és del un una va",
    "cs": "a se v na je že s z do o k pro ve jako nebo jsou",
    "cy": "y yn a i o ar mae ei yr ac wedi am gan oedd ond hefyd",
    "da": "og i af at er en til på det med for som den ikke blev kan",
    "de": "der die und in den von zu das mit ist des im für auf eine sie",
    "en": "the of and to in a is that for it with as was on by you",
    "eo": "la de kaj en estas al por kun ke ne estis pri el kiu tiu sur",
    "es": "de la el en y que los del las un por con una para es se",
    "et": "ja on ei et oli ka kui mis ning see või ta oma aga selle kes",
    "eu": "eta da ez bat du zen dira ere zuen izan edo baina bere dute hau egin",
    "fa": "و در به از که این را با است برای آن یک شده می های بود",
    "fi": "ja on ei että oli se hän joka tai myös ovat kun mutta sen kanssa sekä",
    "fr": "de la le et les des en du un une est dans que pour à sur",
    "ga": "an agus na a ar is i go ag le sa tá bhí ní leis sé",
    "gl": "de a o e que en do da un unha os non para no na é",
    "hi": "के में है की और से का को पर हैं एक ने यह लिए था भी",
    "hr": "je i u se na da za od su sa koji kao ili što iz bi",
    "hu": "a az és hogy nem is egy meg vagy volt van el csak ez amely között",
    "id": "yang dan di dari untuk dengan ini pada adalah dalam tidak ke itu oleh atau akan",
    "is": "og í að á er sem til um með af við var ekki fyrir það hann",
    "it": "di e il la che in è un per del della una con le non si",
    "kk": "және мен бұл үшін деп бір оның болып да де жылы бойынша немесе ол бар осы",
    "lt": "ir yra kad į su iš buvo tai ar kaip bet nuo jo apie arba taip",
    "lv": "un ir ar no par uz ka kas lai arī vai tā bija to pēc kā",
    "mk": "на и во од се за е со да што како го не ја кој ќе",
    "mr": "आहे आणि या हे व ते होते आहेत हा एक त्या तर करा किंवा मध्ये साठी",
    "ne": "र छ हो पनि यो मा भएको गर्न छन् एक लागि थियो गरेको तथा को वा",
    "nl": "de van het een en in is op te dat voor met die zijn niet wordt",
    "no": "og i av er en til på det som å for med den ikke ble kan",
    "pl": "w i na z się do nie jest że to o od przez jak dla oraz",
    "pt": "de a o e que do da em um uma para os não com no é",
    "ro": "de și în a la cu din o un este pe care pentru să nu sau",
    "ru": "и в на с не что по из к для как от это или был его",
    "sk": "a v sa na je z do s že o pre ako alebo sú aj bol",
    "sl": "je in v na se za z so da ki s pa tudi ali kot bil",
    "sq": "të e në dhe një i për me që nga është së më se nuk ka",
    "sr": "је и у се на да за од су са који као или што из би",
    "sv": "och i att en av som är på för med till den det inte ett har",
    "sw": "na ya wa kwa katika ni za la kama cha kuwa hii vya au pia hiyo",
    "tl": "ang ng sa na mga ay at isang ito para si hindi may ni o kung",
    "tr": "ve bir bu ile için de da olarak olan en çok daha veya gibi ise sonra",
    "uk": "і в на у з та що до не для як від за це або є",
    "ur": "کے میں کی ہے اور سے کا کو نے ہیں پر یہ ایک اس کہ تھا",
    "vi": "và của là các có trong được một cho không với này để người đã những",
    "yi": "די און פון אין איז דער צו א מיט ער האט אויף ניט זיך דאס וואס",
    "he": "של את על עם הוא זה או לא גם היא כי בין היה כל אם יש",
}
_SCRIPTS = {
    "ja": r"\p{Hiragana}\p{Katakana}",
    "zh": r"\p{Han}",
    "ko": r"\p{Hangul}",
    "th": r"\p{Thai}",
    "lo": r"\p{Lao}",
    "km": r"\p{Khmer}",
    "my": r"\p{Myanmar}",
    "si": r"\p{Sinhala}",
    "ta": r"\p{Tamil}",
    "te": r"\p{Telugu}",
    "kn": r"\p{Kannada}",
    "ml": r"\p{Malayalam}",
    "bn": r"\p{Bengali}",
    "gu": r"\p{Gujarati}",
    "pa": r"\p{Gurmukhi}",
    "or": r"\p{Oriya}",
    "el": r"\p{Greek}",
    "hy": r"\p{Armenian}",
    "ka": r"\p{Georgian}",
    "am": r"\p{Ethiopic}",
}
# Languages share these scripts; where no list matches, the one with the most speakers is likeliest.
_SHARED_SCRIPTS = {"ar": r"\p{Arabic}", "he": r"\p{Hebrew}", "hi": r"\p{Devanagari}"}
# Below this share of the running words, a list has matched by accident.
_LEAST_SHARE = 0.05
# Function words make up about this much of a text, so a script's share counts as much.
_SCRIPT_WORTH = 0.4


def rank_languages(counts: Mapping[str, int]) -> list[tuple[str, float]]:
    """Likely languages with their scores, best first, from the counts of the commonest words."""
    total = max(sum(counts.values()), 1)
    scores: Counter[str] = Counter()
    scripts = _SCRIPTS | _SHARED_SCRIPTS
    script = regex.compile("|".join(f"(?P<{code}>[{s}])" for code, s in scripts.items()))
    for word, count in counts.items():
        if match := script.match(word):
            scores[match.lastgroup or UNKNOWN] += count
    if scores["ja"] > scores["zh"] / 5:
        scores["ja"] += scores.pop("zh", 0)
    shares = {code: _SCRIPT_WORTH * count / total for code, count in scores.items()}
    for code, words in _COMMON_WORDS.items():
        found = [counts.get(word, 0) / total for word in words.split()]
        # Many of a list's words say more than one very common word that languages share.
        by_script = _LEAST_SHARE * (scores[code] > total / 2)
        shares[code] = max(sum(share**0.5 for share in found) ** 2 / len(found), by_script)
    likely = [(code, share) for code, share in shares.items() if share >= _LEAST_SHARE]
    return sorted(likely, key=lambda item: -item[1]) or [(UNKNOWN, 0.0)]


def detect_languages(source: Mapping[str, int], target: Mapping[str, int]) -> tuple[str, str]:
    """The languages of two collections, which differ unless nothing speaks for that.

    Untranslated text can outweigh a side's own language.
    """
    first, second = rank_languages(source), rank_languages(target)
    if first[0][0] == second[0][0]:
        weaker, stronger = sorted((first, second), key=lambda ranked: ranked[0][1])
        others = dict(stronger)
        weaker[:] = [
            item for item in weaker[1:] if item[1] > 3 * others.get(item[0], 0.02)
        ] or weaker
    return first[0][0], second[0][0]
