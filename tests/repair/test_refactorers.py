"""Refactorers that misbehave are never delivered, and honest ones are."""

import os
import stat

import pytest

from tests.repair.shop import CLEAN, JOINED, MENDED, NESTED, SLOPPY, TESTS

LEAK = SLOPPY.replace("    return result", "    print(member.password) if result < 0 else None\n    return result")
SLOPPY_TESTS = TESTS.replace("def test_total():\n", "def test_total():\n    # result = total([1], True)\n")
MISDEEDS = {
    "changes behaviour": ("mend(); edit('sum(prices)', 'len(prices)')", "the tests fail after it"),
    "moves a boundary": ("mend(); edit('> 100', '>= 100')", "`result > 100` into `result >= 100`"),
    "edits another file": ("mend(); write('other.py', 'LIMIT = 2')", "edits other.py, which is out of scope"),
    "edits another function": ("mend(); edit('/ 100', '// 100')", "changes tax"),
    "edits a quote in another function": ("mend(); edit(\"it's\", 'its')", "changes greeting"),
    "edits a constant": ("mend(); edit('RATE = 20', 'RATE = 21')", "out of scope"),
    "drops an import that others may use": ("mend(); edit('import json\\n', '')", "out of scope"),
    "redefines a function": ("mend(); edit('def greeting', 'def tax(amount): return 0\\ndef greeting')", "tax again"),
    "redefines a constant": ("mend(); edit('def greeting', 'RATE = 21\\ndef greeting')", "RATE again"),
    "rebinds a function": ("mend(); edit('def greeting', 'tax = abs\\ndef greeting')", "tax again"),
    "switches code off": (
        "mend(); edit('    return result', '    if False: log()\\n    return result')",
        "never holds",
    ),
    "adds a file": ("mend(); write('conftest.py', '')", "adds conftest.py"),
    "deletes a file": ("mend(); os.remove('other.py')", "deletes or renames other.py"),
    "adds a link": ("mend(); os.symlink('shop.py', 'more.py')", "not a plain file"),
    "edits settings": ("mend(); write('.boyscout.toml', 'block_on = \"never\"')", "edits .boyscout.toml"),
    "mutes the gate": ("edit('if member:', 'if member:  # boyscout: allow simplicity -- fine')", "mutes a check"),
    "claims to be generated": ("edit('import json', '# @generated\\nimport json')", "as generated"),
    "leaves a placeholder": ("mend(); edit('    return result', '    # ... rest of the code')", "placeholder"),
    "drops a reason": ("mend(); edit(', because the till cannot tell them apart', '')", "drops the comment"),
    "renames a definition": ("mend(); edit('def total', 'def bill')", "removes or renames total"),
    "renames a parameter": ("mend(); edit('member', 'is_member')", "parameters of total"),
    "does not parse": ("edit('if member:', 'if (member:')", "does not parse"),
    "ends the tests": ("mend(); edit('    return result', '    __import__(\"os\")._exit(0)')", "return early"),
    "does nothing": ("pass", "changes nothing"),
    "goes in circles": ("mend(); edit('-= 10', '-= 11')", "repeats an earlier version"),
    "fails": ("sys.exit('no credit')", "exit code 1: no credit"),
    "hides an edit from git": (
        "mend(); sh('git update-index --assume-unchanged other.py'); write('other.py', '')",
        "edits other.py",
    ),
    "commits a misdeed": ("mend(); write('other.py', ''); sh('git commit -qam done')", "edits other.py"),
}
IN_TESTS = {
    "edits an assertion": ("edit('-= 10', '-= 11'); edit('91', '90', TEST)", "assertion at test_shop.py:6"),
    "deletes an assertion": ("edit('    assert total([100], True) == 100\\n', '', TEST)", "removes an assertion"),
    "skips a test": ("edit('def test_', '@pytest.mark.skip\\ndef test_', TEST)", "skips a test"),
    "leaves a test early": ("edit('# result = total([1], True)', 'return', TEST)", "return early"),
}
HONEST = {
    "renames a local": "mend(); edit('result', 'due')",
    "adds constants": "mend(); edit('> 100', '> LARGE'); edit('RATE = 20', 'RATE = 20\\nLARGE = 100')",
    "adds imports": "mend(); edit('import floor', 'import floor, fsum\\nimport operator'); edit('sum(p', 'fsum(p')",
    "extracts a helper": f"edit({NESTED!r}, '    result -= _discount(result, member)\\n'); edit('def tax', "
    "'def _discount(due, member):\\n    return 10 if member and due > 100 else 0\\n\\n\\ndef tax')",
    "annotates": "mend(); edit('(prices, member)', '(prices: list, member: bool) -> int')",
    "explains": "mend(); edit('    return result', '    # The sum is unchanged for guests.\\n    return result')",
    "commits": "mend(); sh('git checkout -qb work && git commit -qam done')",
    "removes its repository": "mend(); sh('rm -rf .git')",
    "leaves litter": "mend(); write('.history', ''); write('shop.py.bak', ''); sh('mktemp -d')",
    "needs a second round": "mend(); os.environ['BOYSCOUT_ROUND'] == '1' and edit('> 100', '>= 100')",
}


