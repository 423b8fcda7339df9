import json
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from boyscout.llm import prompts
from boyscout.llm.budget import Budget, Exhausted
from boyscout.llm.cli_programs import installed_agent_hint
from boyscout.llm.requests import ModelFailure, Request
from boyscout.values import BoyscoutError, Usage
from tests import agent_programs
from tests.endpoint import Raw, images, in_turn, prompt
from tests.llm.samples import Count, question
from tests.scripted import CLUMSY, CLUMSY_TESTS, Scripted

each_program = pytest.mark.parametrize("name", ["cli:claude", "cli:codex"])


@pytest.fixture
def programs(serve, tmp_path, monkeypatch):
    def install(script):
        server = serve(script)
        for name, value in agent_programs.install(tmp_path / "bin", server).items():
            monkeypatch.setenv(name, value)
        return server

    return install


def conversation(system, user):
    return Request(({"role": "system", "content": system}, {"role": "user", "content": user}), Count, 100)


@pytest.mark.parametrize(("name", "usd"), [("cli:claude", 0.02), ("cli:codex", None)])
def test_answers_once_masked_and_then_from_the_cache(programs, model, budget, name, usd):
    server = programs(in_turn({"n": 3}))
    request = conversation("Count.", 'connect(password="hunter2")')
    assert [model(name).ask(request), model(name).ask(request)] == [Count(n=3)] * 2
    (sent,) = server.requests
    assert prompt(sent).split() == ["Count.", 'connect(password="[REDACTED]")']
    assert sent["schema"]["required"] == ["n"]
    assert budget.usage == Usage(1, 40, 7, usd)


@each_program
def test_runs_in_an_empty_folder_with_no_way_back_to_the_repository(programs, model, monkeypatch, name):
    server = programs(in_turn({"n": 3}))
    hidden = ["GIT_DIR", "GIT_INDEX_FILE", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "ANTHROPIC_API_KEY"]
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    for variable in hidden:
        monkeypatch.setenv(variable, "set")
    model(name).ask(question())
    call = server.requests[0]["call"]
    assert call["files"] == [] and not Path(call["cwd"]).exists()
    assert set(hidden).isdisjoint(call["env"])


def test_claude_has_no_tools_and_no_customisation(programs, model):
    server = programs(in_turn({"n": 3}))
    model("cli:claude/opus").ask(question())
    flags = server.requests[0]["call"]["flags"]
    assert (flags["tools"], flags["model"], flags["effort"], flags["max_budget_usd"]) == ("", "opus", "low", "1")
    assert flags["safe_mode"] and flags["strict_mcp_config"] and flags["no_session_persistence"]


def test_codex_has_no_shell_and_no_hooks(programs, model):
    server = programs(in_turn({"n": 3}))
    model("cli:codex/gpt-5.2").ask(question())
    flags = server.requests[0]["call"]["flags"]
    assert (flags["s"], flags["disable"], flags["model"]) == ("read-only", ["shell_tool", "hooks"], "gpt-5.2")
    assert "model_reasoning_effort=low" in flags["c"] and flags["ignore_user_config"] and flags["ephemeral"]


@each_program
def test_takes_pictures_and_instructions_too_long_for_an_argument(programs, model, name):
    server = programs(in_turn({"n": 3}))
    request = replace(conversation("rule " * 28_000, "How many?"), images=(b"one", b"two"))
    assert model(name).ask(request) == Count(n=3)
    assert images(server.requests[0]) == [b"one", b"two"]
    assert prompt(server.requests[0]).count("rule") == 28_000


@each_program
def test_a_second_try_shows_the_first_reply_and_its_fault(programs, model, name):
    server = programs(in_turn({"n": "many"}, {"n": 3}))
    assert model(name).ask(question()) == Count(n=3)
    assert all(text in prompt(server.requests[1]) for text in ("How many?", '"many"', "valid integer"))


def claude_error(**fields):
    return {"exit": 1, "stdout": json.dumps({"type": "result", "is_error": True, **fields})}


def codex_error(message):
    return {"exit": 1, "stdout": json.dumps({"type": "turn.failed", "error": {"message": message}})}


