"""The refactorers, which share the protocol in `repair.task`."""

from __future__ import annotations

from contextlib import ExitStack

from boyscout.repair.sandbox.scratch import Snapshot
from boyscout.repair.task import Refactorer
from boyscout.session import RunContext


def choose(context: RunContext, snapshot: Snapshot, stack: ExitStack) -> Refactorer:
    """A command if there is one, else the model, else the built-in rewrites. Each is imported only if chosen."""
    if line := context.settings.refactor_command:
        from boyscout.repair.refactorers.command import CommandRefactorer

        return CommandRefactorer(line, context, snapshot, stack)
    if context.model:
        from boyscout.repair.refactorers.model import ModelRefactorer

        return ModelRefactorer(context.model, context)
    from boyscout.repair.refactorers.builtin import BuiltinRefactorer

    return BuiltinRefactorer()
