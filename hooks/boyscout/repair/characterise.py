"""Has a model pin down what untested functions do, from the untouched code alone."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from pathlib import PurePosixPath

from boyscout.changes.file_filter import FileFilter
from boyscout.judges.model.replies import Reply
from boyscout.llm import prompts
from boyscout.llm.requests import Request
from boyscout.redact import MASK
from boyscout.repair import guards
from boyscout.repair.proof import Prover
from boyscout.repair.refactorers.model import follow_up, is_plain_path, widened
from boyscout.repair.sandbox.scratch import Scratch
from boyscout.repair.task import Files, Rejected
from boyscout.session import RunContext
from boyscout.syntax.assertions import assertions, mutings
from boyscout.syntax.excerpts import view_of
from boyscout.syntax.outline import Origin
from boyscout.syntax.secrets import masked_text
from boyscout.syntax.test_files import has_test_path
from boyscout.values import Source

_TRIES = 2
_SAMPLE_LINES = 60


class NewTests(Reply):
    path: str
    content: str


def characterise(context: RunContext, prover: Prover, scratch: Scratch, functions: Sequence[Origin]) -> Files:
    """A new test file that passes on the untouched code and fails on a fault in each function, or nothing."""
    judge = context.gate.model
    if not judge:
        return {}
    view = widened(view_of(functions), judge.request_size)
    sample = _sample(scratch, functions[0].outline.path, context.gate.file_filter)
    names = [function.unit.name for function in functions]
    messages = prompts.opening("characterise", view=view, names=names, command=prover.suite.text, sample=sample)
    for _ in range(_TRIES):
        reply = judge.model.ask(Request(messages, NewTests))
        try:
            tests = _checked(reply, scratch, context)
            prover.require_green(tests)
            if missed := [function.unit.name for function in functions if not prover.reaches(function, tests)]:
                raise Rejected(f"the tests still pass when {', '.join(missed)} is broken")
        except Rejected as rejection:
            messages = follow_up(messages, reply, "characterise.again", rejection=str(rejection))
        else:
            return tests
    return {}


def _checked(reply: NewTests, scratch: Scratch, context: RunContext) -> Files:
    path = reply.path
    if not is_plain_path(path) or not has_test_path(path) or guards.is_setting(path):
        raise Rejected(f"{path} is not the name of a test file")
    if path in scratch.paths or (context.records.repo.root / path).exists():
        raise Rejected(f"{path} exists; choose a new name")
    source = Source(path, reply.content.encode("utf-8", "replace"))
    guards.read({path: source.data}, scratch, context.records.cache)
    if not assertions(source) or mutings(source) or MASK in source.text:
        raise Rejected("the tests must assert something, skip nothing, mute no checker and hold no masked value")
    return {path: source.data}


def _sample(scratch: Scratch, path: str, file_filter: FileFilter) -> tuple[str, str] | None:
    """The start of the test file whose name is most like the source's, to show the project's habits."""
    suffix = PurePosixPath(path).suffix
    tests = [other for other in sorted(scratch.paths) if other.endswith(suffix) and has_test_path(other)]
    shareable = [test for test in tests if file_filter.may_send(test) and not (guards.is_setting(test) or "__" in test)]
    for test in difflib.get_close_matches(path, shareable, 1, 0):
        return test, "\n".join(masked_text(Source(test, scratch.original(test) or b"")).split("\n")[:_SAMPLE_LINES])
    return None
