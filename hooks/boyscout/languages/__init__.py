"""The languages that boyscout reads. Each is a module here that defines `LANGUAGE`, and none loads its grammar."""

from __future__ import annotations

from collections.abc import Iterable

from boyscout.assets import modules_of
from boyscout.languages.base import Language, word_set

__all__ = ["LANGUAGES", "Language", "kindred_suffixes", "language_of", "word_set"]

LANGUAGES: tuple[Language, ...] = tuple(
    module.LANGUAGE for module in modules_of(__name__, __path__) if hasattr(module, "LANGUAGE")
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower())


def kindred_suffixes(paths: Iterable[str]) -> list[str]:
    """The suffixes of the files whose functions these files can call, such as `.ts` from `.tsx`."""
    families = {language.family or language.name for language in map(language_of, paths) if language}
    kindred = [language for language in LANGUAGES if (language.family or language.name) in families]
    return sorted(suffix for language in kindred for suffix in language.suffixes)
