"""Tables of code that a check faults, beside the nearest code that it does not."""

import pytest

from boyscout.rules import RULES

FRAMES = {
    "py": "def run(a, b):\n    @\n",
    "js": "export function run(a, b) {\n    @\n}\n",
    "ts": "export function run(a: A, b: B) {\n    @\n}\n",
    "java": "class Job {\n  Object run(A a, B b) {\n    @\n  }\n}\n",
    "go": "package job\n\nfunc Run(a A, b B) error {\n    @\n}\n",
    "rs": "pub fn run(a: A, b: B) -> R {\n    @\n}\n",
    "c": "int run(int a, int b) {\n    @\n}\n",
    "cpp": "int run(A a, B b) {\n    @\n}\n",
    "cs": "class Job {\n  object Run(A a, B b) {\n    @\n  }\n}\n",
    "rb": "def run(a, b)\n    @\nend\n",
    "php": "<?php\nfunction run($a, $b) {\n    @\n}\n",
    "kt": "fun run(a: A, b: B): Any {\n    @\n}\n",
}


def lines(template, count):
    return "\n".join(template.format(n=n) for n in range(count))


def in_functions(rows):
    """Takes rows whose code is the body of a function, and gives rows of whole files."""
    return [
        (check, suffix, *(FRAMES[suffix].replace("@", body.replace("\n", "\n    ")) for body in bodies))
        for check, suffix, *bodies in rows
    ]


def each_of(rows):
    return pytest.mark.parametrize("check, suffix, bad, good", rows, ids=[f"{row[0]}-{row[1]}" for row in rows])


def faults(verdict, check):
    """What a check reported. Below its limit a measure may be a nit, which does not count here."""
    found = [issue for issue in verdict.issues if issue.severity != "nit" or not RULES[check].weight]
    return [each for each in (*found, *verdict.findings) if each.check == check]
