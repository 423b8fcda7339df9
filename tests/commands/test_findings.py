import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from boyscout.commands.recording import with_findings_saved
from boyscout.git import Repo
from boyscout.records import Records
from boyscout.reports import FORMATS
from boyscout.values import Finding, Result, Source
from tests.samples import CLEAN, LEAKY

FILE = ".boyscout/findings.md"
MEAN = """\
def mean(rows, log):
    log.open()
    total = sum(
        row.price for row in rows
    )
    count = len(rows)
    return total / count


def share(total, count):
    return total / count
"""
BY_ZERO = "Divides by zero when the list is empty."


def listed(project, *options):
    return json.loads(project.boyscout("findings", "--format", "json", *options).stdout)


def states(project):
    return [each["state"] for each in listed(project, "--all")]


def new_ones(project):
    return [finding["path"] for finding in project.check("--no-refactor")["findings"] if finding["new"]]


def dismiss(project):
    project.write({FILE: project.read(FILE).replace("[ ]", "[x]")})


def report(project, *bugs, path="mean.py", text=None, **options):
    """Record a model's findings in `mean`, each a line, a problem and perhaps a length. Return the new ones' lines."""
    source = Source(path, (text or project.read(path)).encode())
    findings = [
        Finding(path, line, problem, source.lines[line - 1].strip(), "mean", length=max([1, *length]))
        for line, problem, *length in bugs
    ]
    result = Result("pass", findings=tuple(findings), sources={path: source})
    saved = with_findings_saved(Records(Repo.find(project.root)), result, **options)
    return [each.line for each in saved.new_findings]


@pytest.fixture
def leaky(shop):
    shop.stage({"shop.py": LEAKY})
    assert new_ones(shop) == ["shop.py"]
    shop.commit({"shop.py": LEAKY})
    return shop


@pytest.fixture
def averaged(project):
    project.commit({"mean.py": MEAN})
    assert report(project, (7, BY_ZERO)) == [7]
    return project


def test_a_finding_has_a_date_and_a_commit_and_its_line_is_kept_up(leaky):
    leaky.write({"shop.py": "\n\n" + LEAKY})
    (found,) = listed(leaky)
    assert found["found"] == {"date": time.strftime("%Y-%m-%d"), "commit": leaky.git("rev-parse", "HEAD~")[:10]}
    assert (found["line"], found["check"]) == (8, "logged-secret")


def test_a_dismissed_bug_closes_with_its_code_and_returns_with_its_notes(leaky):
    dismiss(leaky)
    noted = leaky.read(FILE).replace("console.", "console. Ask Ann.").replace("\n  Found", "\n  a note\n  Found")
    leaky.write({FILE: noted + "\nThe log is private.\n"})
    leaky.stage({"shop.py": LEAKY.replace('"signing in %s with %s", user,', "\n        'signing in %s with %s',user,")})
    assert (new_ones(leaky), listed(leaky), states(leaky)) == ([], [], ["dismissed"])
    leaky.stage({"shop.py": CLEAN})
    leaky.check()
    assert "Closed on" in leaky.read(FILE)
    leaky.commit({"shop.py": CLEAN})
    leaky.stage({"shop.py": LEAKY})
    assert (new_ones(leaky), states(leaky)) == (["shop.py"], ["open"])
    assert all(note in leaky.read(FILE) for note in ("Ask Ann.", "  a note\n", "\nThe log is private.\n"))


def test_the_hook_closes_what_a_commit_fixes_but_not_a_dismissal_that_is_only_unstaged(shop):
    shop.install_hook()
    shop.write({"shop.py": LEAKY})
    shop.check("--all-files")
    dismiss(shop)
    shop.stage({"other.py": "RATE = 2\n"})
    shop.git("commit", "-qm", "other")
    assert "Suspected" not in shop.run("git", "commit", "-am", "leak").stdout and states(shop) == ["dismissed"]
    shop.write({"shop.py": CLEAN})
    shop.git("commit", "-qam", "fix")
    shop.write({"shop.py": LEAKY})
    assert "Suspected bugs" in shop.run("git", "commit", "-am", "leak again").stdout


def test_a_built_in_finding_closes_when_the_fix_is_on_another_line(project):
    code = "def fee(order):\n    if order.rush:\n        return order.base\n    else:\n        return order.base\n"
    project.stage({"fee.py": code})
    assert new_ones(project) == ["fee.py"]
    project.stage({"fee.py": code.replace("order.base", "order.extra", 1)})
    assert states(project) == ["closed"]


@pytest.mark.parametrize(
    "files",
    [{"shop.py": None, "store/shop.py": LEAKY}, {"shop.py": LEAKY.replace("sign_in", "log_in")}],
    ids=["file", "function"],
)
def test_a_dismissal_follows_a_rename(leaky, files):
    dismiss(leaky)
    leaky.stage(files)
    assert new_ones(leaky) == []
    assert [(each["path"], each["state"]) for each in listed(leaky, "--all")] == [(list(files)[-1], "dismissed")]


