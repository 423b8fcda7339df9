"""TypeScript with JSX, which has a grammar of its own."""

from dataclasses import replace

from boyscout.languages import typescript

LANGUAGE = replace(
    typescript.LANGUAGE,
    name="tsx",
    suffixes=(".tsx",),
    grammars=("typescript:language_tsx",),
)
