"""Installed outside the checkout, as users get it. These need a package index."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.hook.commits import passed, stopped, suggested
from tests.project import Project
from tests.samples import NESTED, NESTED_TESTS, SLOPPY, settings

CHECKOUT = Path(__file__).parents[2]
SHIPPED = ("hooks", "rubric", "templates", "pyproject.toml", "README.md", ".pre-commit-hooks.yaml")
NOT_THE_HOOKS_PYTHON = "import importlib.util, sys; sys.exit(bool(importlib.util.find_spec('boyscout')))"


@pytest.fixture
def published(tmp_path):
    """A repository with the working files, so that uncommitted work is tested too."""
    source = Project.create(tmp_path / "source")
    for name in SHIPPED:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, source.root / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(CHECKOUT / name, source.root)
    source.git("add", "--all")
    source.git("commit", "-qm", "release")
    return source


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_from_a_git_url(shop, published, runner):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", shop.root / ".venv"], check=True)
    shop.commit(
        {**settings(test_command=f'python -c "{NOT_THE_HOOKS_PYTHON}" && python -m unittest'), ".gitignore": ".venv"}
    )
    shop.run(runner, "install")
    assert shop.boyscout("init", "--repo", published.root.as_uri()).returncode == 0
    shop.stage(
        {
            ".pre-commit-config.yaml": shop.read(".pre-commit-config.yaml"),
            "shop.py": NESTED,
            "test_shop.py": NESTED_TESTS,
        }
    )
    shop.shell(suggested(stopped(shop, saying="was restored"), " add "))
    passed(shop)
    shop.stage({"shop.py": SLOPPY})
    shop.shell(suggested(stopped(shop), " override "))
    passed(shop)


def test_from_a_wheel(shop, published, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, published.root], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    where = shop.run(sys.executable, "-c", "from boyscout.assets import RUBRICS; print(RUBRICS)", **env).stdout
    assert where.startswith(f"{tmp_path / 'site'}{os.sep}")
    done = shop.run(sys.executable, "-m", "boyscout", "demo", **env)
    assert done.returncode == 0 and "was restored" in done.stdout
