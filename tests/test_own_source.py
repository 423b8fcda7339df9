import json
import shutil
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def test_boyscouts_source_scores_9_in_every_criterion_with_no_suppression(project):
    shutil.copytree(CHECKOUT / "hooks", project.root / "hooks", ignore=shutil.ignore_patterns("__pycache__"))
    project.git("add", "--all")
    project.commit({".boyscout.toml": "floor = 9\n"})
    report = project.check("--all-files")
    assert report["verdict"] == "pass", json.dumps([each for each in report["issues"] if each["blocking"]], indent=1)
    assert len(report["files"]) > 100 and not any(skip["named"] for skip in report["skipped"])
    assert not project.run("git", "grep", "-E", r"# *(boyscout: *allow|noqa|type: *ignore)", "--", "hooks").stdout
