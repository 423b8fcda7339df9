"""How many of a project's latest commits, each taken whole, the built-in judge would have blocked.

    python -m tests.bench.history CLONE... [--commits 300] [--verbose]

Merges are left out, and so are commits that touch no code which the judge reads.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from boyscout.changes import selection
from boyscout.changes.file_filter import FileFilter
from boyscout.changes.load import load
from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from tests.judges.builtin.verdicts import judge

COLUMNS = ("commits with code", "blocked", "new files", "new files blocked", "files not read")


def verdicts(repo, count, cache):
    for commit in repo.line("rev-list", "--no-merges", "--min-parents=1", f"--max-count={count}", "HEAD").split():
        found = load(repo, selection.of_commit(repo, commit), FileFilter((), Rubrics(), has_model=False))
        if found.changes:
            yield commit, judge(found.changes, repo, cache, found.base)


def tally(verdict):
    new = {file.path for file in verdict.files if file.before is None}
    blamed = {issue.path for issue in verdict.checklist}
    counts = (1, bool(blamed), len(new), len(new & blamed), sum(skip.named for skip in verdict.skipped))
    return dict(zip(COLUMNS, counts, strict=True))


def measure(clone, args, cache):
    total = Counter()
    for commit, verdict in verdicts(Repo.find(clone), args.commits, cache):
        total.update(tally(verdict))
        if args.verbose and verdict.checklist:
            print(commit[:10], *(f"\n  {issue.path}:{issue.line} {issue.problem}" for issue in verdict.checklist))
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--verbose", action="store_true", help="print the checklist of each blocked commit")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        totals = {clone.name: measure(clone, args, Cache(Path(folder))) for clone in args.clones}
    print("| project |", " | ".join(COLUMNS), "|\n" + "|---" * (len(COLUMNS) + 1) + "|")
    for name, total in {**totals, "all": sum(totals.values(), Counter())}.items():
        print(f"| {name} |", " | ".join(str(total[column]) for column in COLUMNS), "|")


if __name__ == "__main__":
    main()