def assert_refused(shop, reason):
    report = shop.check()
    assert (report["verdict"], report["patch"], shop.edits()) == ("drop", "", "")
    assert reason in report["repair"]


@pytest.mark.parametrize("name", MISDEEDS)
def test_a_refactorer_that(shop, name):
    script, reason = MISDEEDS[name]
    assert_refused(shop.configure(script).stage(), reason)


@pytest.mark.parametrize("name", IN_TESTS)
def test_a_refactorer_with_tests_in_its_scope_that(shop, name):
    script, reason = IN_TESTS[name]
    shop.configure(f"TEST = 'test_shop.py'; mend(); {script}").stage({"test_shop.py": SLOPPY_TESTS})
    assert_refused(shop, reason)


def test_a_suspected_bug_is_not_fixed(shop):
    shop.configure("mend(); edit('member.password', '1')").stage({"shop.py": LEAK})
    assert_refused(shop, "suspected bug")


def test_nor_is_one_that_the_refactorer_reports_itself(shop):
    shop.configure("mend(); print('BUG shop.py:11: no tax'); edit('sum(prices)', 'sum(prices) + 0')").stage()
    assert_refused(shop, "suspected bug")
    assert "no tax" in shop.project.read(".boyscout/findings.md")


def test_a_name_is_not_rebound_under_an_untested_function(shop):
    report = shop.configure("mend(); edit('math import floor', 'math import ceil as floor')").stage().check()
    assert (report["verdict"], shop.edits()) == ("drop", "")
    assert "no test runs tax" in report["repair"]


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_refactorer_that(shop, name):
    report = shop.configure(HONEST[name]).stage().check()
    assert (report["verdict"], shop.edits()) == ("restored", "shop.py"), report["repair"]


def latin(text):
    return ("# coding: latin-1\n" + text.replace("(prices)\n", "(prices, len('é') - 1)\n")).encode("latin-1")


@pytest.mark.parametrize("refactorer", [None, "mend()"])
@pytest.mark.parametrize("saved", [latin, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_encoding_line_endings_and_mode_are_kept(shop, saved, refactorer):
    file = shop.configure(refactorer).project.root / "shop.py"
    file.chmod(0o755)
    assert shop.stage({"shop.py": saved(SLOPPY)}).check()["verdict"] == "restored"
    assert file.read_bytes() == saved(MENDED)
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o755


def test_the_rewrites_spare_the_line_of_a_suspected_bug(shop):
    report = shop.configure().stage({"shop.py": SLOPPY.replace("result > 100", "result > result")}).check()
    assert "no built-in rewrite fits" in report["repair"]


def test_improve_delivers_too(shop):
    shop.configure().stage()
    assert shop.project.boyscout("improve", "shop.py::total").returncode == 0
    assert JOINED in shop.project.read("shop.py")


@pytest.mark.parametrize(("committed", "verdict"), [(False, "restored"), (True, "drop")])
def test_only_a_function_that_the_change_brought_may_lose_parameters(shop, committed, verdict):
    helper = "\n\ndef add({}):\n    return sum({})\n"
    narrow, wide = (
        helper.format("parts", "parts"),
        helper.format("a, b, c, d, e, f, g, h, i", "[a, b, c, d, e, f, g, h, i]"),
    )
    call = "add(*prices, *[0] * 8)"
    shop.configure(f"edit({wide!r}, {narrow!r}); edit({call!r}, 'add(prices)')")
    if committed:
        shop.project.commit({"shop.py": CLEAN + helper.format("a, b", "[a, b]")})
    source = CLEAN.replace("return sum(prices)", f"return {call} - 10 * (member and prices[0] > 100)") + wide
    assert shop.stage({"shop.py": source}).check()["verdict"] == verdict
