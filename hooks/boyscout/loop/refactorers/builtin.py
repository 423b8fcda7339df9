"""Applies the built-in rewrites."""

from __future__ import annotations

from boyscout.loop.lines import carry_over
from boyscout.loop.refactorers.rewrites import rewrite
from boyscout.loop.values import Proposal, Task
from boyscout.values import Source


class BuiltinRefactorer:
    def can_help(self, task: Task) -> bool:
        return not task.rejection and bool(_rewritten(task))

    def propose(self, task: Task) -> Proposal:
        edited = {source.path: carry_over(source, source.text, text) for source, text in _rewritten(task).items()}
        return Proposal({**task.files, **edited})


def _rewritten(task: Task) -> dict[Source, str]:
    sources = (excerpt.outline.source for excerpt in task.view if excerpt.outline.language)
    texts = {source: rewrite(source, [item for item in task.items if item.path == source.path]) for source in sources}
    return {source: text for source, text in texts.items() if text != source.text}
