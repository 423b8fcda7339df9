"""C++."""

from dataclasses import replace

from boyscout.languages import c
from boyscout.languages.base import Phrases

LANGUAGE = replace(
    c.LANGUAGE,
    name="cpp",
    suffixes=(".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"),
    grammars=("cpp:language",),
    is_platform_variant=None,
    phrases=Phrases(boolean_comparison=("== true", "== false")),
    local_definition=r"^static\b",
)
