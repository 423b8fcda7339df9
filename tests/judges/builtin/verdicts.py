"""The gate with only its built-in judge, for changes that are not staged in a repository."""

from boyscout.changes.load import ChangeSet
from boyscout.config import Settings
from boyscout.gate import Gate
from boyscout.judges.builtin import BuiltinJudge
from boyscout.records import Records
from boyscout.rubric import Rubrics


def judge(changes, repo, cache, base, *, whole=False, rubrics=None):
    rubrics = rubrics or Rubrics()
    gate = Gate(Settings(), rubrics, Records(repo, cache.folder), BuiltinJudge(rubrics, cache, repo))
    paths = frozenset(change.path for change in changes)
    return gate.decide(ChangeSet(tuple(changes), paths, base, whole)).result


def checks(result):
    return sorted(issue.check for issue in result.checklist)
