"""Runs git. No other module starts it."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from boyscout.values import BoyscoutError

FILE_MODES = ("100644", "100755")
SUBMODULE_MODE = "160000"
_NETWORK_SECONDS = 600
_MAX_UNTRACKED_BYTES = 16 * 1024 * 1024


class GitError(BoyscoutError):
    pass


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str


class Difference(NamedTuple):
    """A record of `git diff --raw`. A working file that git has not hashed has a blob id of zeros."""

    before: Entry | None
    after: Entry | None

    @classmethod
    def untracked(cls, path: str) -> Difference:
        """A new file that git has not stored. It has no blob id, so it is read from the disk."""
        return cls(None, Entry(path, FILE_MODES[0], ""))


def git(
    cwd: Path,
    *args: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> bytes:
    # Without GIT_OPTIONAL_LOCKS=0, commands that only read may still rewrite the index to refresh it.
    variables = {**(os.environ if env is None else env), "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(["git", *args], cwd=cwd, input=stdin, capture_output=True, env=variables, timeout=timeout)
    except FileNotFoundError as error:
        raise GitError("git is not on the PATH") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(f"git {_subcommand(args)} did not finish in {timeout} seconds") from error
    if done.returncode not in ok:
        raise GitError(f"git {_subcommand(args)} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def _subcommand(args: Sequence[str]) -> str:
    return next((word for word in args if not word.startswith("-") and "=" not in word), args[0])


def is_object_id(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name))


@cache
def _local_variables() -> frozenset[str]:
    return frozenset(os.fsdecode(git(Path.cwd(), "rev-parse", "--local-env-vars")).split())


def detached_environment() -> dict[str, str]:
    """The environment without the variables that would point a child's git at the repository being committed to."""
    return {name: value for name, value in os.environ.items() if name not in _local_variables()}


