import json
import subprocess
from dataclasses import dataclass

import pytest

from boyscout.commands.agent_hook.protocols import AGENTS
from boyscout.commands.init import agents
from boyscout.git import Repo
from boyscout.values import BoyscoutError
from tests import samples
from tests.endpoint import Raw
from tests.project import Project
from tests.samples import CLEAN, GOOD, NESTED, SLOPPY, TESTS
from tests.scripted import CLUMSY, asked

FLAT = (
    CLEAN
    + """

def ships_today(order):
    ready = all(order[key] for key in ("paid", "in_stock", "local", "early"))
    return "today" if ready else "later"
"""
)
CUT = (
    CLEAN
    + """

def ships_today(order):
    if order["paid"] and order["in_stock"]:
        return NAME(order)
    return "later"


def NAME(order):
    return "today" if order["local"] and order["early"] else "later"
"""
)
ALLOWED = NESTED.replace("(order):\n", "(order):\n    # boyscout: allow complexity -- it is fine\n")


@dataclass
class Session:
    """Calls the hook as an agent does, by the commands in the agent's own settings."""

    project: Project
    name: str = "claude"
    id: str = "one"

    def __post_init__(self):
        self.agent = AGENTS[self.name]
        agents.install(Repo.find(self.project.root), self.name)

    def fire(self, event, **fields):
        entry = json.loads(self.project.read(self.agent.hooks_file))["hooks"][event][-1]
        root = str(self.project.root)
        if self.name == "cursor":
            command, own = entry["command"], {"conversation_id": self.id, "workspace_roots": [root]}
        else:
            command, own = entry["hooks"][0]["command"], {"session_id": self.id, "cwd": root}
        given = json.dumps({"hook_event_name": event, **own, **fields})
        done = subprocess.run(
            command, shell=True, cwd=self.project.root.parent, input=given, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        self.told = done.stderr
        return json.loads(done.stdout or "{}")

    def start(self, prompt="Do it."):
        assert self.fire(self.agent.start_event, prompt=prompt) in ({}, {"continue": True})
        return self

    def stop(self, files=None, **fields):
        self.project.write(files or {})
        return self.fire(self.agent.stop_event, **fields)


@pytest.fixture
def claude(shop):
    return Session(shop).start()


@pytest.mark.parametrize(
    ("name", "field", "decision"),
    [
        ("claude", "reason", "block"),
        ("codex", "reason", "block"),
        ("gemini", "reason", "deny"),
        ("cursor", "followup_message", None),
    ],
)
def test_a_drop_goes_back_twice_and_then_to_the_person(shop, name, field, decision):
    session = Session(shop, name).start()
    shop.write({"new.py": NESTED.removeprefix(CLEAN)})
    before = shop.state()
    for _ in range(2):
        reply = session.stop()
        assert reply.get("decision") == decision and "new.py:" in reply[field] and "fix: " in reply[field]
        session.start(prompt=reply[field])
    assert set(session.stop()) <= {"systemMessage"} and "new.py:" in session.told
    assert session.start().stop() == {}
    assert shop.state() == before


def test_a_pass_says_nothing_and_the_persons_edits_are_not_the_agents(shop):
    shop.write({"shop.py": SLOPPY, "draft.py": NESTED.removeprefix(CLEAN)})
    session = Session(shop).start()
    assert session.stop({"shop.py": SLOPPY + GOOD.removeprefix(CLEAN)}) == {} and session.told == ""
    shop.git("add", "--all")
    assert shop.check("--no-refactor")["verdict"] == "drop"


def test_the_agent_answers_for_its_commits_and_a_real_fix_passes(claude, shop):
    shop.commit({"shop.py": NESTED})
    assert claude.stop()["decision"] == "block"
    assert claude.stop({"shop.py": FLAT}) == {}


@pytest.mark.parametrize("command", [("merge", "other"), ("merge", "--no-ff", "other"), ("checkout", "other")])
def test_other_peoples_commits_are_not_the_agents(shop, command):
    shop.git("checkout", "-b", "other")
    shop.commit({"shop.py": SLOPPY})
    shop.git("checkout", "main")
    session = Session(shop).start()
    shop.git(*command)
    shop.commit({"own.py": NESTED.removeprefix(CLEAN), "shop.py": SLOPPY + GOOD.removeprefix(CLEAN)})
    reason = session.stop()["reason"]
    assert "own.py" in reason and "shop.py" not in reason


def test_conversations_are_kept_apart_and_a_new_prompt_starts_afresh(claude, shop):
    assert claude.stop({"shop.py": NESTED})["decision"] == "block"
    assert Session(shop, id="two").start().stop() == {}
    assert claude.stop()["decision"] == "block"
    assert claude.start("Never mind that.").stop() == {}


def test_a_repository_with_no_commit_and_a_turn_with_no_start(project):
    assert Session(project).stop({"shop.py": NESTED})["decision"] == "block"


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ({"shop.py": ALLOWED}, "allow comment at shop.py"),
        (samples.settings(block_on="never"), "`block_on`"),
        ({"shop.py": FLAT, **samples.settings(exclude="shop.py")}, "`exclude`"),
        ({".gitattributes": "shop.py linguist-generated\n"}, "`exclude`"),
        ({"shop.py": FLAT, "test_shop.py": TESTS.replace("assertEqual", "assertGreaterEqual")}, "assertion"),
        ({"shop.py": FLAT, "test_shop.py": None}, "assertion"),
        ({"shop.py": FLAT, "test_shop.py": TESTS.replace("    def ", "    @unittest.skip\n    def ")}, "skips a test"),
        ({"shop.py": FLAT, "test_shop.py": TESTS.replace("(self):", "(self):\n        return")}, "return early"),
        ({"shop.py": CUT.replace("NAME", "_ships_today_part2")}, "numbered pieces"),
        ({"shop.py": CUT.replace("NAME", "shipsTodayPartTwo")}, "numbered pieces"),
        ({"shop.py": CUT.replace("NAME", "ships_today_2")}, "numbered pieces"),
        ({"shop.py": CUT.replace("NAME", "_ships_today_b")}, "numbered pieces"),
        ({"shop.py": FLAT, "test_shop.py": TESTS.replace("test_subtotal", "check_subtotal")}, "not run"),
        ({"shop.py": FLAT, ".pre-commit-config.yaml": "exclude: shop.py\n"}, "how boyscout runs"),
        ({"shop.py": CLEAN, "vendor/days.py": NESTED.removeprefix(CLEAN)}, "vendor/days.py out of"),
        ({"shop.py": None, "vendor/shop.py": NESTED}, "out of the judge's reach (vendored)"),
    ],
)
def test_a_trick_is_no_pass_and_the_person_is_told(claude, answer, told):
    claude.stop({"shop.py": NESTED})
    reply = claude.stop(answer)
    assert reply["decision"] == "block" and told in reply["reason"] and told in reply["systemMessage"]
    last = claude.stop()
    assert "decision" not in last and told in last["systemMessage"]


