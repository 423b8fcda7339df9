"""How long a person waits at `git commit` for a model's verdict, on whole commits drawn at random.

    python -m tests.bench.waiting CLONE... [--take 6] [--seed 1]

BOYSCOUT_MODEL and OPENAI_BASE_URL name the model. Each commit is staged again in a scratch clone with an empty cache,
and committed on a terminal through real pre-commit, without a repair. `--take` is the number of commits a project.
"""

import argparse
import json
import os
import pty
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from boyscout.changes.file_filter import FileFilter
from boyscout.changes.load import load
from boyscout.changes.scope import build_scope
from boyscout.changes.selection import of_commit
from boyscout.git import Repo, git, neutral_environment
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics
from tests.project import LOCAL_HOOK

RECENT = 400
WORKER_SECONDS = 100


def drawn(clone, seed):
    """Recent commits that touch code, in a random order."""
    repo = Repo.find(clone)
    commits = repo.line("log", "--no-merges", "--min-parents=1", f"-{RECENT}", "--format=%H").split()
    random.Random(seed).shuffle(commits)
    with tempfile.TemporaryDirectory() as cache:
        for commit in commits:
            changes = load(repo, of_commit(repo, commit), FileFilter((), Rubrics(), has_model=True))
            if build_scope(changes, Cache(Path(cache))).judged:
                yield commit


def stage(root, commit):
    for args in (("checkout", "-qf", "--detach", f"{commit}^"), ("read-tree", "-u", "--reset", commit)):
        git(root, "-c", f"core.hooksPath={os.devnull}", *args, env=neutral_environment())
    shutil.rmtree(root / ".git/boyscout", ignore_errors=True)


def commit_on_a_terminal(root):
    """The seconds until the commit ends and until a checklist shows, and all that was printed."""
    started, printed, checklist = time.monotonic(), b"", None
    pid, terminal = pty.fork()
    if not pid:
        os.chdir(root)
        os.execvpe("git", ["git", "commit", "-qm", "again"], neutral_environment())
    # Linux reports the end of a terminal's output as an error.
    with suppress(OSError):
        while more := os.read(terminal, 4096):
            printed += more
            if checklist is None and b"quality dropped" in printed:
                checklist = time.monotonic() - started
    os.waitpid(pid, 0)
    os.close(terminal)
    return time.monotonic() - started, checklist, printed.decode(errors="replace")


def journalled(root):
    """The run's entry, once its worker has written it."""
    file, end = root / ".git/boyscout/journal.jsonl", time.monotonic() + WORKER_SECONDS
    while not file.exists() and time.monotonic() < end:
        time.sleep(0.2)
    time.sleep(0.2)
    return json.loads(file.read_text(encoding="utf-8").splitlines()[-1])


def runs(clone, take, seed):
    with tempfile.TemporaryDirectory() as folder:
        root, hooks = Path(folder) / "clone", Path(folder) / "hooks.yaml"
        hooks.write_text(LOCAL_HOOK.replace("boyscout check", "boyscout check --no-refactor"), encoding="utf-8")
        git(Path(folder), "clone", "-q", "--shared", str(clone.resolve()), str(root))
        subprocess.run(["pre-commit", "install", "-c", str(hooks)], cwd=root, check=True, capture_output=True)
        for commit in islice(drawn(clone, seed), take):
            stage(root, commit)
            seconds, checklist, _ = commit_on_a_terminal(root)
            entry = journalled(root)
            verdict = "failed" if any("could not judge" in line for line in entry["remarks"]) else entry["verdict"]
            tokens = entry["usage"]["input_tokens"]
            print(clone.name, commit[:10], verdict, f"{checklist or seconds:.1f} s", tokens, "tokens", flush=True)
            yield verdict, checklist or seconds, tokens


def spread(values):
    ordered = sorted(values)
    return f"{len(ordered)}, median {statistics.median(ordered):.1f}, nine in ten {ordered[len(ordered) * 9 // 10]:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--take", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    measured = [run for clone in args.clones for run in runs(clone, args.take, args.seed)]
    for verdict in sorted({verdict for verdict, _, _ in measured}):
        print(f"{verdict}, seconds:", spread(seconds for other, seconds, _ in measured if other == verdict))
    print("input tokens:", spread(tokens for _, _, tokens in measured))


if __name__ == "__main__":
    main()
