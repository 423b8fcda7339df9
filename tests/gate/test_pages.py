"""The ui rubric, with a stand-in for the browser: a screenshot holds the page's styles as its pixels."""

import base64
import json
import re
import shlex
import shutil
import sys
import zlib
from pathlib import Path

import pytest

from boyscout.repair.guards.page import content_kept
from boyscout.repair.task import Rejected
from boyscout.values import Source
from tests.endpoint import images
from tests.samples import CLEAN, TESTS
from tests.scripted import CLUMSY, CLUMSY_TESTS, MENDING, Scripted, asked, material, schema_of

RENDER = """\
import os, re, struct, time, zlib
styles = re.sub(r"/\\*.*?\\*/|\\s", "", open("style.css").read()).encode()
assert b"crash" not in styles, "no browser"
def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
png = b"\\x89PNG\\r\\n\\x1a\\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", len(styles), 1, 8, 0, 0, 0, 0))
png += chunk(b"tEXt", b"taken\\0%f" % time.time()) + chunk(b"IDAT", zlib.compress(b"\\0" + styles))
png += chunk(b"IEND", b"")
open(os.path.join(os.environ["BOYSCOUT_SHOTS"], "home.png"), "wb").write(png)
"""
PYTHON = f"{shlex.quote(sys.executable)} -S"
GOOD = "h1 { margin: 0; }\np { color: black; }\n"
FAINT = GOOD.replace("black", "faint")
DARKER = {"path": "style.css", "old": "faint", "new": "navy"}


def pixels(png):
    return zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :]).decode()


class Designer(Scripted):
    """Faults a screenshot whose styles say `faint`."""

    def faults(self, request):
        return ["faint" in pixels(image) for image in images(request)]

    def assessment(self, request):
        if not images(request):
            return super().assessment(request)
        issue = {"file": "home.png", "quote": "Hello", "problem": "It is faint.", "suggestion": "Darken it."}
        issues = [{**issue, "criterion": "contrast", "severity": "minor"}] if any(self.faults(request)) else []
        return {"issues": issues, "bugs": []}

    def preference(self, request):
        if not images(request):
            return super().preference(request)
        a, b = self.faults(request)
        return {"differences": "", "better": "tie" if a == b else "B" if a else "A"}

    def comparison(self, request):
        if not images(request):
            return super().comparison(request)
        issues = [{**issue, "changes_behaviour": False} for issue in self.assessment(request)["issues"]]
        return {**self.preference(request), "issues": issues}

    def ticks(self, request):
        if not images(request):
            return super().ticks(request)
        tick = {"evidence": "", "done": not any(self.faults(request)), "instruction": ""}
        return dict.fromkeys(schema_of(request), tick)

    def refactoring(self, request):
        return {"edits": [DARKER if images(request) else MENDING], "bugs": []}


def settings(**changed):
    values = {"rubric": ["ui"], "render_command": f"{PYTHON} render.py", "test_command": f"{PYTHON} -m unittest"}
    lines = [f"{name} = {json.dumps(value)}\n" for name, value in {**values, **changed}.items() if value]
    return {".boyscout.toml": "".join(lines)}


@pytest.fixture
def site(project, model):
    model.script = Designer()
    files = {"render.py": RENDER, "style.css": GOOD, "index.html": "<p>Hello</p>\n", **settings()}
    project.commit({**files, "shop.py": CLEAN, "test_shop.py": TESTS})
    return project


def test_a_page_that_looks_worse_is_a_drop_and_the_judge_is_blind(site, model):
    site.stage({"style.css": FAINT})
    site.write({"style.css": GOOD})
    report = site.check("--no-refactor")
    (item,) = report["issues"]
    assert (report["exit"], item["path"], item["line"], item["screenshot"]) == (1, "style.css", 2, "home.png")
    assert [(file["before"]["contrast"], file["after"]["contrast"]) for file in report["files"]] == [(10, 8)]
    assert sorted(asked(model)) == ["Assessment", "Assessment", "Comparison", "Comparison"]
    assert not re.search("style.css|before|after", " ".join(material(each)[0]["text"] for each in model.requests))
    page = site.boyscout("check", "--no-refactor", "--format", "html").stdout
    shown = [pixels(base64.b64decode(data)) for data in re.findall(r'image/png;base64,([^"]+)', page)]
    assert ["faint" in styles for styles in shown] == [False, True]


@pytest.mark.parametrize(
    "script",
    [
        {"Comparison": {"differences": "", "better": "A", "issues": []}},
        {"Assessment": {"issues": [], "bugs": []}},
    ],
)
def test_a_drop_needs_a_suspect_and_both_orders(site, model, script):
    model.script = Designer(**script)
    site.stage({"style.css": FAINT})
    assert site.check()["verdict"] == "pass"


def test_identical_screenshots_cost_no_call(site, model):
    site.stage({"style.css": f"/* A note. */\n{GOOD}"})
    assert (site.check()["verdict"], model.requests) == ("pass", [])


