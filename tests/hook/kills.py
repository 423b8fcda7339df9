"""Kills the hook at a random moment, and sees that nothing is lost."""

import json
import os
import shutil
import subprocess
import time
from contextlib import suppress

import psutil

from tests.samples import CLEAN, LEAKY, NESTED, NESTED_TESTS

STAGED = {"shop.py": NESTED + LEAKY.removeprefix(CLEAN), "test_shop.py": NESTED_TESTS}
NOTE = "- [x] 0123abcd a note of mine\n"


class Victim:
    """A staged drop that the loop restores, in a clone that has records already."""

    def __init__(self, shop):
        self.shop = shop
        shop.stage(STAGED)
        shop.write({"notes.txt": "not tracked", ".boyscout/.gitignore": "*\n"})
        self.before = shop.state()
        started = time.monotonic()
        assert shop.check()["verdict"] == "restored"
        self.seconds = time.monotonic() - started
        self.after = shop.state()

    def kill_after(self, seconds):
        """Returns whether the repair had been written by then."""
        shop = self.shop
        shutil.rmtree(shop.root / ".git/boyscout/cache", ignore_errors=True)
        shop.write({**STAGED, ".boyscout/findings.md": NOTE})
        journal = shop.read(".git/boyscout/journal.jsonl")
        env = {**os.environ, "TMPDIR": str(shop.root.parent)}
        hook = psutil.Popen(["boyscout", "check"], cwd=shop.root, env=env, stdout=subprocess.DEVNULL)
        time.sleep(seconds)
        with suppress(psutil.NoSuchProcess):
            hook.kill()
        hook.wait()
        assert shop.state() in (self.before, self.after)
        assert shop.read(".boyscout/findings.md").startswith(NOTE)
        assert shop.read(".git/boyscout/journal.jsonl").startswith(journal)
        assert all(map(json.loads, shop.read(".git/boyscout/journal.jsonl").splitlines()))
        assert not list((shop.root / ".git").glob("*.lock"))
        return shop.state() == self.after

    def recovers(self):
        return self.shop.check()["verdict"] == "restored"
