"""The refactorers, which share the protocol in `loop.values`."""

from __future__ import annotations

from contextlib import ExitStack

from boyscout.loop.scratch import Snapshot
from boyscout.loop.values import Refactorer, Workshop


def choose(workshop: Workshop, snapshot: Snapshot, stack: ExitStack) -> Refactorer:
    """A command if there is one, else the model, else the built-in rewrites. Each is imported only if chosen."""
    if line := workshop.gate.settings.refactor_command:
        from boyscout.loop.refactorers.command import CommandRefactorer

        return CommandRefactorer(line, workshop, snapshot, stack)
    if judge := workshop.gate.model:
        from boyscout.loop.refactorers.model import ModelRefactorer

        return ModelRefactorer(judge)
    from boyscout.loop.refactorers.builtin import BuiltinRefactorer

    return BuiltinRefactorer()
