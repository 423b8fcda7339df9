"""Features written well and badly, one file of them for each language.

A file starts with the module as it was, in which @FEATURE marks the place for more. Each section after that is
headed `--- CHECK: title`, or `--- passes: title` for one that no check should stop.
"""

from pathlib import Path
from typing import NamedTuple

from boyscout.languages import language_of

FOLDER = Path(__file__).with_name("samples")
COMPONENT = '<script lang="ts">\n%s\n</script>\n\n<template>\n  <p>{{ total }}</p>\n</template>'
SUFFIXES = {"tsx": "ts", "vue": "ts", **{file.stem: file.stem for file in sorted(FOLDER.glob("*.txt"))}}


class Feature(NamedTuple):
    path: str
    check: str
    module: str
    code: str

    @property
    def before(self):
        return self.module.replace("@FEATURE", "")

    @property
    def after(self):
        return self.module.replace("@FEATURE", self.code)

    def __str__(self):
        return f"{self.path}-{self.check}"


def _features(suffix, stem):
    module, *sections = (FOLDER / f"{stem}.txt").read_text(encoding="utf-8").split("\n--- ")
    frame = COMPONENT if suffix == "vue" else "%s"
    for section in sections:
        heading, _, code = section.partition("\n")
        yield Feature(f"src/shop.{suffix}", heading.partition(":")[0], frame % module + "\n", code.rstrip())


FEATURES = [feature for suffix, stem in SUFFIXES.items() for feature in _features(suffix, stem)]
FEATURES = [each for each in FEATURES if each.check != "global-state" or not language_of(each.path).top_level_is_state]
CLEAN = [feature for feature in FEATURES if feature.check == "passes"]
SLOPPY = [feature for feature in FEATURES if feature.check != "passes"]
