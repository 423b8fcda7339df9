"""Commands get the project's surroundings and a time limit, and leave nothing behind."""

import json
import os
import signal
import subprocess
import time
import venv

import psutil
import pytest

from boyscout.repair.sandbox import processes
from tests.repair.shop import PYTHON, TESTS

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")


def is_running(file):
    try:
        return psutil.Process(int(file.read_text())).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def daemon(file, options=""):
    return f"write({str(file)!r}, str(subprocess.Popen(['sleep', '60'], start_new_session=True, {options}).pid))"


@pytest.mark.parametrize("options", ["cwd='/'", "env={}"])
def test_a_daemon_is_ended(shop, options):
    pid = shop.outside("pid")
    finished = processes.run(shop.script("job", daemon(pid, options)), shop.project.root, os.environ, 30)
    assert finished.code == 0
    assert not is_running(pid)


def test_a_refactorer_that_hangs_is_ended_at_the_deadline(shop):
    pid = shop.outside("pid")
    report = shop.configure(f"mend(); {daemon(pid)}; time.sleep(60)").stage().check("--deadline", "4")
    assert "deadline" in report["repair"]
    assert (report["verdict"], shop.edits(), is_running(pid)) == ("drop", "", False)


@pytest.mark.parametrize("step", ["test_command", "refactor_command"])
def test_a_signal_leaves_nothing_behind(shop, step):
    pid, temporary = shop.outside("pid"), shop.outside("temporary")
    temporary.mkdir()
    shop.configure(**{step: shop.script("job", f"sh('mktemp -d'); mend(); {daemon(pid)}; time.sleep(60)")}).stage()
    hook = subprocess.Popen(["boyscout", "check"], cwd=shop.project.root, env={**os.environ, "TMPDIR": str(temporary)})
    while hook.poll() is None and not (pid.exists() and pid.read_text()):
        time.sleep(0.02)
    hook.terminate()
    assert hook.wait() == 128 + signal.SIGTERM
    assert (is_running(pid), list(temporary.iterdir()), shop.edits()) == (False, [], "")


def test_tests_get_the_project_s_python_and_neither_the_index_nor_the_key(shop):
    root, seen = shop.project.root, shop.outside("seen")
    venv.create(root / ".venv", symlinks=True)
    spy = f"import json, os, sys\njson.dump({{**os.environ, 'prefix': sys.prefix}}, open({str(seen)!r}, 'w'))\n"
    shop.configure(test_command=".venv/bin/python test_shop.py && python test_shop.py")
    shop.project.commit({".gitignore": ".venv\n"})
    key = "not-a-real-key"
    hook = {"GIT_INDEX_FILE": ".git/index", "GIT_AUTHOR_DATE": "@0 +0000", "PRE_COMMIT": "1"}
    report = shop.stage({"test_shop.py": spy + TESTS}).check(OPENAI_API_KEY=key, HEADER=f"Bearer {key}", **hook)
    assert report["verdict"] == "restored", report["repair"]
    env = json.loads(seen.read_text())
    assert env["prefix"].endswith(f"{root.name}/.venv")
    assert env.keys().isdisjoint(hook)
    assert key not in seen.read_text()


def test_tests_that_use_git_cannot_reach_the_commit_being_made(shop):
    shop.configure(test_command=f"git read-tree --empty; git config core.bare true; {PYTHON} test_shop.py")
    shop.project.install_hook()
    shop.stage()
    done = shop.project.run("git", "commit", "-am", "sloppy")
    assert "Repaired" in done.stdout
    assert shop.project.git("config", "core.bare") == "false"
    assert shop.project.git("diff", "--cached", "--name-only").split() == ["shop.py", "test_shop.py"]
