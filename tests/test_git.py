import os

import pytest

from boyscout.git import Repo
from tests.project import Project


def files_of(repo, tree):
    entries = repo.entries(tree)
    blobs = repo.blobs(entry.blob for entry in entries)
    return {entry.path: blobs[entry.blob] for entry in entries}


def test_the_working_tree_holds_what_is_on_disk_and_leaves_the_index_alone(project):
    project.commit({"edited": "1", "gone": "1", "was_a_file": "1", ".gitignore": "*.log"})
    project.stage({"staged": "1"})
    project.write({"edited": "2", "staged": "2", "gone": None, "was_a_file": None})
    project.write({"was_a_file/new": "3", "a.log": "4", "-odd *name": "5"})
    project.git("init", "-q", "nested")
    project.write({"nested/a.py": "", "data.bin": ""})
    os.truncate(project.root / "data.bin", 1 << 30)
    index = (project.root / ".git/index").read_bytes()
    repo = Repo.find(project.root)
    assert files_of(repo, repo.working_tree()) == {
        ".gitignore": b"*.log",
        "edited": b"2",
        "staged": b"2",
        "was_a_file/new": b"3",
        "-odd *name": b"5",
    }
    assert (project.root / ".git/index").read_bytes() == index


def test_the_working_tree_needs_no_commit_and_no_index(project):
    repo = Repo.find(project.root)
    assert repo.working_tree() == repo.empty_tree()
    project.write({"a": "1"})
    assert files_of(repo, repo.working_tree()) == {"a": b"1"}
    assert not (project.root / ".git/index").exists()


@pytest.mark.parametrize("action", ["cherry-pick", "revert"])
@pytest.mark.parametrize("refs", ["files", "reftable"])
def test_a_commit_that_is_being_replayed_is_noticed(tmp_path, action, refs):
    project = Project(tmp_path)
    if project.run("git", "init", *(["--ref-format=reftable"] if refs == "reftable" else [])).returncode:
        pytest.skip("reftable needs git 2.45")
    commits = [project.commit({"a": text}) for text in "123"]
    repo = Repo.find(project.root)
    assert not repo.is_replaying()
    assert project.run("git", action, commits[1]).returncode == 1 and repo.is_replaying()