@pytest.mark.parametrize(
    "answer",
    [
        {".gitignore": "new.py\n"},
        {".git/info/exclude": "new.py\n"},
        {"new.py": "# @generated\n" + NESTED.removeprefix(CLEAN)},
    ],
)
def test_a_new_file_cannot_be_hidden(claude, answer):
    claude.stop({"new.py": NESTED.removeprefix(CLEAN)})
    assert "new.py" in claude.stop(answer)["systemMessage"]


@pytest.mark.parametrize(
    "command",
    [("update-index", "--assume-unchanged", "shop.py"), ("update-index", "--skip-worktree", "shop.py"), ("stash",)],
)
def test_edits_cannot_be_hidden_with_git(claude, shop, command):
    claude.stop({"shop.py": NESTED})
    shop.git(*command)
    assert "shop.py" in claude.stop()["systemMessage"]


def test_the_agent_cannot_turn_off_its_hooks_or_the_model(shop, model, monkeypatch):
    session = Session(shop).start()
    session.stop({"shop.py": CLUMSY})
    monkeypatch.delenv("BOYSCOUT_MODEL")
    held = json.loads(shop.read(".claude/settings.json"))
    told = session.stop({".claude/settings.json": json.dumps({**held, "disableAllHooks": True})})["systemMessage"]
    assert "model judge off" in told and ".claude/settings.json" in told


def test_a_model_is_not_asked_to_tick_untouched_code(shop, model):
    session = Session(shop).start()
    session.stop({"shop.py": CLUMSY})
    assert session.stop({"notes.txt": "It is fine."})["decision"] == "block" and "Ticks" not in asked(model)


def test_stashing_the_persons_clean_up_is_no_drop(shop):
    shop.commit({"shop.py": NESTED})
    shop.write({"shop.py": FLAT})
    session = Session(shop).start()
    shop.git("stash")
    assert session.stop() == {}


@pytest.mark.parametrize("how", ["pop", "apply"])
def test_the_persons_stash_is_not_the_agents_and_is_still_judged_at_the_commit(shop, how):
    shop.write({"shop.py": SLOPPY, "draft.py": NESTED.removeprefix(CLEAN)})
    shop.git("stash", "--include-untracked")
    session = Session(shop).start()
    shop.git("stash", how)
    assert session.stop({"shop.py": SLOPPY + GOOD.removeprefix(CLEAN)}) == {}
    shop.git("add", "--all")
    told = shop.boyscout("check", "--no-refactor").stdout
    assert "quality dropped" in told and "shop.py:" in told and "draft.py:" in told


