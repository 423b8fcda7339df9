"""The built-in judge, called as the gate calls it."""

from typing import NamedTuple

from boyscout.changes.load import ChangeSet
from boyscout.changes.scope import build_scope
from boyscout.judges.builtin import BuiltinJudge
from boyscout.rubric import Rubrics


class Verdict(NamedTuple):
    checklist: list
    reviews: list
    skipped: tuple

    @property
    def checks(self):
        return sorted(issue.check for issue in self.checklist)

    @property
    def issues(self):
        return [issue for review in self.reviews for issue in review.after.issues]

    @property
    def findings(self):
        return [finding for review in self.reviews for finding in review.after.findings]


def judge(changes, repo, cache, base, *, whole=False, rubrics=None):
    paths = frozenset(change.path for change in changes)
    found = build_scope(ChangeSet(tuple(changes), paths, base, whole), cache)
    builtin = BuiltinJudge(rubrics or Rubrics(), cache, repo)
    reviews = builtin.score(found)
    suspects = [issue for review in reviews for issue in review.after.issues if issue.new and issue.severity != "nit"]
    return Verdict(builtin.confirm(found, suspects), reviews, found.skipped)
