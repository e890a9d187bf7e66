"""What a run found, in words, and the likeliest cause where it found nothing."""

import logging

import numpy as np

from interlign.lexicon import builtin
from interlign.mining.result import MiningResult
from interlign.mining.routing import Aside

_LISTED_LANGUAGES = 8
_LABELS = {
    Aside.LANGUAGE: ("in another language", "in other languages"),
    Aside.FALLBACK: ("untranslated copy", "untranslated copies"),
    Aside.EDITION: ("of another regional edition", "of other regional editions"),
    Aside.FORMAT: ("copy in another format", "copies in other formats"),
    Aside.REPEAT: ("repeated short text", "repeated short texts"),
    Aside.EMPTY: ("without text", "without text"),
}

_log = logging.getLogger("interlign")


def log_summary(result: MiningResult, no_lexicon: bool) -> None:
    routes, counts = result.routes, [len(result.routes.rows(k)) for k in range(len(result) + 1)]
    own = ", ".join(f"{n:,} {name}" for name, n in zip(result.languages, counts, strict=True))
    _log.info("%s: %s", counted(len(result.pages), "page"), own)
    aside = [
        f"{count:,} {aside_label(why, count)}"
        + f" ({listed_languages(result)})" * (why == Aside.LANGUAGE)
        for why in _LABELS
        if (count := len(routes.rows(why)))
    ]
    if unread := len(result.pages.collection.left_out):
        aside.append(f"{unread:,} not read")
    if aside:
        _log.info("set aside: %s", ", ".join(aside))
    for place, (name, pair) in enumerate(result.items(), 1):
        pairs = counted(len(pair.documents), "document pair")
        _log.info("%s: %s, %s", name, pairs, counted(len(pair.sentences), "sentence pair"))
        if not len(pair.sentences):
            _log.warning("%s is empty: %s", name, why_empty(result, place))
        lacking = builtin.lacking(pair.sentences.languages)
        if lacking and counts[0] and counts[place] and not no_lexicon:
            _log.info(
                "the built-in lexicon lacks %s; a dictionary (-d) helps", " and ".join(lacking)
            )


def aside_label(why: Aside, count: int) -> str:
    """What follows a count of such pages."""
    return _LABELS[why][count != 1]


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def listed_languages(result: MiningResult) -> str:
    others = result.other_languages()
    named = [f"{count:,} {code}" for code, count in others.most_common(_LISTED_LANGUAGES)]
    return ", ".join(named) + ", ..." * (len(others) > _LISTED_LANGUAGES)


def why_empty(result: MiningResult, place: int) -> str:
    pair, names = list(result.values())[place - 1], (result.languages[0], result.languages[place])
    groups = [result.pages.groups()[result.routes.rows(k)] for k in (0, place)]
    if absent := [name for name, own in zip(names, groups, strict=True) if not len(own)]:
        return f"no page is in {' or '.join(absent)}"
    if not np.isin(groups[0], groups[1]).any():
        return (
            f"no domain or group has pages in both {' and '.join(names)}; "
            "--group-by none pairs across them"
        )
    if len(pair.documents):
        return "the paired documents have no translated sentences"
    if len(pair.all_scores) and pair.all_scores.max() >= 0.5:
        return "the minimum score is too high"
    return "the pages do not seem to translate each other"