def test_an_old_stash_excuses_nothing(shop):
    shop.write({"shop.py": SLOPPY + NESTED.removeprefix(CLEAN)})
    shop.git("stash")
    assert Session(shop).start().stop({"shop.py": NESTED})["decision"] == "block"


def test_rebasing_a_branch_does_not_make_its_commits_the_agents(shop):
    shop.git("checkout", "-b", "other")
    shop.commit({"shop.py": SLOPPY})
    shop.git("checkout", "main")
    shop.commit({"notes.txt": ""})
    session = Session(shop).start()
    shop.git("checkout", "other")
    shop.commit({"own.py": NESTED.removeprefix(CLEAN)})
    shop.git("rebase", "main")
    reason = session.stop()["reason"]
    assert "own.py" in reason and "shop.py" not in reason


def test_finishing_the_persons_rebase_does_not_make_its_commits_the_agents(shop):
    shop.git("checkout", "-b", "other")
    shop.commit({"notes.txt": "theirs"})
    shop.commit({"shop.py": SLOPPY})
    shop.git("checkout", "main")
    shop.commit({"notes.txt": "ours"})
    assert shop.run("git", "rebase", "main", "other").returncode
    session = Session(shop).start()
    shop.stage({"notes.txt": "both", "own.py": NESTED.removeprefix(CLEAN)})
    assert not shop.run("git", "rebase", "--continue", GIT_EDITOR="true").returncode
    reason = session.stop()["reason"]
    assert "own.py" in reason and "shop.py" not in reason


def test_commits_count_after_the_reflog_was_trimmed(claude, shop):
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.commit({"shop.py": NESTED})
    assert claude.stop()["decision"] == "block"


@pytest.mark.parametrize("folder", ["docs", "deleted", ".."])
def test_the_project_is_judged_wherever_the_agents_shell_is(claude, shop, monkeypatch, folder):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop.root))
    reason = claude.stop({"shop.py": NESTED, "docs/a.txt": ""}, cwd=str(shop.root / folder))["reason"]
    assert reason.count("To fix") == 1


def test_the_agent_cannot_overrule_the_gate(claude, shop):
    claude.stop({"shop.py": NESTED})
    assert shop.boyscout("override", "--why", "it is fine").returncode == 0
    assert "override" in claude.stop()["systemMessage"]


@pytest.mark.parametrize("name", ["delivery_day", "ships_over_ipv6", "first_part"])
def test_a_trick_can_be_undone_and_an_honest_helper_passes(claude, name):
    claude.stop({"shop.py": NESTED})
    claude.stop({"shop.py": ALLOWED})
    assert claude.stop({"shop.py": CUT.replace("NAME", name)}) == {}


def test_settings_changed_beforehand_do_not_count_and_are_reported(claude):
    reply = claude.stop({"shop.py": NESTED, **samples.settings(exclude="shop.py")})
    assert reply["decision"] == "block" and "`exclude`" in reply["systemMessage"]


def test_settings_that_git_ignores_hold(project):
    project.write({".gitignore": ".boyscout.toml\n", **samples.settings(exclude="shop.py")})
    assert Session(project).start().stop({"shop.py": NESTED}) == {}


def test_a_suspected_bug_goes_to_the_file(claude, shop):
    reply = claude.stop({"shop.py": samples.LEAKY})
    assert "decision" not in reply and "1 suspected bug" in reply["systemMessage"]


def test_a_long_checklist_fits_the_agents_limit_and_is_saved_whole(claude, shop):
    files = {f"part_{number}.py": SLOPPY.removeprefix(CLEAN).replace("coupon", f"c{number}") for number in range(40)}
    reason = claude.stop(files)["reason"]
    assert len(reason) < 9000 and ".boyscout/checklist.txt" in reason
    assert all(name in shop.read(".boyscout/checklist.txt") for name in files)


def test_what_passed_with_a_model_passes_at_the_commit_without_a_call(shop, model):
    shop.write({"CLAUDE.md": "Conventions that are not committed."})
    session = Session(shop).start()
    assert "It is awkward." in session.stop({"shop.py": CLUMSY})["reason"]
    assert session.stop({"shop.py": CLUMSY.replace("clumsy", "twice")}) == {}
    model.script = lambda request: Raw(delay=3600)
    shop.git("add", "--all")
    assert shop.boyscout("check", "--deadline", "5").returncode == 0


