"""Judges a turn when the agent stops, and words what the agent and the person are told."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from boyscout import config
from boyscout.changes.load import ChangeSet, load
from boyscout.changes.selection import Comparison
from boyscout.commands import recording
from boyscout.commands.agent_hook import gaming
from boyscout.commands.agent_hook.protocols import OPENING, ROUNDS, TIMEOUT_SECONDS, Reply
from boyscout.commands.agent_hook.turns import Turn
from boyscout.commands.check import hook
from boyscout.llm.budget import Exhausted
from boyscout.llm.requests import ModelFailure
from boyscout.records import Records, files
from boyscout.redact import mask
from boyscout.reports import summary, text
from boyscout.reports.escaping import visible
from boyscout.session import RunContext, open_run
from boyscout.templating import render
from boyscout.values import Issue, Result

# Claude Code cuts a hook's output at 10,000 characters, and the checklist is not all of it.
_LONGEST_CHECKLIST = 6500
_TRICKS_SHOWN = 5
_LONGEST_LINE = 200
_SECONDS_TO_REPLY = 30


def review(records: Records, turn: Turn, tree: str) -> Reply:
    """Counts a round in `turn` if the reply sends the agent back."""
    settings = config.load(config.tree_reader(records.repo, turn.start), records.cache)
    deadline = min(settings.deadline or config.HOOK_SECONDS, TIMEOUT_SECONDS - _SECONDS_TO_REPLY)
    # The settings are those of the turn's start, so the agent cannot loosen its own gate.
    with open_run(records, deadline, turn.start, turn.start) as context:
        tricks = gaming.tricks(context, turn, tree) if turn.rounds else []
        tricks = [_one_line(trick) for trick in tricks[:_TRICKS_SHOWN]]
        comparison = turn.comparison(context.repo, tree)
        changes = load(context.repo, comparison, context.gate.file_filter)
        result = _judge(context, turn, comparison, changes)
        if tricks or (result.is_drop and result.checklist):
            return _drop(context, turn, tree, result, tricks)
        if result.verdict == "pass" and result.judge == context.gate.judge_name:
            context.gate.accept(changes, comparison)
        return Reply(to_person="\n".join(_remarks(context, turn, tree, result)))


def _judge(context: RunContext, turn: Turn, comparison: Comparison, changes: ChangeSet) -> Result:
    if not turn.rounds:
        return hook.decide(
            context, comparison, changes, may_refactor=False, wait=context.settings.wait or config.in_ci()
        )
    notices: tuple[str, ...] = ()
    if turn.by_model and context.model:
        try:
            return _recheck(context, turn, comparison, changes)
        except (ModelFailure, Exhausted) as error:
            notices = (f"The model could not check the fixes: {error}. The built-in judge decided alone.",)
    # The built-in judge always says the same of the same code, so it needs no frozen checklist to hold it.
    result = hook.decide(replace(context, gate=context.gate.without_model()), comparison, changes, may_refactor=False)
    return replace(result, notices=(*notices, *result.notices))


def _recheck(context: RunContext, turn: Turn, comparison: Comparison, changes: ChangeSet) -> Result:
    gate = context.gate
    earlier = load(context.repo, turn.comparison(context.repo, turn.faulted), gate.file_filter)
    # A model that is asked about untouched code may tick it all the same.
    still_open = tuple(turn.checklist)
    if changes.changes != earlier.changes:
        still_open = tuple(gate.recheck(changes, turn.checklist, earlier))
    decision = gate.without_model().decide(changes, comparison)
    result = replace(
        decision.result,
        verdict="drop" if still_open else "pass",
        checklist=still_open,
        compared=comparison.text,
        judge=gate.judge_name,
        usage=context.budget.usage,
    )
    result = recording.with_findings_saved(context.records, result)
    recording.journal(context.records, comparison, decision._replace(result=result, by_judges=result), result)
    return result


def _drop(context: RunContext, turn: Turn, tree: str, result: Result, tricks: list[str]) -> Reply:
    if not turn.rounds:
        turn.checklist, turn.faulted = list(result.checklist), tree
        turn.overrides, turn.by_model = gaming.count_overrides(context), result.judge != "built-in"
    # A trick may have hidden any of the items.
    checklist = _checklist(context, result.checklist or turn.checklist)
    to_person = [f"boyscout: the agent's answer to the checklist is no fix: it {trick}" for trick in tricks]
    if tricks:
        context.records.note("agent", "drop", f"the agent's answer is no fix: it {'; it '.join(tricks)}")
    else:
        to_person = _remarks(context, turn, tree, result)
    if turn.rounds >= ROUNDS:
        context.records.note("agent", "drop", "the agent's turn was handed over to a person")
        to_person += ["boyscout: the agent was sent back twice, and quality is still lower. It is yours to decide."]
        return Reply(to_person="\n".join([*to_person, checklist]))
    turn.rounds += 1
    values = {"opening": OPENING, "checklist": checklist, "tricks": tricks, "last": turn.rounds == ROUNDS}
    return Reply(render("agents/send_back.md", **values).strip(), "\n".join(to_person))


def _checklist(context: RunContext, items: Sequence[Issue]) -> str:
    """A report lists only its first items. An agent has two rounds, and so needs all of them."""
    lines = [f"To fix ({len(items)}):"]
    for item in summary.gravest_first(items):
        _, _, worded = text.checklist([item]).partition("\n")
        lines.append(worded)
    whole = "\n".join(lines)
    if len(whole) <= _LONGEST_CHECKLIST:
        return whole
    file = files.ignored_folder(context.repo.root) / "checklist.txt"
    files.replace(file, whole.encode("utf-8", "replace") + b"\n")
    start = whole[:_LONGEST_CHECKLIST].rpartition("\n")[0]
    return f"{start}\n  ...\nThe list is cut here. Read all {len(items)} items in {file}"


def _remarks(context: RunContext, turn: Turn, tree: str, result: Result) -> list[str]:
    """What the person should know, whatever the verdict. The agent is not shown it."""
    remarks = list(result.notices)
    if skips := summary.named_skips(result):
        others = f" and {summary.counted(len(skips) - 1, 'other file')}" if skips[1:] else ""
        remarks.append(f"Not judged: {skips[0].path} ({skips[0].reason}){others}.")
    for allowance in result.allowances:
        remarks.append(f"The agent added an allow comment at {allowance.path}:{allowance.line}.")
    changed = gaming.changed_settings(context, turn.start, tree)
    if changed:
        remarks.append(f"The agent changed boyscout's settings ({changed}). This turn was judged by the earlier ones.")
    if result.new_findings:
        remarks.append(f"{summary.counted(len(result.new_findings), 'suspected bug')} noted in {result.findings_file}.")
    return [f"boyscout: {visible(mask(remark))}" for remark in remarks]


def _one_line(words: str) -> str:
    return visible(mask(words))[:_LONGEST_LINE]
