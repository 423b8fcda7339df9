import json
import sys
from pathlib import Path

import yaml

from tests.samples import SLOPPY

ACTION = yaml.safe_load((Path(__file__).parents[1] / "action.yml").read_text())


def test_the_action_judges_a_pull_request_once_for_all_of_its_reports(shop, tmp_path):
    shop.git("checkout", "-q", "-b", "feature")
    shop.commit({"shop.py": SLOPPY})
    (tmp_path / "boyscout").symlink_to(sys.prefix)
    env = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_BASE_REF": "main"}
    env |= {"CI": "true", "ARGS": ACTION["inputs"]["args"]["default"], "SARIF": "a b.sarif"}
    done = shop.run("bash", "-eo", "pipefail", "-c", ACTION["runs"]["steps"][-1]["run"], **env)
    assert done.returncode == 1 and "::error file=shop.py" in done.stdout
    assert "shop.py" in shop.read("../summary") and json.loads(shop.read("a b.sarif"))["runs"][0]["results"]
    assert [entry["kind"] for entry in shop.journal()].count("check") == 1
