"""Looking words up, whatever their language."""

import unicodedata
from functools import cache

from . import words


def plain(text: str) -> str:
    """Without accents, and with full-width letters and digits as ordinary ones."""
    if text.isascii():
        return text
    parts = unicodedata.normalize("NFKD", text).replace("ı", "i")
    return unicodedata.normalize("NFC", "".join(part for part in parts if not unicodedata.combining(part)))


def squeeze(text: str) -> str:
    """Letters and digits alone, without case or accents. Text that has neither, such as "=", stays."""
    text = plain(text[:200]).casefold()
    return "".join(filter(str.isalnum, text)) or text.strip()


def _listed(table: dict[str, dict[str, str]], meaning: str) -> list[str]:
    return [word for language in table.values() for word in language.get(meaning, "").split()]


@cache
def header_words(meaning: str) -> frozenset[str]:
    return frozenset(map(squeeze, _listed(words.HEADERS, meaning)))


@cache
def cell_words(meaning: str) -> frozenset[str]:
    return frozenset(map(squeeze, _listed(words.CELLS, meaning)))


@cache
def header_meanings() -> dict[str, frozenset[str]]:
    """Every word of a header, with all that it can mean."""
    found: dict[str, frozenset[str]] = {}
    for meaning in {meaning for language in words.HEADERS.values() for meaning in language}:
        for word in header_words(meaning):
            found[word] = found.get(word, frozenset[str]()) | {meaning}
    return found
