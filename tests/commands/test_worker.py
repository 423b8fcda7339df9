"""A model's pass comes back before its scores, and a detached worker finishes them."""

import os
import shutil
import signal
import subprocess
import threading
import time

import psutil
import pytest

from tests import agent_programs
from tests.endpoint import Raw
from tests.project import Project
from tests.samples import CLEAN, GOOD, settings
from tests.scripted import CLUMSY, Scripted, asked

RISKY = CLEAN + "\n\ndef first(items):\n    risky = items[0]\n    return risky.name\n"


@pytest.fixture
def release(model):
    """The model holds its scores back until this event is set."""
    event = threading.Event()

    def held(request):
        event.wait(60)
        return Scripted().assessment(request)

    model.script = Scripted(Assessment=held)
    yield event
    event.set()


def workers(project):
    found = []
    for process in psutil.process_iter(["cmdline", "cwd"]):
        if "boyscout.commands.check.worker" in (process.info["cmdline"] or ()):
            found += [process] if process.info["cwd"] == str(project.root) else []
    return found


def until_finished(project):
    end = time.monotonic() + 60
    while workers(project):
        assert time.monotonic() < end, "a worker is still running"
        time.sleep(0.05)


def test_a_commit_goes_through_before_the_scores_and_the_next_run_tells_the_findings(shop, model, release):
    shop.install_hook()
    shop.stage({"shop.py": RISKY})
    assert shop.run("git", "commit", "-m", "first").returncode == 0
    assert workers(shop) and not shop.journal()
    shop.write({"shop.py": "the author has gone on typing"})
    release.set()
    until_finished(shop)
    (entry,) = shop.journal()
    assert (entry["verdict"], entry["mean"], entry["usage"]["calls"]) == ("pass", 10, 3)
    assert "risky = items[0]" in shop.read(".boyscout/findings.md")
    told = [shop.boyscout("check").stdout for _ in range(2)]
    assert "shop.py:6 It may fail." in told[0] and "It may fail" not in told[1]


def test_a_quick_next_commit_is_safe_beside_a_worker(shop, model, release):
    for files in ({"shop.py": RISKY}, {"other.py": RISKY.removeprefix(CLEAN)}):
        shop.stage(files)
        done = shop.boyscout("check")
        assert done.returncode == 0 and "worker" not in done.stdout.replace("by a worker", "")
        shop.git("commit", "-qm", "change")
    release.set()
    until_finished(shop)
    assert len(shop.journal()) == 2 and shop.read(".boyscout/findings.md").count("It may fail") == 2


def test_the_next_run_says_that_a_worker_was_killed(shop, model, release):
    shop.stage({"shop.py": GOOD})
    shop.boyscout("check")
    for worker in workers(shop):
        worker.kill()
    until_finished(shop)
    shop.git("commit", "-qm", "change")
    assert "its worker was stopped" in shop.boyscout("check").stdout


def test_a_worker_ends_at_the_deadline_and_the_next_run_says_so(shop, model):
    model.script = Scripted(Assessment=Raw(delay=600))
    shop.stage({"shop.py": GOOD})
    assert shop.boyscout("check", "--deadline", "12").returncode == 0
    shop.git("commit", "-qm", "change")
    until_finished(shop)
    assert "deadline of 12 s" in shop.boyscout("check").stdout and len(shop.journal()) == 1


@pytest.mark.parametrize(
    ("args", "env", "table"),
    [(["--wait"], {}, {}), ([], {}, {"wait": True}), ([], {"CI": "true"}, {}), (["--format", "markdown"], {}, {})],
)
def test_those_who_wait_get_the_scores_and_no_worker(shop, model, args, env, table):
    shop.commit({**settings(**table), "notes.txt": ""})
    shop.stage({"shop.py": RISKY})
    assert "It may fail" in shop.boyscout("check", *args, **env).stdout
    assert not (shop.root / ".git/boyscout/workers").exists() and len(shop.journal()) == 1


def test_a_drop_leaves_nothing_running_and_is_journalled_once_with_its_cost(shop, model):
    shop.stage({"shop.py": CLUMSY})
    assert shop.boyscout("check", "--no-refactor").returncode == 1
    until_finished(shop)
    (entry,) = shop.journal()
    assert (entry["verdict"], entry["usage"]["calls"]) == ("drop", len(asked(model)))


def test_a_worker_does_not_bring_back_a_deleted_repository(shop, model, release):
    shop.stage({"shop.py": RISKY})
    shop.boyscout("check")
    (worker,) = workers(shop)
    shutil.rmtree(shop.root)
    release.set()
    worker.wait(60)
    assert not shop.root.exists()


def test_findings_outlast_the_linked_worktree_that_was_committed_in(shop, model, release):
    shop.install_hook()
    shop.git("worktree", "add", "../linked")
    linked = Project(shop.root.parent / "linked")
    linked.write({"shop.py": RISKY})
    linked.git("commit", "-am", "change")
    (worker,) = workers(linked)
    shop.git("worktree", "remove", "../linked")
    shop.git("gc", "--prune=now")
    release.set()
    worker.wait(60)
    assert "It may fail" in shop.boyscout("check").stdout and len(shop.journal()) == 1 and not linked.root.exists()


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_commit_that_is_cut_short_leaves_nothing_running(shop, model, tmp_path, name):
    shop.install_hook("prek")
    shop.stage({"shop.py": GOOD})
    model.script = lambda request: Raw(delay=600)
    programs = agent_programs.install(tmp_path / "bin", model)
    env = {**os.environ, **programs, "BOYSCOUT_MODEL": "cli:claude", "TMPDIR": str(tmp_path)}
    commit = subprocess.Popen(["git", "commit", "-m", "change"], cwd=shop.root, env=env, start_new_session=True)
    while len(model.requests) < 3 and commit.poll() is None:
        time.sleep(0.05)
    (worker,) = workers(shop)
    os.killpg(commit.pid, getattr(signal, name))
    commit.wait()
    worker.wait(10)
    assert not any(psutil.pid_exists(request["call"]["pid"]) for request in model.requests)
    assert not list(tmp_path.glob("boyscout-*"))


def test_a_repositorys_modules_do_not_shadow_the_workers(shop, model):
    shop.commit({"pickle.py": "open('imported', 'w')\n"})
    shop.stage({"shop.py": GOOD})
    assert shop.boyscout("check").returncode == 0
    until_finished(shop)
    assert not (shop.root / "imported").exists()
