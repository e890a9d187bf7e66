"""From what the user names to a collection, its grouping, the languages and their dictionaries."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from interlign.corpus.shuffle import Grouping
from interlign.documents.partitions import ByField
from interlign.errors import InputError
from interlign.io.collections import Collection, open_collection
from interlign.io.dictionaries import Dictionary, read_dictionaries
from interlign.io.languages import checked_language
from interlign.io.locales import Locale, locale_of
from interlign.io.writers.tmx import language_tag
from interlign.mining.routing import AllTogether, ByDomain
from interlign.options.mine import MineOptions
from interlign.text.languages import confusable, guess_language


class Language(NamedTuple):
    name: str
    """As outputs have it: `de`, `pt-BR`."""
    code: str
    locale: Locale


def checked_languages(names: Sequence[str]) -> list[Language]:
    if isinstance(names, str) or not isinstance(names, Sequence) or len(names) < 2:
        given = " ".join(map(str, names)) if isinstance(names, tuple | list) else names
        raise InputError(f"languages must be two or more codes, such as en de, not {given!r}")
    codes = list(map(checked_language, names))
    locales = list(map(locale_of, names))
    for k, locale in enumerate(locales):
        if locale in locales[:k]:
            raise InputError(f"languages names {codes[k]} twice")
    return list(map(Language, map(language_tag, names), codes, locales))


def as_paths(inputs: Any) -> Any:
    """A list of strings is paths if any of them exists or none has a space; else it is texts."""
    if isinstance(inputs, list | tuple) and all(isinstance(x, str | os.PathLike) for x in inputs):
        names = list(map(os.fspath, inputs))
        if any(map(os.path.exists, names[:100])) or all(
            x.isascii() and " " not in x for x in names
        ):
            return list(map(Path, names))
    return inputs


def open_inputs(inputs: Any, options: MineOptions) -> tuple[Collection, Grouping]:
    field, fields = options.group_by, []
    grouping: Grouping = AllTogether() if field == "none" else ByDomain()
    if field not in (None, "none"):
        grouping, fields = ByField(field), [field]
    collection = open_collection(
        inputs, name="inputs", language="*", fields=fields, **options.reading
    )
    return collection, grouping


def dictionaries_for(
    sources: list[Any], languages: Sequence[Language], encoding: str | None
) -> list[list[Dictionary]]:
    """Those of each language but the first. One whose language is unclear serves all."""
    first, *others = (language.code for language in languages)

    def serves(dictionary: Dictionary, code: str) -> bool:
        own = dictionary.languages or [
            guess_language(column).code for column in (dictionary.source, dictionary.target)
        ]
        meant = [c for c in others if any(confusable(c, x) and x != first for x in own)]
        return code in meant or not meant

    return [
        [
            dictionary
            for dictionary in read_dictionaries(sources, languages=(first, code), encoding=encoding)
            if len(others) == 1 or serves(dictionary, code)
        ]
        for code in others
    ]
