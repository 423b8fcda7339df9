"""Finds answers to a checklist that silence the gate and leave the code no better."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from boyscout import config, rubric
from boyscout.changes import selection
from boyscout.changes.callers import RUNNER_CONFIGS
from boyscout.changes.load import load
from boyscout.changes.scope import Scope, build_scope
from boyscout.commands.agent_hook.protocols import AGENTS
from boyscout.commands.agent_hook.turns import Turn, stashed_files
from boyscout.gate import allow_comments
from boyscout.git import fields
from boyscout.judges.model.briefing import EXAMPLES_FILE
from boyscout.languages import language_of
from boyscout.redact import words_of
from boyscout.repair import guards
from boyscout.repair.task import Rejected
from boyscout.session import RunContext
from boyscout.syntax.assertions import assertions, mutings
from boyscout.syntax.outline import Outline, Unit
from boyscout.values import BoyscoutError, Source, squeeze

_GATE_FILES = (EXAMPLES_FILE, *RUNNER_CONFIGS, *(agent.hooks_file for agent in AGENTS.values()))
# A name like these says where a function was cut, and not what the piece does.
_PIECE = r"(?:part|pt|step|phase|stage|half|piece|helper)"
_NAMES_A_CUT = (
    rf"\b{_PIECE} ?(?:\d+|[a-d]|one|two|three|four)$|^{_PIECE} ?\d+\b|.\b(?:first|second|third) {_PIECE}$|. continued$"
)


def tricks(context: RunContext, turn: Turn, tree: str) -> list[str]:
    """What the agent did since the checklist was frozen that is no fix. Each completes the sentence "it ..."."""
    answer = selection.between_trees(context.repo, turn.faulted, tree)
    scope = build_scope(load(context.repo, answer, context.gate.file_filter), context.records.cache)
    found = [
        *_allow_comments(scope),
        *_changed_settings(context, turn, tree),
        *_hidden_from_git(context, turn, answer),
        *_out_of_reach(context, turn, tree, answer),
        *_weakened_tests(scope, turn),
        *_cut_functions(scope, turn),
    ]
    if count_overrides(context) > turn.overrides:
        found.append("overrules the gate with `boyscout override`, which is for a person to do")
    return found


def count_overrides(context: RunContext) -> int:
    return sum(opinion["kind"] == "override" for opinion in context.records.opinions())


def _allow_comments(scope: Scope) -> Iterator[str]:
    for allowance in allow_comments.added(scope):
        yield f"adds an allow comment at {allowance.path}:{allowance.line}"


def _changed_settings(context: RunContext, turn: Turn, tree: str) -> Iterator[str]:
    changed = changed_settings(context, turn.faulted, tree)
    if changed and changed_settings(context, turn.start, tree):
        yield f"changes boyscout's settings ({changed})"
    if turn.by_model and not context.model:
        yield "turns the model judge off"
    for path in _GATE_FILES:
        start, faulted, now = (_gate_part(context, each, path) for each in (turn.start, turn.faulted, tree))
        if now not in (start, faulted):
            yield f"changes how boyscout runs, in {path}"


def _gate_part(context: RunContext, tree: str, path: str) -> list[bytes]:
    """The lines that concern boyscout. An agent's settings change for other reasons, such as a new permission."""
    lines = (config.tree_reader(context.repo, tree)(path) or b"").splitlines()
    if path == EXAMPLES_FILE or path in RUNNER_CONFIGS:
        return lines
    return [line.strip(b" \t,") for line in lines if re.search(rb"agent-hook|disableAllHooks", line)]


def changed_settings(context: RunContext, old: str, new: str) -> str:
    """The names of the settings that differ between two trees, or an empty text."""
    try:
        before, after = _settings_in(context, old), _settings_in(context, new)
    except BoyscoutError:
        return "they cannot be read"
    return ", ".join(f"`{name}`" for name in before if before[name] != after[name])


def _settings_in(context: RunContext, tree: str) -> dict[str, object]:
    read = config.tree_reader(context.repo, tree)
    settings = config.load(read, context.records.cache)
    return {**settings._asdict(), "rubric": rubric.load(settings.rubric, read, context.records.cache)}


def _hidden_from_git(context: RunContext, turn: Turn, answer: selection.Comparison) -> Iterator[str]:
    repo = context.repo
    faulted = {item.path for item in turn.checklist}
    edited = {before.path for before, _ in answer.differences if before} & faulted
    # git gives any tag but H to a file whose edits it was told to overlook.
    watched = {row[2:] for row in fields(repo.run("ls-files", "-v", "-z")) if row.startswith("H ")}
    for path in sorted(edited - watched - set(repo.untracked())):
        if (repo.root / path).exists():
            yield f"makes git ignore {path}"
    replaced = {before for before, _ in answer.differences if before and before.path in faulted}
    for stash in turn.new_stashes(repo):
        for file in sorted(stashed_files(repo, stash) & replaced):
            yield f"sets {file.path} aside with `git stash`"


