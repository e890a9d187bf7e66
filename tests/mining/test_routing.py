import random

import pytest

from interlign.io.locales import Locale, locale_of, url_locales
from interlign.mining.result import CAUSES
from interlign.mining.routing import route_site
from interlign.mining.site import Site, SitePage

FRENCH_MENU = "\nPage précédente\nPage suivante\nRetour au début"


def routed(pages, languages="en de"):
    """Pages are {id: text} or {id: (text, declared language)}; gives each a language or a cause."""
    names = languages.split()
    site = []
    for key, value in pages.items():
        text, tag = (value, None) if isinstance(value, str) else value
        site.append(SitePage(key, text, text, key if "/" in key else None, tag and locale_of(tag)))
    _, places = route_site(Site(site), list(map(locale_of, names)))
    return {key: CAUSES.get(p) or names[p] for key, p in zip(pages, places.tolist(), strict=True)}


def long(town, code, names):
    return "\n".join(town.text(name, code) for name in names)


@pytest.mark.parametrize(("original", "other"), [("en", "de"), ("de", "en")])
def test_a_partial_translation_counts_for_its_own_text(town, original, other):
    first, *rest = town.names[:5]
    partial = town.text(first, other) + "\n" + long(town, original, rest)
    pages = {"a": long(town, original, town.names[:5]), "b": partial, "again": partial + "\n12:30"}
    assert routed(pages) == {"a": original, "b": other, "again": other}


def test_a_partial_translation_that_nobody_asked_for_is_no_original(town):
    rest = long(town, "en", town.names[1:])
    pages = {code: f"{town.text('ferry', code)}\n{rest}" for code in ("en", "fr")}
    assert routed(pages) == {"en": "en", "fr": "another language"}


def test_a_quotation_leaves_a_page_its_language(town):
    quotation = "\n" + town.text("market", "fr")
    pages = {code: long(town, code, town.names[3:]) + quotation for code in ("en", "de")}
    assert routed(pages) == {"en": "en", "de": "de"}


@pytest.mark.parametrize("sign", ["url", "declared", "menus", "title"])
def test_a_fallback_gives_way_to_its_original(town, sign):
    pages = {name: town.text(name, "en") for name in town.names}
    text = long(town, "en", town.names)
    original, copy = {
        "url": (("x/en/a", text), ("x/fr/a", text)),
        "declared": (("a", (text, "en")), ("b", (text, "fr"))),
        "menus": (("a", text), ("b", text + FRENCH_MENU)),
        "title": (("a", "The island in the winter\n" + text), ("b", "冬の島\n" + text)),
    }[sign]
    pages |= {f"x/fr/{name}": town.text(name, "fr") + FRENCH_MENU for name in town.names[:3]}
    for order in ([original, copy], [copy, original]):
        found = routed(dict(order) | pages)
        assert (found[original[0]], found[copy[0]]) == ("en", "untranslated copy")
    assert routed(dict([copy]))[copy[0]] == "en"


@pytest.mark.parametrize("seed", range(3))
def test_pages_from_one_template_all_stay(town, seed):
    chance, pages = random.Random(seed), {}
    facts = [
        [
            "Zanussi Lavamat",
            "Green Hill",
            "Ikea Kallax",
            "Bosch Serie",
            "Château Margaux",
            "Xiaomi",
        ],
        ["Rosso Corsa", "Dark blue", "White", "Beige", "Anthrazit"],
        ["Milano", "New York", "São Paulo", "Köln", "Aix-en-Provence"],
        ["230 V", "In stock", "XL", "Sold out"],
    ]
    for k in range(80):
        lines = [chance.choice(values) for values in facts]
        for code in ("en", "de", "fr"):
            pages[f"x/{len(pages)}"] = "\n".join([*lines, town.text(town.names[k % 3], code)])
    assert "untranslated copy" not in routed(pages).values()


@pytest.mark.parametrize("code", ["en", "de"])
def test_versions_of_a_document_all_stay(town, code):
    text = long(town, code, town.names[:5])
    additions = "", town.text("school", code), town.paragraphs("taxes", "en")[0]
    assert set(routed({str(k): f"{text}\n{new}" for k, new in enumerate(additions)}).values()) == {
        code
    }


def test_a_claim_decides_only_what_the_text_leaves_open(town):
    pages = {
        "short": ("Kontakt", "de"),
        "wrong": (town.text("ferry", "de"), "en"),
        "sorbian": ("Wšitcy čłowjekojo su wot naroda swobodni a su jenacy po dostojnosći.", "hsb"),
        "blank": (" ", "de"),
    }
    found = routed(pages, "en de pl cs hsb")
    assert found == {"short": "de", "wrong": "de", "sorbian": "hsb", "blank": "no text"}


def test_a_language_that_the_detector_lacks_gets_the_rest(town):
    pages = {"a": town.text("ferry", "de"), "b": "Wšitcy čłowjekojo su wot naroda swobodni."}
    assert routed(pages, "de hsb") == {"a": "de", "b": "hsb"}


def test_one_regional_edition_of_a_page_is_kept(town):
    ferry, forest = town.text("ferry", "en"), town.text("forest", "en")
    pages = {
        "x/en-gb/a": ferry,
        "x/en-us/a": ferry.replace("harbour", "harbor"),
        "x/en-us/b": forest,
    }
    other = "another regional edition"
    assert list(routed(pages).values()) == [other, "en", "en"]
    assert list(routed(pages, "en-GB de").values()) == ["en-GB", other, "en-GB"]
    assert list(routed(pages, "de en-GB en-US").values()) == ["en-GB", "en-US", "en-US"]


def test_an_error_page_counts_once():
    pages = {f"x/{k}": "We are sorry, but the page that you asked for is gone." for k in range(6)}
    assert list(routed(pages).values()) == ["en", *["repeated short text"] * 5]


@pytest.mark.parametrize(
    ("url", "locale"),
    [
        ("https://x.org/de/what-it-is.html", Locale("de")),
        ("https://de.x.org/a", Locale("de")),
        ("https://x.org/a?id=3&lang=pt_BR", Locale("pt", "br")),
        ("https://x.org/index.html.de", Locale("de")),
        ("reports/2024 (German).pdf", Locale("de")),
        ("guide.zh-TW.docx", Locale("zh", "hant")),
        ("docs/manual-fr/a.pdf", Locale("fr")),
        ("https://x.org/how-to-do-it/", None),
        ("https://www.example.de/news/1.html", None),
    ],
)
def test_urls_name_languages(url, locale):
    assert next(url_locales(url, frozenset()), [None])[0] == locale


def test_one_format_of_a_document_is_kept(town):
    text = long(town, "de", town.names[:4])
    pages = {
        "a.pdf": text.replace(", ", ",\n") + "\nSeite 1",
        "a.docx": text,
        "a.html": town.text(town.names[0], "de"),
        "b.pdf": text,
    }
    assert list(routed(pages).values()) == ["copy in another format", "de", "de", "de"]


def test_versions_of_a_partial_translation_all_stay(town):
    text = long(town, "de", town.names[2:])
    menu = "\nDownload the new version\nHow to upgrade your system\nWhat is new in this release"
    pages = {f"en{k}": town.text(name, "en") + menu for k, name in enumerate(town.names[2:6])}
    pages["old"] = f"{text}\n{town.paragraphs(town.names[0], 'en')[0]}"
    pages["new"] = f"{text}\n{town.paragraphs(town.names[1], 'en')[0]}{menu}"
    found = routed(pages)
    assert found["old"] == found["new"] == "de"