def neutral_environment() -> dict[str, str]:
    """For repositories of boyscout's own making, in which no setting or hook of the user's may take part."""
    inherited = {name: value for name, value in detached_environment().items() if not name.startswith("GIT_")}
    identity = {f"GIT_{role}_{part}": "boyscout" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    return {**inherited, **identity, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def diff_paths(folder: Path, old: str, new: str, context: int = 3) -> bytes:
    """A patch between two files or folders that are in no repository."""
    options = ("--no-index", "--no-prefix", "--no-renames", "--text", f"-U{context}")
    return git(folder, "diff", *options, old, new, ok=(0, 1), env=neutral_environment())


def fields(output: bytes) -> list[str]:
    """The fields of a command that ran with -z."""
    return os.fsdecode(output).split("\0")[:-1]


def _side(path: str, mode: str, blob: str) -> Entry | None:
    """git gives a mode of zeros to the side on which a file does not exist."""
    return Entry(path, mode, blob) if int(mode) else None


def _is_worth_storing(file: Path) -> bool:
    """A data set or a video that lies in the working tree would only swell the repository."""
    return os.path.isfile(file) and os.access(file, os.R_OK) and file.stat().st_size <= _MAX_UNTRACKED_BYTES


class Repo(NamedTuple):
    root: Path
    git_dir: Path
    common_dir: Path
    env: Mapping[str, str] | None = None

    @classmethod
    def find(cls, start: Path, env: Mapping[str, str] | None = None) -> Repo:
        output = git(start, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir", env=env)
        root, git_dir, common_dir = ((start / line).resolve() for line in os.fsdecode(output).split("\n")[:3])
        return cls(root, git_dir, common_dir, env)

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        return git(self.root, *args, stdin=stdin, ok=ok, env=self.env)

    def line(self, *args: str, ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.run(*args, ok=ok)).strip()

    def commit(self, revision: str) -> str | None:
        return self.line("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1)) or None

    def remotes(self) -> list[str]:
        """The names of the remotes, with `origin` first."""
        return sorted(self.line("remote").split(), key=lambda remote: remote != "origin")

    def remote_branch(self, branch: str) -> str | None:
        """The name under which this clone has a remote's branch, such as `origin/main` for `main`."""
        for remote in self.remotes():
            name = f"{remote}/{branch.removeprefix('refs/heads/')}"
            if self.commit(name):
                return name
        return None

    def resolve(self, name: str) -> str | None:
        """The commit that a revision names, or else the tip of a remote's branch of that name."""
        if commit := self.commit(name):
            return commit
        branch = self.remote_branch(name)
        return self.commit(branch) if branch else None

    def shallow_commits(self) -> frozenset[str]:
        """The commits whose parents a shallow clone lacks."""
        listing = self.common_dir / "shallow"
        return frozenset(listing.read_text(encoding="ascii").split() if listing.exists() else ())

    def run_online(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run a command that contacts a remote. Nobody is there to type a password."""
        env = {**(self.env or os.environ), "GIT_TERMINAL_PROMPT": "0"}
        return git(self.root, *args, stdin=stdin, env=env, timeout=_NETWORK_SECONDS)

    def fetch(self, remote: str, *options: str, wanted: Iterable[str], settings: Sequence[str] = ()) -> None:
        """Fetch these refspecs or objects, and nothing that the user's settings would add."""
        only = ("--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")
        listing = os.fsencode("".join(f"{name}\n" for name in wanted))
        self.run_online(*settings, "fetch", "--quiet", *only, *options, "--stdin", "--", remote, stdin=listing)

    def empty_tree(self) -> str:
        return self.line("hash-object", "-t", "tree", "--stdin")

    def merge_base(self, one: str, other: str) -> str | None:
        return self.line("merge-base", one, other, ok=(0, 1)) or None

    def merge_heads(self) -> tuple[str, ...]:
        marker = self.git_dir / "MERGE_HEAD"
        return tuple(marker.read_text(encoding="ascii").split()) if marker.exists() else ()

    def is_replaying(self) -> bool:
        """Whether git is bringing in other commits. It cannot abort that once the working files are edited."""
        if any((self.git_dir / name).exists() for name in ("MERGE_HEAD", "rebase-merge", "rebase-apply", "sequencer")):
            return True
        # These two are refs, which a reftable repository does not keep as files.
        return any(self.commit(name) for name in ("CHERRY_PICK_HEAD", "REVERT_HEAD"))

    def main_worktree(self) -> Path:
        """The first worktree of the clone, or this one where the clone is bare."""
        if self.git_dir == self.common_dir:
            return self.root
        first = Path(self.line("worktree", "list", "--porcelain").split("\n")[0].removeprefix("worktree "))
        return first if (first / ".git").exists() else self.root

    def user(self) -> str:
        return os.environ.get("GIT_AUTHOR_NAME") or self.line("config", "user.name", ok=(0, 1))

    def entries(self, tree: str | None) -> list[Entry]:
        """Every file of a tree, or of the index for None."""
        listing = self.run("ls-tree", "-r", "-z", tree) if tree else self.run("ls-files", "--stage", "-z")
        blob_column = 2 if tree else 1
        entries = []
        for row in fields(listing):
            details, path = row.split("\t", 1)
            columns = details.split()
            entries.append(Entry(path, columns[0], columns[blob_column]))
        return entries

    def untracked(self) -> list[str]:
        """The working files that git neither tracks nor ignores, without those of nested repositories."""
        listed = fields(self.run("ls-files", "--others", "--exclude-standard", "-z"))
        return [path for path in listed if not path.endswith("/")]

    def unstorable(self) -> list[str]:
        """The untracked files that `working_tree` leaves out."""
        return [path for path in self.untracked() if not _is_worth_storing(self.root / path)]

    def working_tree(self) -> str:
        """Store the working files as a tree, untracked ones included, and return its id. The index is not touched."""
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
            index = Path(folder, "index")
            if (self.git_dir / "index").exists():
                # git needs the index's own time stamp to notice a file that changed just after it was staged.
                shutil.copy2(self.git_dir / "index", index)
            copy = self._replace(env={**(self.env or os.environ), "GIT_INDEX_FILE": str(index)})
            settings = ("-c", "core.safecrlf=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=")
            copy.run(*settings, "add", "--update")
            new = "".join(f"{path}\0" for path in copy.untracked() if _is_worth_storing(self.root / path))
            if new:
                copy.run(*settings, "update-index", "--add", "--remove", "-z", "--stdin", stdin=os.fsencode(new))
            return copy.line(*settings, "write-tree")

    def staged(self, before: str) -> list[Difference]:
        return self._differences("diff-index", "--cached", "--ita-invisible-in-index", before)

    def between(self, before: str, after: str) -> list[Difference]:
        return self._differences("diff-tree", "-r", before, after)

    def working(self, before: str) -> list[Difference]:
        """The tracked working files that may differ from a tree: one that was merely touched is listed too."""
        return self._differences("diff-index", before)

    def _differences(self, command: str, *args: str) -> list[Difference]:
        # Plumbing ignores the diff settings of users, which change what porcelain prints.
        records = iter(fields(self.run(command, "--raw", "-z", "--no-abbrev", "-M", *args, "--")))
        differences = []
        for record in records:
            old_mode, new_mode, old_blob, new_blob, status = record[1:].split()
            old_path = next(records)
            new_path = next(records) if status[0] in "RC" else old_path
            if status == "U":
                raise GitError(f"{new_path} has an unresolved merge conflict: resolve it and `git add` it")
            differences.append(Difference(_side(old_path, old_mode, old_blob), _side(new_path, new_mode, new_blob)))
        return differences

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """The size of each named blob that exists. A name is an id, or `revision:path`."""
        wanted = list(dict.fromkeys(names))
        rows = self._cat_file("--batch-check", wanted).split(b"\n")
        sizes = {}
        for name, row in zip(wanted, rows, strict=False):
            *_, kind, size = row.split()
            if kind == b"blob" and size.isdigit():
                sizes[name] = int(size)
        return sizes

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each named blob that exists."""
        wanted = list(dict.fromkeys(names))
        output = self._cat_file("--batch", wanted)
        found, position = {}, 0
        for name in wanted:
            start = output.index(b"\n", position) + 1
            *_, kind, size = output[position:start].split()
            position = start
            if not size.isdigit():
                continue
            position += int(size) + 1
            if kind == b"blob":
                found[name] = output[start : position - 1]
        return found

    def _cat_file(self, mode: str, names: list[str]) -> bytes:
        if not names:
            return b""
        if len(names) > 1 and self.is_partial():
            self.fetch_missing([name for name in names if is_object_id(name)])
        return self.run("cat-file", mode, stdin=os.fsencode("\n".join(names) + "\n"))

    def is_partial(self) -> bool:
        """Whether this is a blobless or treeless clone, which downloads objects when they are read."""
        return any((self.common_dir / "objects" / "pack").glob("*.promisor"))

    def fetch_missing(self, ids: list[str]) -> None:
        """Download objects in one request, as git itself does for a diff. cat-file would make a request for each."""
        options = ("--objects", "--no-walk", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
        listing = "".join(f"{each}\n" for each in ids).encode()
        present = self.run("rev-list", *options, "--filter=tree:0", stdin=listing)
        missing = sorted(set(ids).difference(present.decode().split()))
        if not missing:
            return
        promisors = self.line("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$", ok=(0, 1))
        for setting in promisors.split()[:1]:
            remote = setting.removeprefix("remote.").removesuffix(".promisor")
            no_negotiation = ("-c", "fetch.negotiationAlgorithm=noop")
            self.fetch(remote, "--filter=blob:none", wanted=missing, settings=no_negotiation)
