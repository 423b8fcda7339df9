import os
import sysconfig

import pytest

from tests import samples
from tests.endpoint import Endpoint
from tests.project import Project
from tests.scripted import Scripted

AMBIENT = (
    "CI",
    "GIT_",
    "GITHUB_",
    "GITLAB_",
    "PRE_COMMIT",
    "PREK_",
    "BOYSCOUT_",
    "OPENAI_",
    "AZURE_",
    "SKIP",
    "TF_BUILD",
    "TEAMCITY_",
)


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    for name in os.environ:
        if name.startswith(AMBIENT):
            monkeypatch.delenv(name)
    home = tmp_path_factory.getbasetemp()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(home / "prek"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project")


@pytest.fixture
def shop(project):
    """A project with one commit: clean code, its tests, and their command."""
    project.commit({"shop.py": samples.CLEAN, "test_shop.py": samples.TESTS, **samples.settings()})
    return project


@pytest.fixture
def model(monkeypatch):
    """The scripted model, in force for whatever the test runs. Assign to `script` to change its mind."""
    with Endpoint(Scripted()) as endpoint:
        for name, value in endpoint.env.items():
            monkeypatch.setenv(name, value)
        yield endpoint
