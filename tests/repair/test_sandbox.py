"""A copy has what a project's tests need, and nothing that runs in it changes the real tree or environment."""

import os
import shutil
import sys
import sysconfig
import venv

import pytest

from boyscout.git import Repo
from boyscout.llm.budget import Budget
from boyscout.repair import delivery
from boyscout.repair.sandbox import environments, formatter, ignored_files, overlays, processes
from boyscout.repair.sandbox.scratch import Snapshot, scratch_copy

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")

# Does what an installer does, with no need for the network.
PIP = """\
import os, sysconfig
open(os.path.join(sysconfig.get_path("purelib"), "shop.pth"), "w").write(os.getcwd())
open(os.path.join(sysconfig.get_path("scripts"), "shop"), "w").write("")
"""


@pytest.fixture(params=["overlays", "copies"])
def isolation(request, monkeypatch):
    if request.param == "copies":
        monkeypatch.setattr(overlays, "are_available", lambda: False)
    elif not overlays.are_available():
        pytest.skip("this system allows no private mounts")
    return request.param


def copy_of(project, **options):
    return scratch_copy(Snapshot(Repo.find(project.root), {}), Budget(0, 0, 60), **options)


def output_of(project, command, **options):
    with copy_of(project, **options) as scratch:
        env = environments.of_project(scratch.real, ["shop.py"])
        env = environments.in_copy(env, scratch.real, scratch.root, ["shop.py"])
        finished = processes.run(command, scratch.root, env, 60)
        assert finished.code == 0, finished.output
        assert scratch.changes() == {}
    return finished.output.split()


def contents(folder):
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not path.is_symlink() and ".git" not in path.parts
    }


def create_environment(folder):
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "pip.py").write_text(PIP)
    (site / "library.py").write_text("print('imported')\n")
    (site / "shop.pth").write_text("/the/real/tree\n")
    for name in ("pip", "installer"):
        (folder / "bin" / name).write_text(f"#!{folder}/bin/python\nimport pip\n")
        (folder / "bin" / name).chmod(0o755)
    return folder


@pytest.mark.parametrize("ignored", ["venv/\n", ""])
def test_an_install_leaves_the_real_environment_as_it_was(project, isolation, ignored):
    project.commit({".gitignore": ignored})
    real = create_environment(project.root / "venv")
    before = contents(real)
    command = "pip && venv/bin/pip && installer && python -m pip && . venv/bin/activate && pip && python -m library"
    assert output_of(project, f"{real}/bin/pip && {command}") == ["imported"]
    assert contents(real) == before


@pytest.mark.parametrize("tool", ["uv", "poetry", "active"])
def test_an_environment_outside_the_tree_is_found_and_kept(project, isolation, tool, tmp_path, monkeypatch):
    real = create_environment(tmp_path / "the environment")
    before = contents(real)
    project.commit({f"{tool}.lock": ""})
    (tmp_path / "poetry").write_text(f"#!/bin/sh\n[ \"$*\" = 'env info --path' ] && echo '{real}'\n")
    (tmp_path / "poetry").chmod(0o755)
    monkeypatch.setenv("PATH", f"{real / 'bin' if tool == 'active' else tmp_path}:{os.environ['PATH']}")
    if tool == "uv":
        monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(real))
    command = '"${UV_PROJECT_ENVIRONMENT:-$VIRTUAL_ENV}/bin/python" -m pip && python -m pip && python -m library'
    assert output_of(project, command) == ["imported"]
    assert contents(real) == before


def test_a_global_python_gets_a_layer_to_install_into(project, isolation, monkeypatch):
    project.commit({"shop.py": ""})
    monkeypatch.setenv("PATH", f"{sys.base_prefix}/bin:{os.path.dirname(shutil.which('git'))}:{os.defpath}")
    (library,) = output_of(project, "python -c 'import sysconfig; print(sysconfig.get_path(\"purelib\"))'")
    assert not os.path.exists(library)


@pytest.mark.parametrize("filler", [0, 2100])
def test_dependencies_cannot_be_written_through(project, isolation, filler, tmp_path):
    project.commit({".gitignore": "node_modules\n", "packages/own/index.js": "staged"})
    modules = project.root / "node_modules"
    project.write({"packages/own/index.js": "unstaged", "node_modules/a/index.js": "a", "../outside/file": "out"})
    for number in range(filler):
        os.link(modules / "a/index.js", modules / f"a/{number}.js")
    (modules / "relative").symlink_to("../packages/own")
    (modules / "a/absolute").symlink_to(project.root / "packages/own")
    (modules / "leaving").symlink_to(tmp_path / "outside")
    before = contents(tmp_path)
    command = """cd node_modules; for name in a relative a/absolute; do cat $name/index.js; echo; done
        for file in a/index.js a/absolute/index.js leaving/file; do (echo x > $file) 2> /dev/null; done
        cat a/index.js; rm -r a; git -C .. checkout -q packages"""
    assert output_of(project, command) == ["a", "staged", "staged", "x"]
    assert contents(tmp_path) == before


def test_a_package_that_writes_beside_its_code_leaves_the_real_one_as_it_was(project, isolation):
    project.commit({".gitignore": "venv\n"})
    real = create_environment(project.root / "venv")
    before = contents(real)
    for _ in range(2):
        assert output_of(project, """python -c 'import library; open(library.__file__, "w")' """) == ["imported"]
    assert contents(real) == before


