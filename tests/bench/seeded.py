"""How many patches with one seeded change of behaviour the loop refuses, under a project's own tests.

    python -m tests.bench.seeded CLONE... [--each 2] [--seed 0] [--verbose]

Each clone has a change staged, and its dependencies installed. Patches edit the functions that the change touched.
Beside each goes a harmless patch of the same line, since a loop that refused everything would score well too.
No model takes part, so no characterisation test is written.

If the working tree holds a repair of that change, each patch is that repair with a fault in a line that it wrote. Stage
the tests that came with it. A clone is left out unless the repair itself is delivered.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from boyscout.changes import selection
from boyscout.changes.hunks import hunks
from boyscout.changes.load import load
from boyscout.changes.scope import build_scope
from boyscout.config import HOOK_SECONDS
from boyscout.git import Repo, fields
from boyscout.llm.budget import Budget
from boyscout.records import Records
from boyscout.repair.refactoring import Refactoring
from boyscout.repair.restore import touched_tests
from boyscout.repair.sandbox.scratch import Snapshot
from boyscout.repair.task import Draft, Evaluation, Proposal, Rejected, Stopped, Task
from boyscout.session import open_run
from boyscout.syntax.excerpts import Excerpt
from boyscout.syntax.nodes import ancestors, descendants, field, first_row, operator, text
from boyscout.syntax.parse import function_nodes, parsed
from boyscout.syntax.splices import instead, spliced
from boyscout.values import Source

SWAPS = {
    "logical operator": {"and": "or", "or": "and", "&&": "||", "||": "&&"},
    "boundary": {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    "equality": {"==": "!=", "!=": "==", "===": "!==", "!==": "===", "is": "is not", "is not": "is", "in": "not in"},
    "arithmetic": {"+": "-", "-": "+", "*": "/", "+=": "-=", "-=": "+="},
}
TRUTHS = {"True": "False", "False": "True", "true": "false", "false": "true"}
SECONDS_OF_THE_VERDICT = 15


class Steady(Budget):
    """Every patch finds the time that a hook has left after its verdict."""

    def remaining(self):
        return HOOK_SECONDS - SECONDS_OF_THE_VERDICT


def faults(node, syntax):
    """The kind of each fault that fits a node, with the node to replace and its new text."""
    role, code, parts = syntax.role(node), text(node), syntax.parts(node)
    for kind, swaps in SWAPS.items():
        if operator(node) in swaps:
            yield kind, field(node, "operator", "operators"), swaps[operator(node)]
    if operator(node) in SWAPS["logical operator"]:
        yield "dropped operand", node, text(parts[0])
    if not node.child_count and code in TRUTHS:
        yield "boolean", node, TRUTHS[code]
    if not node.child_count and node.is_named and re.fullmatch(r"\d+", code) and syntax.role(node.parent) != "string":
        yield "number", node, str(int(code) + 1)
    if role == "string" and node.parent.type != "expression_statement" and re.search(r"\w\w.$", code):
        yield "string", node, code[:-2] + code[-1]
    if role == "if":
        condition = syntax.bare(field(node, "condition"))
        yield "negation", condition, f"{'not ' if syntax.language.has_docstrings else '!'}({text(condition)})"
    if role == "arguments" and len(parts) == 2 and len({text(p) for p in parts if syntax.role(p) == "name"}) == 2:
        yield "swapped arguments", node, f"({text(parts[1])}, {text(parts[0])})"
    if node.type == "expression_statement" and syntax.role(parts[0]) != "string":
        yield "dropped statement", node, "pass" if syntax.language.has_docstrings else ";"


def harmless(node, syntax):
    """Parentheses around the condition, or else the value, that the node is part of."""
    for outer in (node, *ancestors(node)):
        if syntax.role(outer.parent) == "block":
            inner = syntax.bare(outer)
            value = field(inner, "condition", "right") or syntax.parts(inner)[-1]
            value = field(value, "value") if syntax.role(value) == "declare" else value
            is_plain = value and syntax.role(value) not in ("block", "catch") and not value.type.endswith("clause")
            return instead(value, f"({text(value)})") if is_plain else None
    return None


def targets(view, repair):
    """Each file to seed, with the lines in which a fault may go."""
    for excerpt in view:
        source = excerpt.outline.source
        if not repair:
            yield source, {line for unit in excerpt.units for line in range(unit.start, unit.end + 1)}
        elif source.path in repair and not excerpt.outline.is_test:
            repaired = Source(source.path, repair[source.path])
            yield repaired, {index + 1 for hunk in hunks(source.lines, repaired.lines) for index in hunk.new}


def patches(view, repair, count, chance):
    """Pairs of a faulty and a harmless patch. The kinds of fault are equally likely."""
    by_kind = defaultdict(list)
    for source, lines in targets(view, repair):
        syntax = parsed(source)[1]
        bodies = [syntax.body(node) for node in function_nodes(source).values()]
        for node in (node for body in bodies if body for node in descendants(body)):
            if first_row(node) + 1 not in lines or any("type" in outer.type for outer in ancestors(node)):
                continue
            for kind, target, code in faults(node, syntax):
                label = f"{source.path}:{first_row(target) + 1} {kind}: {text(target)[:50]!r} -> {code[:50]!r}"
                bad = {**repair, source.path: spliced(source.data, [instead(target, code)])}
                edit = None if repair else harmless(target, syntax)
                by_kind[kind].append((label, bad, edit and {source.path: spliced(source.data, [edit])}))
    for _ in range(min(count, sum(map(len, by_kind.values())))):
        pool = by_kind[chance.choice(sorted(kind for kind in by_kind if by_kind[kind]))]
        yield pool.pop(chance.randrange(len(pool)))


def outcome(goal, task, files):
    try:
        draft = goal.evaluate(task, Proposal(files)).draft
    except Rejected as rejection:
        return "failed a test" if str(rejection).startswith("the tests") else "broke a rule", str(rejection)
    return ("only offered", draft.unproved) if draft.unproved else ("delivered", "")


def scope_of(scope, repair):
    if repair:
        return tuple(Excerpt.of(edit.after, edit.after.units) for edit in scope.judged if edit.path in repair)
    code = [edit for edit in scope.judged if edit.after.language and not edit.after.is_test]
    return tuple(Excerpt.of(edit.after, edit.touched) for edit in code)


def measure(clone, args, faulty, sound):
    repo = Repo.find(clone)
    with open_run(Records(repo)) as context, ExitStack() as stack:
        gate = replace(context.gate.without_model(), settings=context.settings._replace(refactor_command="unused"))
        context = replace(context, gate=gate, budget=Steady(0, 0, HOOK_SECONDS))
        scope = build_scope(load(repo, selection.staged(repo), gate.file_filter), context.records.cache)
        repair = {path: (clone / path).read_bytes() for path in fields(repo.run("diff", "--name-only", "-z"))}
        view = scope_of(scope, repair)
        names = tuple(unit.name for excerpt in view for unit in excerpt.units)
        task = Task("restore", (), view, {}, unsettled=names, touched_tests=tuple(touched_tests(scope)))
        snapshot = Snapshot(repo, {excerpt.path: excerpt.outline.source.data for excerpt in view})
        goal = Refactoring(context, snapshot, lambda task, files: Evaluation(Draft(files), task, (), ""), stack)
        goal.prepare(task)
        if repair and (reason := outcome(goal, task, repair)[1]):
            raise Stopped(reason)
        for label, bad, good in patches(view, repair, args.each, random.Random(f"{args.seed} {clone.name}")):
            verdict, reason = outcome(goal, task, bad)
            faulty[verdict] += 1
            control, why = outcome(goal, task, good) if good else ("no harmless patch", "")
            sound[control] += 1
            print(f"{clone.name} {label}: {verdict}; harmless: {control}", flush=True)
            if args.verbose:
                print(f"    {reason[:200]!r}\n    {why[:200]!r}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=2)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    faulty, sound = Counter(), Counter()
    for clone in args.clones:
        try:
            measure(clone, args, faulty, sound)
        except Stopped as error:
            print(f"{clone.name} is left out: {error}")
    print(f"refused {faulty.total() - faulty['delivered']} of {faulty.total()} faulty patches: {dict(faulty)}")
    print(f"delivered {sound['delivered']} of {sound.total()} harmless ones: {dict(sound)}")


if __name__ == "__main__":
    main()
