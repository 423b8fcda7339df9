"""TypeScript."""

from dataclasses import replace

from boyscout.languages import javascript

LANGUAGE = replace(
    javascript.LANGUAGE,
    name="typescript",
    suffixes=(".ts", ".mts", ".cts"),
    grammars=("typescript:language_typescript",),
    last_definition_wins=False,
)
