"""The share of a project's string literals that masking touches: python tests/bench/masking.py CLONE..."""

import subprocess
import sys
from pathlib import Path

from boyscout.languages import language_of
from boyscout.redact import MASK
from boyscout.syntax.nodes import descendants
from boyscout.syntax.parse import parsed
from boyscout.syntax.secrets import masked_text
from boyscout.values import Source, Unjudgeable


def count_literals(source):
    tree, syntax = parsed(source)
    return sum(syntax.role(node) == "string" for node in descendants(tree.root_node))


def measure(clone):
    literals = masked = 0
    paths = subprocess.check_output(["git", "ls-files", "-z"], cwd=clone, text=True).split("\0")
    for path in filter(language_of, paths):
        source = Source(path, (clone / path).read_bytes())
        try:
            literals += count_literals(source)
        except Unjudgeable:
            continue
        for line, shown in zip(source.lines, masked_text(source).split("\n"), strict=True):
            masked += shown.count(MASK)
            if line != shown:
                print(f"{path}: {line.strip()[:160]}", file=sys.stderr)
    print(f"{clone.name}: {masked} masks in {literals} literals, {masked / literals:.2%}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        measure(Path(argument))
