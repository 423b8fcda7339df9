"""Times boyscout and its peers in turn, and prints the ratios.

    python -m tests.bench.speed CLONE COMMIT TREE [--gito PROGRAM] [--runs 7]

"The commit" is COMMIT of CLONE, staged on its parent; "the tree" is the HEAD of the clone TREE. Both are copied first.
lizard must be on the PATH. Gito needs a local vocabulary in TIKTOKEN_CACHE_DIR. Memory is measured on POSIX only.
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from boyscout.assets import PACKAGE
from boyscout.languages import language_of
from tests.endpoint import Endpoint, prompt
from tests.project import LOCAL_HOOK, Project
from tests.scripted import Scripted

COPIES = 10
LIZARD_HOOK = LOCAL_HOOK.replace("boyscout check", "lizard").replace("types: [text]", "types_or: [python, go, rust]")


class Job(NamedTuple):
    project: Project
    command: list
    cold: bool = False
    env: dict | None = None


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def once(job):
    if job.cold:
        shutil.rmtree(job.project.root / ".git/boyscout", ignore_errors=True)
    env = {**os.environ, **(job.env or {})}
    started = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(job.command, cwd=job.project.root, env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        assert process.returncode in (0, 1), output.read().decode()
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(work, ours, theirs, runs):
    """Each runs once unmeasured, and then they take turns, so that a busy spell slows both."""
    costs = [(once(ours), once(theirs)) for _ in range(runs + 1)][1:]
    mine, peer = (Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*costs, strict=True))
    cells = [
        f"{cost.seconds:.3f} s, {cost.cpu_seconds:.3f} s of CPU, {cost.megabytes:.0f} MiB" for cost in (mine, peer)
    ]
    cells += [f"{mine.seconds / peer.seconds:.2f}", f"{mine.cpu_seconds / peer.cpu_seconds:.2f}"]
    print(f"| {work} | {' | '.join(cells)} |", flush=True)


def copy_of(clone, folder, commit, copies=1):
    """One commit of a clone's files, and more copies of them, which differ so that no cache entry serves two."""
    project = Project.create(folder)
    archive = subprocess.run(["git", "-C", clone, "archive", commit], capture_output=True, check=True).stdout
    for number in range(copies):
        target = folder / f"copy{number}" if number else folder
        target.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x", "-C", target], input=archive, check=True)
        for file in (file for file in target.rglob("*") if number and file.is_file() and language_of(file.name)):
            file.write_bytes(file.read_bytes() + b"\n" * number)
    project.git("add", "--all")
    project.git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "base")
    return project


def staged(args, folder, copies=1):
    project = copy_of(args.clone, folder, f"{args.commit}^", copies)
    patch = subprocess.run(["git", "-C", args.clone, "show", "--binary", args.commit], capture_output=True).stdout
    subprocess.run(["git", "apply", "--index"], input=patch, cwd=folder, check=True)
    return project


def of_commit(args, folder):
    small, large = staged(args, folder / "commit"), staged(args, folder / "large", COPIES)
    files = [name for name in small.git("diff", "--cached", "--name-only").split("\n") if language_of(name)]
    check, lizard = Job(small, ["boyscout", "check", "--no-refactor"]), Job(small, ["lizard", *files])
    compare("the commit, cold, against lizard", check._replace(cold=True), lizard, args.runs)
    compare("the commit, warm, against lizard", check, lizard, args.runs)
    compare("in a repository ten times larger, against our own", check._replace(project=large), check, args.runs)
    (folder / "ours.yaml").write_text(LOCAL_HOOK)
    (folder / "theirs.yaml").write_text(LIZARD_HOOK)
    ours, theirs = (Job(small, ["pre-commit", "run", "-c", folder / f"{name}.yaml"]) for name in ("ours", "theirs"))
    compare("the commit, cold, both under pre-commit", ours._replace(cold=True), theirs, args.runs)
    if args.gito:
        with_model(args, check._replace(cold=True), folder)


def as_gito(request):
    return "[]" if "JSON" in prompt(request) else "It looks fine."


def with_model(args, check, folder):
    with Endpoint(Scripted()) as ours, Endpoint(as_gito) as theirs:
        env = {"LLM_API_TYPE": "openai", "LLM_API_BASE": theirs.url, "LLM_API_KEY": "none", "MODEL": "gpt-4o"}
        gito = Job(check.project, [args.gito, "review", "--against", "HEAD", "--no-merge-base", "-o", folder], env=env)
        compare("the commit, model judge, against Gito", check._replace(env=ours.env), gito, args.runs)
    sent = [
        sum(len(prompt(each)) + len(json.dumps(each.get("response_format", ""))) for each in endpoint.requests)
        // (args.runs + 1)
        for endpoint in (ours, theirs)
    ]
    print(f"| characters sent for it, schemas included | {sent[0]:,} | {sent[1]:,} | {sent[0] / sent[1]:.2f} | |")


def of_tree(args, folder):
    tree, large = copy_of(args.tree, folder / "tree", "HEAD"), copy_of(args.tree, folder / "trees", "HEAD", COPIES)
    cold, lizard = Job(tree, ["boyscout", "check", "--all-files"], cold=True), Job(tree, ["lizard", "-t", "2"])
    compare("the tree, cold, against `lizard -t 2`", cold, lizard, args.runs)
    compare("the tree, warm, against `lizard -t 2`", cold._replace(cold=False), lizard, args.runs)
    compare("ten times the tree, cold, against our own", cold._replace(project=large), cold, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("commit")
    parser.add_argument("tree", type=Path)
    parser.add_argument("--gito", type=lambda name: Path(name).absolute())
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    # pip compiles what it installs, but not a checkout that it only points to.
    compileall.compile_dir(PACKAGE, quiet=1)
    print("| work | boyscout | compared with | ratio | ratio of CPU |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        of_commit(args, Path(folder))
        of_tree(args, Path(folder))


if __name__ == "__main__":
    main()
