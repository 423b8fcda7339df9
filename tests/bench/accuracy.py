"""How often the built-in judge blocks labelled commits, beside lizard and complexipy.

    python -m tests.bench.accuracy COMMITS.tsv CLONES [--verbose]

The table has the columns repository, commit, path and label (ordinary, cleanup or worse). A case is that path at the
commit and at its parent, in CLONES/NAME for the repository OWNER/NAME. A reversed clean-up counts as a drop.
"""

import argparse
import csv
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import complexipy
import lizard

from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.values import Change, Source
from tests.judges.builtin.verdicts import judge

PEER_LIMIT = 15
GROUPS = {"ordinary": "blocks ordinary", "cleanup": "blocks clean-ups", "drop": "catches drops"}


class Case(NamedTuple):
    group: str
    repo: Repo
    base: str
    change: Change


def cases(table, clones):
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        repo, path = Repo.find(clones / row["repository"].rpartition("/")[2]), row["path"]
        commits = [repo.commit(row["commit"] + "^"), repo.commit(row["commit"])]
        if not all(commits):
            raise SystemExit(f"{repo.root} lacks {row['commit']} or its parent: fetch its whole history")
        blobs = repo.blobs(f"{commit}:{path}" for commit in commits)
        before, after = (Source(path, blobs[name]) if (name := f"{each}:{path}") in blobs else None for each in commits)
        yield Case("drop" if row["label"] == "worse" else row["label"], repo, commits[0], Change(before, after))
        if row["label"] == "cleanup":
            yield Case("drop", repo, commits[1], Change(after, before))


def lizard_scores(source):
    functions = lizard.analyze_file.analyze_source_code(source.path, source.text).function_list if source else ()
    return {function.name: function.cyclomatic_complexity for function in functions}


def complexipy_scores(source):
    functions = complexipy.code_complexity(source.text).functions if source else ()
    return {function.name: function.complexity for function in functions}


def ratchet(scores, change):
    before, after = map(scores, change)
    return any(score > max(PEER_LIMIT, before.get(name, 0)) for name, score in after.items())


def peers(change):
    yield "lizard, any function over 15", ratchet(lizard_scores, change._replace(before=None))
    yield "lizard as a ratchet", ratchet(lizard_scores, change)
    if change.path.endswith(".py"):
        try:
            yield "complexipy as a ratchet (Python)", ratchet(complexipy_scores, change)
        except ValueError:
            print(f"complexipy cannot parse {change.path}, so that case is left out of its row")


def measure(all_cases, cache, verbose):
    blocked, seen = Counter(), Counter()
    for case in all_cases:
        checklist = judge([case.change], case.repo, cache, case.base).checklist
        if verbose and checklist:
            print(case.group, case.base[:10], *(f"\n  {each.path}:{each.line} {each.problem}" for each in checklist))
        for rule, blocks in (("boyscout, built-in judge", bool(checklist)), *peers(case.change)):
            seen[rule, case.group] += 1
            blocked[rule, case.group] += blocks
    return blocked, seen


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print the checklist of each blocked case")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        blocked, seen = measure(cases(args.table, args.clones), Cache(Path(folder)), args.verbose)
    print("| rule |", " | ".join(GROUPS.values()), "|\n|---|---|---|---|")
    for rule in dict.fromkeys(rule for rule, _ in seen):
        print(f"| {rule} |", " | ".join(f"{blocked[rule, group]}/{seen[rule, group]}" for group in GROUPS), "|")


if __name__ == "__main__":
    main()