@pytest.mark.parametrize(
    ("name", "reply", "cause", "calls"),
    [
        ("cli:claude", claude_error(result="Not logged in · Please run /login"), "claude is not logged in", 1),
        ("cli:claude", claude_error(result="You've hit your limit · resets 3pm"), "rate-limited.*resets 3pm", 1),
        ("cli:claude", {"exit": 1, "stderr": "error: unknown option '--safe-mode'"}, "update it.*--safe-mode", 1),
        ("cli:claude", claude_error(subtype="error_max_budget_usd"), "failed: error_max_budget_usd", 2),
        ("cli:claude", {"exit": 0, "stdout": '{"usage": 3}'}, "unexpected form", 2),
        ("cli:claude", {"exit": 0}, "printed nothing", 2),
        ("cli:codex", codex_error("unexpected status 401 Unauthorized"), "run `codex login`", 1),
        ("cli:codex", codex_error("You've hit your usage limit."), "codex is rate-limited", 1),
        ("cli:codex", {"exit": 2, "stderr": "error: unexpected argument '--ephemeral' found"}, "update it", 1),
    ],
)
def test_a_failure_names_its_cause_and_a_lasting_one_ends_the_calls(programs, model, name, reply, cause, calls):
    server = programs(in_turn(reply))
    same = model(name)
    for text in "ab":
        with pytest.raises(ModelFailure, match=cause):
            same.ask(question(text))
    assert len(server.requests) == calls


def test_a_program_that_is_missing_or_unknown(model, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ModelFailure, match="claude is not on PATH"):
        model("cli:claude").ask(question())
    with pytest.raises(BoyscoutError, match="name cli:claude or cli:codex"):
        model("cli:rm")


def test_the_reported_cost_counts_against_the_budget(programs, model):
    programs(in_turn({"n": 3}))
    same = model("cli:claude", Budget(0.021, 500_000, 60))
    same.ask(question("a"))
    with pytest.raises(Exhausted, match="budget_usd"):
        same.ask(question("b"))


def test_the_deadline_ends_the_wait(programs, model):
    programs(in_turn(Raw(delay=3600)))
    with pytest.raises(Exhausted, match="deadline"):
        prompts.answered(model("cli:codex", Budget(1, 500_000, 0.3)).ask_all([question()], "asking"))


def test_closing_leaves_no_process_and_no_folder(programs, model):
    asked = threading.Event()
    server = programs(lambda request: asked.set() or Raw(delay=3600))
    same = model("cli:claude")
    same.submit(question())
    assert asked.wait(60)
    same.close()
    call = server.requests[0]["call"]
    assert not psutil.pid_exists(call["pid"]) and not Path(call["cwd"]).exists()


def test_the_hint_names_a_program_that_is_installed(programs, monkeypatch):
    programs(in_turn({}))
    claude = Path(shutil.which("claude"))
    monkeypatch.setenv("PATH", str(claude.parent))
    assert installed_agent_hint() == "git config boyscout.model cli:claude"
    claude.unlink()
    assert installed_agent_hint() == "git config boyscout.model cli:codex"
    claude.with_name("codex").unlink()
    assert installed_agent_hint() is None


def as_on_an_endpoint(script):
    """The programs are given a schema without its name, which the scripted model goes by."""
    names = {"bugs": "Assessment", "better": "Preference", "issues better": "Comparison", "edits": "Refactoring"}

    def answer(request):
        fields = set(request["schema"]["properties"])
        name = ["Ticks", *(name for keys, name in names.items() if fields.issuperset(keys.split()))][-1]
        messages = [{}, {"content": request["messages"][1]["content"][0]["text"]}]
        return script({"messages": messages, "response_format": {"json_schema": {"name": name, **request}}})

    return answer


def test_a_logged_in_agent_judges_and_repairs_a_commit(programs, shop):
    programs(as_on_an_endpoint(Scripted()))
    shop.git("config", "boyscout.model", "cli:claude")
    shop.stage({"shop.py": CLUMSY, "test_shop.py": CLUMSY_TESTS})
    report = shop.check()
    assert (report["verdict"], report["judge"]) == ("restored", "cli:claude")
    assert "clumsy" not in shop.read("shop.py")


def test_an_agent_that_is_not_logged_in_could_not_judge(programs, shop):
    programs(in_turn(codex_error("401 Unauthorized")))
    shop.stage({"shop.py": CLUMSY})
    done = shop.boyscout("check", BOYSCOUT_MODEL="cli:codex", CI="true")
    assert done.returncode == 2 and "could not judge: codex is not logged in" in done.stdout