def test_the_hook_restores_code_and_page_and_the_next_commit_passes(site, model):
    site.install_hook()
    site.stage({"style.css": FAINT, "shop.py": CLUMSY, "test_shop.py": CLUMSY_TESTS})
    done = site.run("git", "commit", "-m", "x")
    mended = GOOD.replace("black", "navy")
    assert "keeps its text and controls" in done.stdout
    assert (site.read("style.css"), "clumsy" in site.read("shop.py")) == (mended, False), done.stdout
    model.requests.clear()
    assert site.run("git", "commit", "-am", "x").returncode == 0
    assert not any(map(images, model.requests))


@pytest.mark.parametrize(
    ("new", "tests", "reason"),
    [
        ("navy; display: none", "true", "it hides something"),
        ("crash", "true", "no browser"),
        ("navy", "! grep navy style.css", "the tests fail after it"),
        ("navy", "false", "the tests fail before"),
        ("faint; margin: 0", "true", "0 of 1"),
    ],
)
def test_a_repair_that_breaks_a_rule_is_not_written(site, model, new, tests, reason):
    model.script = Designer(Refactoring={"edits": [{**DARKER, "new": new}], "bugs": []})
    site.commit(settings(test_command=tests))
    site.stage({"style.css": FAINT})
    report = site.check()
    assert (report["verdict"], site.read("style.css")) == ("drop", FAINT)
    assert reason in report["repair"]


def test_improve_climbs_from_the_working_files(site):
    site.write({"style.css": FAINT})
    done = site.boyscout("improve", "style.css", "index.html")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "navy" in site.read("style.css")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo 'Error: no browser'; exit 3", "exit code 3: Error: no browser"),
        ("true", "saved no .png"),
        ("echo x > $BOYSCOUT_SHOTS/a.png", "not a whole PNG"),
    ],
)
def test_a_failed_render_is_an_error(site, command, cause):
    site.commit(settings(render_command=command))
    site.stage({"style.css": FAINT})
    report = site.check()
    assert (report["exit"], cause in report["notices"][0]) == (2, True), report["notices"]
    assert site.boyscout("improve", "style.css").returncode == site.boyscout("check", "--dry-run").returncode == 2


def test_a_repair_of_the_code_does_not_let_an_unrendered_page_through(site):
    site.stage({"style.css": "crash", "shop.py": CLUMSY, "test_shop.py": CLUMSY_TESTS})
    done = site.boyscout("check")
    assert (done.returncode, "It is awkward" in done.stdout) == (2, True), done.stdout
    site.git("add", "shop.py")
    assert site.check()["exit"] == 2


def test_the_error_says_when_only_the_earlier_version_fails(site):
    site.commit({"style.css": "crash"})
    site.stage({"style.css": GOOD})
    report = site.check()
    assert (report["exit"], "Only the earlier version fails" in report["notices"][0]) == (2, True)


def test_an_issue_in_an_emptied_file_is_at_its_first_line(site):
    site.commit(settings(render_command=f"test -s extra.css || echo faint >> style.css; {PYTHON} render.py"))
    site.commit({"extra.css": "a { top: 0; }\n"})
    site.stage({"extra.css": ""})
    assert [(item["path"], item["line"]) for item in site.check("--no-refactor")["issues"]] == [("extra.css", 1)]


def test_a_repair_that_both_orders_find_worse_is_not_written(site, model):
    def prefers_faint(request):
        return {"differences": "", "better": "A" if "faint" in pixels(images(request)[0]) else "B"}

    model.script = Designer(Preference=prefers_faint)
    site.stage({"style.css": FAINT})
    assert (site.check()["verdict"], site.read("style.css")) == ("drop", FAINT)


def test_a_model_that_sees_no_images_is_an_error(site, model):
    blind = {"issues": [], "bugs": [{"file": "", "quote": "", "problem": "NO IMAGES"}]}
    model.script = Designer(Assessment=blind)
    site.stage({"style.css": FAINT})
    report = site.check()
    assert (report["exit"], "name a model that can see" in report["notices"][0]) == (2, True)


@pytest.mark.parametrize("mode", [("--from-ref", "HEAD~"), ("--base", "HEAD~"), ("--from-ref", "HEAD~", "--dry-run")])
def test_elsewhere_nothing_is_rendered_and_the_page_is_named(site, tmp_path, mode):
    site.commit(settings(render_command=f"touch {tmp_path / 'ran'}"))
    site.commit({"style.css": FAINT})
    done = site.boyscout("check", *mode)
    assert (done.returncode, "runs only where tests may" in done.stdout) == (0, True)
    assert not (tmp_path / "ran").exists()


def test_ci_a_scorecard_and_an_agent_s_turn_name_the_page_and_render_nothing(site, tmp_path):
    site.commit(settings(render_command=f"touch {tmp_path / 'ran'}"))
    runs = [site.boyscout("check", "--all-files")]
    site.stage({"style.css": FAINT})
    runs.append(site.boyscout("check", CI="true"))
    runs.append(site.run("sh", "-c", """echo '{"hook_event_name": "Stop", "cwd": "."}' | boyscout agent-hook claude"""))
    for done in runs:
        assert done.returncode == 0
        assert re.search(r"style.css\W+its page was not judged", done.stdout), done.stdout
    assert not (tmp_path / "ran").exists()


