"""The refactorers, which share the protocol in `loop.values`."""

from __future__ import annotations

from contextlib import ExitStack

from boyscout.repair.sandbox.scratch import Snapshot
from boyscout.repair.task import Refactorer
from boyscout.session import RunContext


def choose(context: RunContext, snapshot: Snapshot, stack: ExitStack) -> Refactorer:
    """A command if there is one, else the model, else the built-in rewrites. Each is imported only if chosen."""
    if line := context.gate.settings.refactor_command:
        from boyscout.repair.refactorers.command import CommandRefactorer

        return CommandRefactorer(line, context, snapshot, stack)
    if judge := context.gate.model:
        from boyscout.repair.refactorers.model import ModelRefactorer

        return ModelRefactorer(judge)
    from boyscout.repair.refactorers.builtin import BuiltinRefactorer

    return BuiltinRefactorer()
