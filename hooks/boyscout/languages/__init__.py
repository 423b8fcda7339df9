"""The languages that boyscout reads. Each is a module here that defines `LANGUAGE`, and none loads its grammar."""

from __future__ import annotations

from boyscout.assets import modules_of
from boyscout.languages.base import Language, word_set

__all__ = ["LANGUAGES", "SCRIPT_LANGUAGES", "Language", "language_of", "word_set"]

LANGUAGES: tuple[Language, ...] = tuple(
    module.LANGUAGE for module in modules_of(__name__, __path__) if hasattr(module, "LANGUAGE")
)
SCRIPT_LANGUAGES = ("javascript", "typescript", "tsx")
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower())
