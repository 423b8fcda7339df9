import pytest

from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.values import Change, Source
from tests.judges.builtin.verdicts import judge
from tests.project import Project


def _source(path, content):
    if content is None:
        return None
    return Source(path, content.encode() if isinstance(content, str) else content)


@pytest.fixture(scope="session")
def empty_repo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
            patch.delenv(name, raising=False)
        repo = Repo.find(Project.create(tmp_path_factory.mktemp("empty") / "project").root)
        return repo, repo.empty_tree()


@pytest.fixture(scope="session")
def verdict_of(empty_repo, tmp_path_factory):
    """Judges a change from one table of files to another, in a repository that holds nothing else."""
    repo, tree = empty_repo
    cache = Cache(tmp_path_factory.mktemp("cache"))

    def verdict(before, after, **options):
        paths = sorted({*before, *after})
        changes = [Change(_source(path, before.get(path)), _source(path, after.get(path))) for path in paths]
        return judge(changes, repo, cache, tree, **options)

    return verdict