@pytest.fixture
def modules(project, monkeypatch):
    """A large `node_modules`, on a system without mounts."""
    monkeypatch.setattr(overlays, "are_available", lambda: False)
    monkeypatch.setattr(ignored_files, "_LARGE_FILES", 0)
    project.commit({".gitignore": "node_modules\n"})
    project.write({f"node_modules/{name}/file": f"{name}\n" for name in "abcdef"})
    return project.root / "node_modules"


def test_a_large_folder_is_copied_once_and_then_follows_the_real_one(project, modules):
    (modules / "link").symlink_to(modules / "a")
    damage = "echo B > b/file; mkdir -p new/new; chmod 0 new; rm -r c; ln -s e c; rm d/file; mkdir d/file"
    output_of(project, f"cd node_modules; {damage}")
    (kept,) = project.root.glob(".git/boyscout/copies/*/*/a/file")
    untouched = kept.stat().st_ctime_ns
    installed = (modules / "e/file").stat()
    (modules / "e/file").write_text("E\n")
    os.utime(modules / "e/file", ns=(installed.st_atime_ns, installed.st_mtime_ns))
    shutil.rmtree(modules / "f")
    assert output_of(project, "cd node_modules; ls; cat */file") == [*"abcde", "link", *"abcdEa"]
    assert kept.stat().st_ctime_ns == untouched


def test_the_real_folder_is_never_taken_for_the_copy_to_keep(project, modules):
    project.write({"web/node_modules/a/file": "a", "web/node_modules/b/file": "b"})
    with copy_of(project) as scratch:
        shutil.rmtree(scratch.root / "web")
        (scratch.root / "web").symlink_to(project.root / "web")
    assert (project.root / "web/node_modules/a/file").exists()


def test_an_ignored_link_leads_to_the_judged_folder_or_to_a_copy_of_its_file(project, tmp_path):
    project.commit({".gitignore": "alias\nkeys\n", "shared/file": "staged\n"})
    project.write({"shared/file": "unstaged\n", "keys/own": "", "../key": "key\n"})
    (project.root / "alias").symlink_to("shared")
    (project.root / "keys/key").symlink_to(tmp_path / "key")
    assert output_of(project, "cat alias/file keys/key; echo x > keys/key") == ["staged", "key"]
    assert (tmp_path / "key").read_text() == "key\n"


def test_a_file_whose_edits_are_hidden_from_git_is_there_as_it_was_committed(project):
    project.commit({"settings.py": "committed", "sparse.py": ""})
    project.git("update-index", "--skip-worktree", "settings.py", "sparse.py")
    project.write({"settings.py": "private"})
    (project.root / "sparse.py").unlink()
    assert output_of(project, "ls; cat settings.py") == ["settings.py", "committed"]


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can give a file away")
def test_a_repaired_file_keeps_its_owner(project):
    project.commit({"shop.py": "old"})
    os.chown(project.root / "shop.py", 1000, 1000)
    assert delivery.write(project.root, {"shop.py": b"old"}, {"shop.py": b"new"}) == ""
    assert (project.root / "shop.py").stat().st_uid == 1000


def test_a_clean_build_can_remove_large_output(project, isolation, monkeypatch):
    monkeypatch.setattr(ignored_files, "_LARGE_FILES", 0)
    project.commit({".gitignore": "dist\ntarget\n"})
    project.write(dict.fromkeys(["dist/a", "dist/b", "target/a", "target/b"], "built"))
    assert output_of(project, "cat dist/a && rm -rf dist target") == ["built"]


def test_tests_get_ignored_files_and_a_coding_agent_only_dependencies(project):
    project.commit({".gitignore": ".env\n.svelte-kit\nnode_modules\nbuild\n*.log\n"})
    names = [".env", ".svelte-kit/tsconfig.json", "web/node_modules/a.js", "[odd] name.log", "build/CMakeCache.txt"]
    project.write(dict.fromkeys(names, "x"))
    with copy_of(project) as scratch, copy_of(project, dependencies_only=True) as agents:
        assert [name for name in names if (scratch.root / name).exists()] == names[:4]
        assert [name for name in names if (agents.root / name).exists()] == ["web/node_modules/a.js"]


HOOKS = f"""\
repos:
  - repo: local
    hooks:
      - {{id: other, name: other, entry: sed -i s/1/2/, language: system}}
      - {{id: ruff-format, name: ruff, entry: {sysconfig.get_path("scripts")}/ruff format, language: system}}
"""
UNTIDY = "a=1\n\n\ndef kept():\n    pass\n\n\n"


@pytest.mark.skipif(not shutil.which("ruff", path=sysconfig.get_path("scripts")), reason="ruff is not installed")
@pytest.mark.parametrize(
    ("config", "result"),
    [(HOOKS, 'b = ["x", 1]\n'), (HOOKS.replace("/ruff format", "/gone"), "b=['x',1]\n"), ("repos: 3", "b=['x',1]\n")],
)
def test_the_project_s_formatter_formats_only_the_patch(project, config, result):
    project.commit({".pre-commit-config.yaml": config, "shop.py": UNTIDY + "b = 0\n"})
    with copy_of(project) as scratch:
        files = formatter.formatted(scratch, {"shop.py": f"{UNTIDY}b=['x',1]\n".encode()}, 60)
    assert files == {"shop.py": (UNTIDY + result).encode()}
