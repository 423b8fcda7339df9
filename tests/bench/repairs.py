"""How many real drops the hook restores, and how long `git commit` takes.

    python -m tests.bench.repairs CLONE... [--reports FOLDER]

Each clone has a change staged and its dependencies installed, and the environment names a model. The clones are used
up: the hook is installed in them, and repairs are written to their working trees.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from boyscout import shell


def commit(clone):
    """The hook's report, and the seconds that the commit took."""
    entry = shell.line([sys.executable, "-m", "boyscout", "check", "--format", "json"])
    hook = {"id": "boyscout", "name": "boyscout", "entry": entry, "language": "system"}
    config = clone / ".git/bench.yaml"
    config.write_text(
        json.dumps({"repos": [{"repo": "local", "hooks": [{**hook, "require_serial": True, "verbose": True}]}]})
    )
    subprocess.run(
        [sys.executable, "-m", "pre_commit", "install", "-c", config], cwd=clone, check=True, capture_output=True
    )
    started = time.monotonic()
    output = subprocess.run(["git", "commit", "-qm", "change"], cwd=clone, capture_output=True, text=True).stderr
    seconds = time.monotonic() - started
    return json.JSONDecoder().raw_decode(output, output.index("\n{") + 1)[0], seconds


def outcome(report):
    if report["verdict"] != "drop":
        return report["verdict"]
    if all(issue["changes_behaviour"] for issue in report["issues"] if issue["checklist"]):
        return "restored" if report["mended"] else "all for the author"
    if report["mended"]:
        return "delivered in part"
    return "offered" if report["patch"] else "not repaired"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--reports", type=Path, help="save each JSON report here")
    args = parser.parse_args()
    outcomes, times = Counter(), []
    for clone in args.clones:
        report, seconds = commit(clone.resolve())
        ended = outcome(report)
        outcomes[ended] += 1
        if ended == "restored":
            times.append(seconds)
        if args.reports:
            (args.reports / f"{clone.name}.json").write_text(json.dumps(report, indent=1))
        print(
            clone.name,
            ended,
            f"{seconds:.0f} s",
            " ".join((*report["notices"], *report["repair"].split())),
            sep="\t",
            flush=True,
        )
    mendable = outcomes.total() - outcomes["pass"] - outcomes["all for the author"]
    print(f"restored {outcomes['restored']} of {mendable} drops with mendable items: {dict(outcomes)}")
    if times:
        print(f"median {statistics.median(times):.0f} s, longest {max(times):.0f} s")


if __name__ == "__main__":
    main()
