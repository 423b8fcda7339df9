"""How often the model judge blocks, beside the rule "any criterion scores lower" on the same judgments.

    python -m tests.bench.model corpus COMMITS.tsv CLONES [--seed 1] [--skip 0] [--take 60]
    python -m tests.bench.model features
    python -m tests.bench.model quixbugs CLONE

BOYSCOUT_MODEL and OPENAI_BASE_URL name the model. `corpus` shuffles the rows of the table that accuracy.py reads, and
takes a slice of them. Each run has a cache of its own, so `--verdicts FILE` on a second run counts the changed minds.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

import tomli

from boyscout.git import Repo, git, neutral_environment
from boyscout.records import Records
from boyscout.runs.session import opened
from boyscout.scope.changes import ChangeSet
from boyscout.values import Change, Source, digest
from tests.bench.accuracy import Case, cases


def corpus(args, _):
    # A clean-up and its reverse are one row, and stay together.
    rows = [list(row) for _, row in groupby(cases(args.table, args.clones), lambda case: frozenset(case.change))]
    random.Random(args.seed).shuffle(rows)
    return [case for row in rows[args.skip : args.skip + args.take] for case in row]


def features(_, empty):
    table = tomli.loads(Path(__file__).with_name("features.toml").read_text(encoding="utf-8"))
    for feature in table["feature"]:
        before, *forms = (Source(feature["path"], feature[form].encode()) for form in ("before", "clean", "sloppy"))
        for group, after in zip(("clean feature", "sloppy feature"), forms, strict=True):
            yield Case(group, empty, empty.empty_tree(), Change(before, after))


def quixbugs(args, empty):
    for fixed, buggy in programs(args.clone):
        yield Case("buggy", empty, empty.empty_tree(), Change(None, buggy))
        yield Case("fixed", empty, empty.empty_tree(), Change(None, fixed))


def programs(clone):
    """Both versions of each program under the buggy one's description. The notes below a fix give it away."""
    for file in sorted((clone / "correct_python_programs").glob("*.py")):
        texts = [path.read_text(encoding="utf-8") for path in (file, clone / "python_programs" / file.name)]
        codes = [text.partition('"""')[0].strip() + "\n" for text in texts]
        description = '"""' + texts[1].split('"""')[1] + '"""\n' if '"""' in texts[1] else ""
        if codes[0] != codes[1] and not file.stem.endswith("_test") and file.stem != "node":
            yield [Source(file.name, f"{description}\n{code}".encode()) for code in codes]


def ruled(case):
    with tempfile.TemporaryDirectory() as cache, opened(Records(case.repo, Path(cache)), case.base) as session:
        if not session.gate.model:
            raise SystemExit("set BOYSCOUT_MODEL")
        return session.gate.rule(ChangeSet((case.change,), frozenset([case.change.path]), case.base))


def marks(result):
    lower = any(file.before and file.after[name] < file.before[name] for file in result.files for name in file.after)
    return {"cases": 1, "blocked": result.verdict == "drop", "scores lower": lower, "finding": bool(result.findings)}


def name_of(case):
    return digest(case.group, *(side.data for side in case.change if side))


def explain(case, result):
    print(case.group, case.base[:10], case.change.path, result.verdict)
    for item in (*result.checklist, *result.findings):
        print(f"    {type(item).__name__} {item.line}: {item.problem}")


def compare_verdicts(file, verdicts):
    if not file.exists():
        file.write_text(json.dumps(verdicts), encoding="utf-8")
        return
    earlier = json.loads(file.read_text(encoding="utf-8"))
    both = earlier.keys() & verdicts.keys()
    print(f"\nthe same verdict as before: {sum(earlier[name] == verdicts[name] for name in both)}/{len(both)}")


def parse(argv=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--verbose", action="store_true", help="print each case's checklist and findings")
    parser.add_argument("--verdicts", type=Path, help="save the verdicts here, or compare with those it holds")
    suites = parser.add_subparsers(required=True)
    own = {suite: suites.add_parser(suite.__name__) for suite in (corpus, features, quixbugs)}
    for suite, subparser in own.items():
        subparser.set_defaults(suite=suite)
    own[corpus].add_argument("table", type=Path)
    own[corpus].add_argument("clones", type=Path)
    for name, default in (("seed", 1), ("skip", 0), ("take", 60)):
        own[corpus].add_argument(f"--{name}", type=int, default=default)
    own[quixbugs].add_argument("clone", type=Path)
    return parser.parse_args(argv)


def main():
    args, totals, verdicts = parse(), {}, {}
    with tempfile.TemporaryDirectory() as folder:
        git(Path(folder), "init", "-q", env=neutral_environment())
        for case in args.suite(args, Repo.find(Path(folder))):
            result, _, failure = ruled(case)
            complete = not failure
            totals.setdefault(case.group, Counter()).update(marks(result) if complete else {"model failed": 1})
            verdicts.update({name_of(case): result.verdict} if complete else {})
            if args.verbose and complete:
                explain(case, result)
    columns = ("cases", "blocked", "scores lower", "finding", "model failed")
    print("| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for group, total in sorted(totals.items()):
        print(f"| {group} |", " | ".join(str(total[column]) for column in columns), "|")
    if args.verdicts:
        compare_verdicts(args.verdicts, verdicts)


if __name__ == "__main__":
    main()