def test_a_branch_that_never_had_the_code_leaves_its_finding_alone(shop):
    shop.git("switch", "-qc", "feature")
    shop.commit({"shop.py": LEAKY})
    shop.check("--all-files")
    shop.git("switch", "-q", "main")
    assert [(each["state"], each["other_branch"]) for each in listed(shop)] == [("open", "feature")]
    shop.git("branch", "-qD", "feature")
    assert states(shop) == ["closed"]


def test_a_dismissal_holds_on_a_branch_that_lacks_the_fix(leaky):
    dismiss(leaky)
    leaky.git("switch", "-qc", "fix")
    leaky.commit({"shop.py": CLEAN})
    assert states(leaky) == ["closed"]
    leaky.git("switch", "-q", "main")
    assert states(leaky) == ["dismissed"]


@pytest.mark.parametrize(
    "fixed",
    [
        MEAN.replace("total / count", "total / count if count else 0", 1),
        MEAN.replace("return total / count", "# return total / count", 1),
        MEAN.partition("\n\n\n")[2],
    ],
)
def test_the_same_line_in_another_function_keeps_nothing_open(averaged, fixed):
    averaged.write({"mean.py": fixed})
    assert states(averaged) == ["closed"]


@pytest.mark.parametrize(
    "bug", [(7, "Crashes with no rows."), (6, "Crashes with no rows.", 2), (6, "An empty list divides by zero.")]
)
def test_one_bug_is_listed_once_however_it_is_worded_or_quoted(averaged, bug):
    assert (report(averaged, bug), states(averaged)) == ([], ["open"])


def test_a_quote_of_the_whole_function_names_the_same_bug(averaged):
    assert report(averaged, (1, "Crashes with no rows.", 7)) == []


def test_a_long_quote_closes_when_its_last_line_is_fixed(project):
    project.commit({"mean.py": MEAN})
    assert (report(project, (1, "Crashes with no rows.", 7)), report(project, (7, BY_ZERO))) == ([1], [])
    project.write({"mean.py": MEAN.replace("total / count", "total / count if count else 0", 1)})
    assert states(project) == ["closed"]


def test_any_line_of_a_statement_names_its_bug(averaged):
    assert report(averaged, (3, "Prices may be missing.")) == [3]
    assert report(averaged, (4, "`row.price` can be None.")) == []


def test_other_bugs_in_the_function_are_listed(averaged):
    assert report(averaged, (2, "The log is never closed.")) == [2]
    averaged.write({"mean.py": MEAN.replace("    count =", "    log.write(1 / total)\n    count =")})
    assert report(averaged, (6, BY_ZERO)) == [6]


def test_a_line_with_a_secret_is_followed_but_never_written(project):
    code = 'def mean(db):\n    return db.connect(password="Xk9fQ2mZ7pLw")\n'
    project.commit({"mean.py": code})
    report(project, (2, "Never closes."))
    assert states(project) == ["open"] and "Xk9f" not in project.read(FILE)


def test_workers_at_once_lose_nothing_and_close_nothing(averaged):
    averaged.write({"mean.py": None})

    def work(number):
        return report(averaged, (7, BY_ZERO), path=f"mean{number}.py", text=MEAN, reads_working_files=False)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [[7]] * 8
    assert averaged.read(FILE).count("- [ ]") == 9


def test_every_format_lists_the_open_ones(leaky):
    for format in FORMATS:
        done = leaky.boyscout("findings", "--format", format)
        assert done.returncode == 0 and "logged-secret" in done.stdout and "shop.py" in done.stdout, format


def test_with_no_findings_nothing_is_written(shop):
    assert "no suspected bug" in shop.boyscout("findings").stdout and not (shop.root / ".boyscout").exists()


@pytest.mark.parametrize("path", ["shop.py", "untracked.py"])
def test_a_dismissal_outlasts_a_stash(shop, path):
    shop.write({path: LEAKY})
    shop.check("--worktree")
    dismiss(shop)
    shop.git("stash", "-q", "--include-untracked")
    assert listed(shop) == []
    shop.git("stash", "pop", "-q")
    assert states(shop) == ["dismissed"]


def test_a_finding_in_a_branch_that_is_not_checked_out_stays_open_even_if_that_is_renamed(shop):
    shop.git("switch", "-qc", "feature")
    shop.commit({"shop.py": LEAKY})
    shop.git("switch", "-q", "main")
    shop.check("--from-ref", "main", "--to-ref", "feature")
    assert [each["other_branch"] for each in listed(shop)] == ["feature"]
    shop.git("branch", "-m", "feature", "login")
    assert [each["other_branch"] for each in listed(shop)] == ["login"]


def test_a_note_that_starts_with_code_is_not_taken_for_the_quote(leaky):
    noted = leaky.read(FILE).replace("\n  `log", "\n  `audit()` needs this\n  `log")
    leaky.write({FILE: noted})
    assert (states(leaky), leaky.read(FILE)) == (["open"], noted)
    leaky.write({"shop.py": LEAKY.replace("sign_in", "log_in")})
    assert states(leaky) == ["open"] and "`audit()` needs this" in leaky.read(FILE)
