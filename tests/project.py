"""A real git repository to try boyscout in."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

LOCAL_HOOK = """\
repos:
  - repo: local
    hooks:
      - {id: boyscout, name: boyscout, entry: boyscout check, language: system, types: [text],
         require_serial: true, verbose: true}
"""


@dataclass
class Project:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        project = cls(root)
        project.git("init", "-q", "-b", "main")
        return project

    def run(self, *command, cwd=".", **env):
        """Run a command, with standard error folded into `stdout`."""
        return self._run(command, cwd, env, subprocess.STDOUT)

    def boyscout(self, *args, cwd=".", **env):
        return self._run(("boyscout", *args), cwd, env, subprocess.PIPE)

    def _run(self, command, cwd, env, stderr):
        return subprocess.run(
            command,
            cwd=self.root / cwd,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            errors="replace",
        )

    def git(self, *args):
        done = self._run(("git", *args), ".", {}, subprocess.PIPE)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def check(self, *args, **env):
        """The JSON report of `boyscout check`, with the exit code under "exit"."""
        done = self.boyscout("check", "--format", "json", *args, **env)
        assert done.stdout, done.stderr
        return {**json.loads(done.stdout), "exit": done.returncode}

    def journal(self):
        return json.loads(self.boyscout("log", "--format", "json", "-n", "1000").stdout)

    def state(self):
        """The index and every working file that git does not ignore."""
        names = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        files = {name: (self.root / name).read_bytes() for name in names if (self.root / name).is_file()}
        return self.git("ls-files", "--stage"), files

    def shell(self, line, cwd="."):
        """Run a command line that boyscout printed."""
        done = subprocess.run(line, shell=True, cwd=self.root / cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def write(self, files):
        """Write text or bytes to each path; None deletes it."""
        for path, content in files.items():
            target = self.root / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                target.unlink()
            else:
                target.write_bytes(content.encode() if isinstance(content, str) else content)

    def stage(self, files):
        self.write(files)
        self.git("--literal-pathspecs", "add", "--", *files)

    def commit(self, files):
        """Commit without running hooks, and return the commit's id."""
        self.stage(files)
        self.git("commit", "-q", "--no-verify", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def install_hook(self, runner="pre-commit", *options):
        self.commit({".pre-commit-config.yaml": LOCAL_HOOK})
        done = self.run(runner, "install", *options)
        assert done.returncode == 0, done.stdout
