"""Bilingual dictionaries, from files or Python values."""

from interlign.io.dictionaries.dictionary import Dictionary as Dictionary
from interlign.io.dictionaries.dictionary import dictionary_format as dictionary_format
from interlign.io.dictionaries.dictionary import dictionary_sources as dictionary_sources
from interlign.io.dictionaries.dictionary import read_dictionaries as read_dictionaries
from interlign.io.dictionaries.dictionary import read_dictionary as read_dictionary
