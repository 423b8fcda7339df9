"""A small project with a sloppy staged change, and refactorers that edit it by script."""

import shlex
import sys
from dataclasses import dataclass

from tests.project import Project

PYTHON = f"{shlex.quote(sys.executable)} -S"
CLEAN = '''\
"""A shop."""

import json
from math import floor

RATE = 20


def total(prices, member):
    return sum(prices)


def tax(amount):
    return floor(amount * RATE / 100)


def greeting():
    return "it's open"
'''
BODY = """\
    # Staff pay in full, because the till cannot tell them apart.
    result = sum(prices)
    if member:
        if result > 100:
            result -= 10
    return result
"""
NESTED = "    if member:\n        if result > 100:\n            result -= 10\n"
JOINED = "    if member and (result > 100):\n        result -= 10\n"
SLOPPY = CLEAN.replace("    return sum(prices)\n", BODY)
MENDED = SLOPPY.replace(NESTED, JOINED)
TESTS = """\
from shop import total


def test_total():
    assert total([101], True) == 91
    assert total([100], True) == 100
    assert total([101], False) == 101


if __name__ == "__main__":
    test_total()
"""
FILES = {"shop.py": CLEAN, "test_shop.py": "", "other.py": "LIMIT = 1\n"}
PRELUDE = f"""\
import os, subprocess, sys, time

def edit(old, new, path="shop.py"):
    text = open(path, encoding="latin-1").read()
    assert old in text, old
    open(path, "w", encoding="latin-1").write(text.replace(old, new))

def write(path, text):
    open(path, "w").write(text)

def sh(line):
    subprocess.run(line, shell=True, check=True)

def mend():
    edit({NESTED!r}, {JOINED!r})

"""


@dataclass
class Shop:
    project: Project

    def configure(self, refactorer=None, **settings):
        """`refactorer` is Python, which may call the functions of PRELUDE."""
        settings.setdefault("test_command", f"{PYTHON} test_shop.py")
        if refactorer:
            settings["refactor_command"] = self.script("refactorer", refactorer)
        lines = (f"{name} = '''{value}'''\n" for name, value in settings.items() if value)
        self.project.commit({**FILES, ".boyscout.toml": "".join(lines)})
        return self

    def script(self, name, code):
        file = self.outside(f"{name}.py")
        file.write_text(PRELUDE + code)
        return f"{PYTHON} {shlex.quote(str(file))}"

    def outside(self, name):
        return self.project.root.parent / name

    def stage(self, files=None):
        self.project.stage({"shop.py": SLOPPY, "test_shop.py": TESTS, **(files or {})})
        return self

    def check(self, *args, **env):
        """The report, once it is seen that the index is as it was and no temporary file is left."""
        temporary = self.outside("temporary")
        temporary.mkdir(exist_ok=True)
        index = self.project.git("ls-files", "--stage")
        report = self.project.check(*args, TMPDIR=str(temporary), **env)
        assert self.project.git("ls-files", "--stage") == index
        assert not list(temporary.iterdir())
        return report

    def edits(self):
        return self.project.git("diff", "--name-only") + self.project.git("ls-files", "--others", "--exclude-standard")
