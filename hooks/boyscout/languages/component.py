"""Vue and Svelte components, whose scripts are JavaScript or TypeScript."""

import re
from dataclasses import replace

from boyscout.languages import typescript
from boyscout.languages.base import Conditions

_SCRIPT_OR_COMMENT = (
    rb"""(?ms)<!--.*?(?:-->|\Z)|^[ \t]*<script\b((?:[^<>"']|"[^"]*"|'[^']*')*)(?<!/)>(.*?)(?:</script>|\Z)"""
)


def _scripts(data: bytes) -> bytes:
    code = bytearray(re.sub(rb"[^\n]", b" ", data))
    for match in re.finditer(_SCRIPT_OR_COMMENT, data):
        if match[2] and b"json" not in match[1]:
            code[match.start(2) : match.end(2)] = match[2]
    return bytes(code)


LANGUAGE = replace(
    typescript.LANGUAGE,
    name="component",
    suffixes=(".vue", ".svelte"),
    grammars=("typescript:language_typescript", "typescript:language_tsx"),
    extract_code=_scripts,
    top_level_is_state=True,
    # Markup may use an import under another spelling, as `<user-card>` uses `UserCard`.
    imported_names=None,
    conditions=Conditions(),
)
