"""Prints a table of clean-up commits, picked by their messages alone, for the accuracy benchmark.

    python -m tests.bench.cleanups CLONE... [--most 25] > CLEANUPS.tsv

A commit is taken if its subject says that it refactors, simplifies, de-duplicates or extracts, and it edits exactly one
file of code other than tests. Nobody has checked that the code got better, so not every reversed row is a real drop.
"""

import argparse
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from boyscout.git import Repo
from boyscout.languages import is_test, language_of

CLEANS_UP = re.compile(r"\b(refactor|simplif|de-?dup|extract\b|(remove|reduce|avoid) (\w+ )?duplicat)", re.IGNORECASE)
DOES_MORE = re.compile(r"\b(fix|revert|tests?|specs?|docs?|examples?|add)\b", re.IGNORECASE)


def only_edited_file(repo: Repo, commit: str) -> str | None:
    pairs = [pair for pair in repo.between(f"{commit}^", commit) if is_product_code((pair.after or pair.before).path)]
    if len(pairs) == 1 and all(pairs[0]) and pairs[0].before.path == pairs[0].after.path:
        return pairs[0].after.path
    return None


def is_product_code(path: str) -> bool:
    return language_of(path) is not None and not is_test(path)


def cleanups(repo: Repo) -> Iterator[tuple[str, str]]:
    """The newest first."""
    for line in repo.line("log", "--no-merges", "--min-parents=1", "--format=%H %s").split("\n"):
        commit, _, subject = line.partition(" ")
        if CLEANS_UP.search(subject) and not DOES_MORE.search(subject) and (path := only_edited_file(repo, commit)):
            yield commit, path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--most", type=int, default=25, help="rows for each project")
    args = parser.parse_args()
    print("repository", "commit", "path", "label", sep="\t")
    for clone in args.clones:
        for commit, path in islice(cleanups(Repo.find(clone)), args.most):
            print(clone.name, commit, path, "cleanup", sep="\t")


if __name__ == "__main__":
    main()
