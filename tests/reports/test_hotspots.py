import re

import pytest

from tests.samples import CLEAN, SLOPPY

BUSY = "services/billing/adapters/legacy/payment_providers/coupons_and_vouchers.py"


@pytest.fixture
def indebted(project):
    """Two files with the same debt. The one whose name sorts last changed often, under an earlier name."""
    project.commit({"clean.py": CLEAN})
    project.commit({"calm.py": SLOPPY, "old.py": SLOPPY.replace("redeem", "refund")})
    for number in range(3):
        project.commit({"old.py": project.read("old.py") + f"\n\nRATE_{number} = {number}\n"})
    project.commit({BUSY: project.read("old.py"), "old.py": None})
    return project


def test_of_equal_debts_the_one_that_changes_comes_first(indebted):
    spots = indebted.check("--all-files")["hotspots"]
    assert [(spot["improve"], spot["commits"]) for spot in spots] == [(f"{BUSY}::refund", 4), ("calm.py::redeem", 1)]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_each_place_has_its_reason_and_its_command(indebted, format):
    report = indebted.boyscout("check", "--all-files", "--format", format).stdout
    assert "boyscout improve calm.py::redeem" in report and "swallows an error" in report
    assert "changed in 4 of the last 6 commits" in report and report.index("refund") < report.index("redeem")


def test_it_fits_in_100_columns_and_its_commands_run(indebted):
    report = indebted.boyscout("check", "--all-files").stdout
    assert max(map(len, report.splitlines())) <= 100
    command = re.search(r"boyscout improve (?:\\\n)?.*", report)[0]
    assert f"{BUSY}::refund" in indebted.run("sh", "-c", command).stdout


def test_a_command_works_from_the_folder_where_the_user_stands(indebted):
    assert "boyscout improve ../calm.py::redeem" in indebted.boyscout("check", "--all-files", cwd="services").stdout


def test_a_named_file_gets_its_issues(indebted):
    report = indebted.boyscout("check", "calm.py").stdout
    assert "Issues (" in report and "fix: " in report and "refund" not in report


def test_the_page_plots_the_scores_of_past_commits(indebted):
    page = indebted.boyscout("check", "--all-files", "--format", "html").stdout
    first = indebted.git("rev-list", "--max-parents=0", "HEAD")[:10]
    assert "at 6 commits" in page and f"commit {first}: 10.00 over 1 file" in page
    assert re.search(r": [0-9]\.\d\d over 3 files", page)