def _out_of_reach(context: RunContext, turn: Turn, tree: str, answer: selection.Comparison) -> Iterator[str]:
    """Faulted code must still be judged, wherever it is now."""
    whole_turn = selection.between_trees(context.repo, turn.start, tree)
    changes = load(context.repo, whole_turn, context.gate.file_filter)
    skipped = {skip.path: skip.reason for skip in changes.skipped}
    for skip in build_scope(changes, context.records.cache).skipped:
        if skip.named:
            skipped[skip.path] = skip.reason
    faulted = {item.path for item in turn.checklist}
    for before, after in answer.differences:
        if not after or after.path not in skipped:
            continue
        if (before and before.path in faulted) or _gained_faulted_code(context, turn, tree, after.path):
            yield f"puts {after.path} out of the judge's reach ({skipped[after.path]})"


def _gained_faulted_code(context: RunContext, turn: Turn, tree: str, path: str) -> bool:
    if not language_of(path):
        return False
    old, new = (Source(path, config.tree_reader(context.repo, each)(path) or b"") for each in (turn.faulted, tree))
    old_text, new_text = squeeze(old.text), squeeze(new.text)
    quotes = [squeeze(item.quote) for item in turn.checklist if item.unit.rpartition(".")[2] in new_text]
    return any(quote in new_text and quote not in old_text for quote in quotes)


def _weakened_tests(scope: Scope, turn: Turn) -> Iterator[str]:
    before = [edit.before for edit in scope.edits if edit.before]
    after = [edit.after for edit in scope.edits if edit.after]
    old_tests, new_tests = _tests(before), _tests(after)
    for mark in _total(mutings, new_tests) - _total(mutings, old_tests):
        yield f"skips a test or mutes a check in one: {mark}"
    if guards.early_exits(new_tests) > guards.early_exits(old_tests):
        yield "makes a test return early"
    # Mending a test that is itself on the checklist, such as a copied one, rewrites its assertions.
    rewritten = {outline.path for outline in new_tests} & {item.path for item in turn.checklist}
    kept_before, kept_after = _without(before, rewritten), _without(after, rewritten)
    lost = list(_lost_assertions(kept_before, kept_after))
    if not lost and _count_tests(kept_after) < _count_tests(kept_before):
        lost.append("removes a test, or renames it so that it is not run")
    yield from lost


def _count_tests(outlines: Iterable[Outline]) -> int:
    """Counts the functions that a test runner finds by their names."""
    names = [unit.short_name for outline in _tests(outlines) for unit in outline.units if unit.kind == "function"]
    return sum(_words(name).split()[:1] == ["test"] for name in names)


def _lost_assertions(before: tuple[Outline, ...], after: tuple[Outline, ...]) -> Iterator[str]:
    """Tests may gain assertions, and may follow a function whose name or parameters changed."""
    if not _total(assertions, before) - _total(assertions, after):
        return
    try:
        guards.assertions_kept(guards.Revision(before, after))
    except Rejected as rejection:
        yield str(rejection).removeprefix("it ")
        return
    if _total(assertions, _tests(after)).total() < _total(assertions, _tests(before)).total():
        yield "removes an assertion from the tests"


def _tests(outlines: Iterable[Outline]) -> list[Outline]:
    return [outline for outline in outlines if outline.is_test]


def _without(outlines: Iterable[Outline], paths: set[str]) -> tuple[Outline, ...]:
    return tuple(outline for outline in outlines if outline.path not in paths)


def _total(count: Callable[[Source], Counter[str]], outlines: Iterable[Outline]) -> Counter[str]:
    return sum((count(outline.source) for outline in outlines), Counter())


def _cut_functions(scope: Scope, turn: Turn) -> Iterator[str]:
    earlier = {unit.short_name for edit in scope.edits for unit in edit.gone}
    faulted = {_words(item.unit.rpartition(".")[2]) for item in turn.checklist}
    for edit in scope.judged:
        pieces = [unit.short_name for unit in edit.touched if unit.short_name not in earlier and _is_cut(unit, faulted)]
        if pieces:
            yield f"cuts a function into numbered pieces in {edit.path}: {', '.join(pieces)}"


def _words(name: str) -> str:
    return words_of(name).replace("_", " ")


def _is_cut(unit: Unit, faulted: set[str]) -> bool:
    if unit.kind != "function":
        return False
    words = _words(unit.short_name)
    stem = re.sub(r" ?\d$| [a-d]$", "", words)
    return bool(re.search(_NAMES_A_CUT, words)) or (stem != words and stem in faulted)