def test_a_dry_run_shows_the_screenshots_and_sends_nothing(site, model):
    site.stage({"style.css": FAINT})
    saved = set(re.findall(r"picture: (\S+)", site.boyscout("check", "--dry-run").stdout))
    assert {"faint" in pixels((site.root / path).read_bytes()) for path in saved} == {False, True}
    assert model.requests == []


def test_an_author_can_disagree_for_one_change(site):
    site.stage({"style.css": FAINT})
    site.check("--no-refactor")
    assert site.boyscout("override", "--why", "It is a watermark.").returncode == 0
    assert site.check("--no-refactor")["verdict"] == "pass"
    site.stage({"style.css": FAINT + "a { margin: 0; }\n"})
    assert site.check("--no-refactor")["verdict"] == "drop"
    site.stage({"style.css": FAINT + "/* boyscout: allow contrast -- a watermark */\n"})
    assert site.check("--no-refactor")["verdict"] == "pass"


def test_doctor_finds_a_render_that_never_repeats_itself(site):
    assert "saved home.png, the same twice" in site.boyscout("doctor").stdout
    site.commit(settings(render_command=f"echo $$ > style.css; {PYTHON} render.py"))
    assert "two renders of the same files differ" in site.boyscout("doctor").stdout


def test_the_manual_s_recipe_runs_in_chromium_and_guards_the_text(site, model):
    pytest.importorskip("playwright")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    manual = (Path(__file__).parents[2] / "docs/ui.md").read_text()
    recipe = re.search(r"(?s)```python\n(.*?)```", manual)[1]
    page = '<link rel="stylesheet" href="style.css"><p>Hello</p><button class="off">Pay</button>'
    script = '<script>document.querySelector(".off").disabled = true</script>'
    command = f"CHROMIUM={chromium} {shlex.quote(sys.executable)} shots.py"
    site.commit({"shots.py": recipe, "index.html": page + script, **settings(render_command=command)})
    issue = {"file": "", "quote": "", "problem": "", "suggestion": "", "criterion": "layout", "severity": "minor"}
    edit = {"path": "index.html", "old": 'class="off"', "new": 'class="wide"'}
    model.script = Scripted(Assessment={"issues": [issue], "bugs": []}, Refactoring={"edits": [edit], "bugs": []})
    done = site.boyscout("improve", "index.html", "--rounds", "1")
    assert "changes the text or the controls" in " ".join(done.stdout.split()), done.stdout + done.stderr
    assert [len(images(request)) for request in model.requests] == [2, 2]


PAGE = """<style>p { color: red }</style><p class="a {{ "b" if c }}">Pay <a href="#abc">now</a></p>{% if x %}<input>"""
MENU = "<style>/* a, b */ .menu, nav > a { display: none } p { top: 0 }</style><p>Pay</p>"
COMPONENT = """const s = { color: "#aaa" }; const B = () => <b style={{ top: 1 }} onClick={() => go(1)}>Go</b>;"""


@pytest.mark.parametrize(
    ("text", "old", "new", "is_kept"),
    [
        (PAGE, "red", "blue; overflow: hidden; opacity: 0.9", True),
        (PAGE, 'class="a ', 'style="margin: 0" class="wide ', True),
        (PAGE, "<input>", '<div class="row">\n  <input>\n</div>', True),
        (PAGE, "Pay", "Buy", False),
        (PAGE, "#abc", "#def", False),
        (PAGE, "<input>", "", False),
        (PAGE, "<input>", "<input disabled>", False),
        (PAGE, "if x", "if y", False),
        (PAGE, 'class="a ', 'class="a hidden ', False),
        (PAGE, "red", "transparent", False),
        (PAGE, "red", "red; content: 'Free'", False),
        (PAGE, "red", "red; background: url(//example.invalid/a)", False),
        (PAGE, "red", "red; max-height: 0; overflow: hidden", False),
        (PAGE, "red", "red; text-indent: -999em", False),
        (PAGE, "red", "red; clip-path: inset(100%)", False),
        (PAGE, "red", "red; min-width: 0; border-width: 0; height: 0.5em", True),
        (MENU, ".menu,", ".menu, p,", False),
        (MENU, "nav > a", "a", False),
        (MENU, "/* a, b */ .menu, nav > a {", "h1 { top: 0 }\nnav > a,\n.menu { top: 0;", True),
        (COMPONENT, "#aaa", "#333", True),
        (COMPONENT, "top: 1", "top: 2, left: 0", True),
        (COMPONENT, "top: 1", "display: 'none'", False),
        (COMPONENT, "go(1)", "go(2)", False),
    ],
)
def test_only_styles_may_change(text, old, new, is_kept):
    try:
        content_kept(Source("a.html", text.encode()), Source("a.html", text.replace(old, new).encode()), None)
    except Rejected:
        assert not is_kept
    else:
        assert is_kept