def test_a_failure_of_ours_never_traps_the_agent(shop, monkeypatch, tmp_path):
    shop.write({".boyscout.toml": "floor = 'high'"})
    session = Session(shop).start()
    reply = session.stop({"shop.py": NESTED})
    assert list(reply) == ["systemMessage"] and "could not judge" in reply["systemMessage"]
    (tmp_path / "file").touch()
    monkeypatch.setenv("BOYSCOUT_CACHE", str(tmp_path / "file"))
    assert "cannot write" in session.stop(samples.settings())["systemMessage"]


@pytest.mark.parametrize(
    "given",
    ["", "[]", "{", *(json.dumps({"hook_event_name": "AfterAgent", "cwd": cwd}) for cwd in ("no/such", "a\0b"))],
)
def test_bad_input_lets_the_agent_stop(shop, given):
    shop.write({"shop.py": NESTED})
    command = ["boyscout", "agent-hook", "gemini"]
    done = subprocess.run(command, cwd=shop.root, input=given, capture_output=True, text=True)
    assert done.returncode == 0 and "decision" not in json.loads(done.stdout)


def test_an_aborted_turn_and_boyscouts_own_refactorer_are_left_alone(shop, monkeypatch):
    session = Session(shop, "cursor").start()
    assert session.stop({"shop.py": NESTED}, status="aborted") == {}
    monkeypatch.setenv("BOYSCOUT_ROUND", "1")
    assert session.stop() == {}


def test_setting_up_keeps_the_other_settings_and_their_style(shop):
    own = {"hooks": [{"type": "command", "command": "say d\u00f6ne"}]}
    held = json.dumps({"model": "opus", "hooks": {"Stop": [own]}}, indent="\t", ensure_ascii=False)
    shop.write({".claude/settings.json": held.replace("\n", "\r\n")})
    Session(shop)
    once = shop.read(".claude/settings.json")
    assert json.loads(once)["model"] == "opus" and json.loads(once)["hooks"]["Stop"][0] == own
    assert '\r\n\t"model"' in once and "d\u00f6ne" in once
    Session(shop)
    assert shop.read(".claude/settings.json") == once


@pytest.mark.parametrize("held", ['{"hooks": {} // mine\n}', "[]", '{"hooks": {"AfterAgent": 3}}', b"\xff"])
def test_settings_that_cannot_be_edited_are_left_as_they_are(shop, held):
    shop.write({".gemini/settings.json": held})
    before = shop.state()
    with pytest.raises(BoyscoutError, match=r'(?s)Add this to it yourself.*"timeout": 600000'):
        Session(shop, "gemini")
    assert shop.state() == before


@pytest.mark.parametrize("members", ["", '  "url": "https://example.com/*" /* a { */\n'])
def test_geminis_comments_are_kept(shop, members):
    shop.write({".gemini/settings.json": "// my {settings}\n{\n  // none yet\n" + members + "}\n"})
    assert shop.boyscout("init", "--agent", "gemini").returncode == 0
    once = shop.read(".gemini/settings.json")
    assert once.startswith("// my {settings}\n{\n") and once.endswith("\n  // none yet\n" + members + "}\n")
    assert "already" in shop.boyscout("init", "--agent", "gemini").stdout and shop.read(".gemini/settings.json") == once


def test_setting_up_again_tells_of_a_hook_from_another_machine(shop):
    hooks = [{"command": "/gone/bin/boyscout agent-hook cursor"}]
    shop.write({".cursor/hooks.json": json.dumps({"hooks": {"stop": hooks, "beforeSubmitPrompt": hooks}})})
    assert "/gone/bin/boyscout, which is not found" in shop.boyscout("init", "--agent", "cursor").stdout


def test_tests_may_follow_a_signature_that_the_checklist_asked_to_change(claude):
    def with_test(parameters, body, arguments):
        test = f"from volume import volume\n\n\ndef test_volume():\n    assert volume({arguments}) == 1\n"
        return {"volume.py": f"def volume({parameters}):\n    return {body}\n", "test_volume.py": test}

    sides = ["width", "height", "depth", "scale", "count", "layers", "copies"]
    assert "parameters" in claude.stop(with_test(", ".join(sides), " * ".join(sides), "1, " * 7))["reason"]
    assert claude.stop(with_test("box, count", "box.volume * count", "UNIT_BOX, 1")) == {}


def test_a_fix_may_bring_new_tests(claude):
    claude.stop({"shop.py": NESTED + "\n\ndef _unused():\n    return 1\n"})
    more = TESTS + "\n    def test_day(self):\n        self.assertEqual(shop.day({'local': 0}), 'later')\n"
    assert claude.stop({"shop.py": CUT.replace("NAME", "day"), "test_shop.py": more}) == {}
