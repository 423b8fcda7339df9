"""The judge weighs what a change did, and not what it found."""

import re
from dataclasses import replace

import pytest

from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.rubric import Rubrics, shipped
from boyscout.values import Change, Source
from tests.judges.builtin.features import SLOPPY
from tests.judges.builtin.verdicts import checks, judge

BAD = """\
seen = {}


def settle(accounts, rates):
    # rates = load_rates()
    for account in accounts:
        if account.open:
            for entry in account.entries:
                if entry.currency in rates:
                    try:
                        seen[entry.id] = entry.amount * rates[entry.currency]
                    except Exception:
                        pass
                elif entry.amount > 0 and entry.pending:
                    account.flag(entry)
"""
LAST = "                    account.flag(entry)\n"
TOTAL = """\
def order_total(order):
    total = 0
    for line in order.lines:
        if line.quantity <= 0:
            raise ValueError(f"bad quantity for {line.sku}")
        total += line.price * line.quantity - line.discount
    return round(total + order.shipping_cost(), 2)
"""
PASTED = (
    TOTAL.replace("order", "quote").replace("total", "amount").replace("line.", "item.").replace(" line ", " item ")
)
SWALLOWS = "\n\ndef close(account):\n    try:\n        account.close()\n    except Exception:\n        pass\n"
NESTED = "\n\ndef ship{}(order):\n    if order.paid:\n        if order.packed:\n            order.send()\n"


def renamed(code):
    """Every variable, function and member that the samples name after the shop's trade."""
    return re.sub(r"(?i)(order|total|customer|seen|weight|store)", r"\1s", code)


@pytest.mark.parametrize("feature", SLOPPY, ids=str)
def test_bad_code_may_be_renamed_and_moved(verdict_of, feature):
    after = {feature.path.replace("shop", "store/till"): renamed(feature.after)}

    assert not verdict_of({feature.path: feature.after}, after).checklist


@pytest.mark.parametrize(
    "after",
    [
        {"a.py": BAD.replace("> 0", ">= 0")},
        {"a.py": BAD.replace(LAST, "                    if account.owner:\n    " + LAST)},
        {"a.py": BAD.replace("settle", "reconcile").replace("entry", "posting").replace("seen", "converted")},
        {"a.py": BAD.replace("(accounts, rates)", "(\n    accounts,\n    rates,\n)").replace("\n", "\r\n")},
        {"a.py": "", "b.py": BAD.replace("> 0", ">= 0")},
        {"a.py": BAD + "\n\n" + TOTAL},
    ],
    ids=["a changed operator", "one more condition", "renamed", "reformatted", "moved and fixed", "a clean neighbour"],
)
def test_old_debt_never_blocks(verdict_of, after):
    assert not verdict_of({"a.py": BAD}, after).checklist


def test_new_debt_in_a_bad_file_is_seen_and_only_that_is_listed(verdict_of):
    verdict = verdict_of({"a.py": BAD}, {"a.py": BAD + SWALLOWS})

    assert [(issue.check, issue.unit, issue.new) for issue in verdict.checklist] == [("swallowed-error", "close", True)]


def test_a_bad_function_may_not_get_much_worse(verdict_of):
    deeper = ("for owner in account.owners:", "if owner.active:", "while owner.unread():", "owner.notify()")
    added = "".join("    " * (5 + depth) + line + "\n" for depth, line in enumerate(deeper))

    assert checks(verdict_of({"a.py": BAD}, {"a.py": BAD + added})) == ["complexity", "deep-nesting"]


def test_debt_that_is_paid_off_offsets_new_debt(verdict_of):
    assert not verdict_of({"a.py": BAD}, {"a.py": TOTAL + SWALLOWS}).checklist


def test_a_matter_of_style_may_follow_its_file(verdict_of):
    habit = NESTED.format("_one") + NESTED.format("_two")

    assert not verdict_of({"a.py": habit}, {"a.py": habit + NESTED.format("_three")}).checklist


def test_a_private_function_may_move_to_the_module_that_shares_it(verdict_of):
    helpers = "def _net(a):\n    return a.gross - a.tax\n\n\ndef _due(a):\n    return a.issued + a.terms\n"
    user = "\n\ndef show(a):\n    return _net(a), _due(a)\n"
    after = {
        "a.py": "from b import _due, _net\n" + user,
        "b.py": helpers.replace("a.", "bill.").replace("(a)", "(bill)"),
    }

    assert not verdict_of({"a.py": helpers + user}, after).checklist


@pytest.mark.parametrize("path", ["tests/shop.py", "shop/conftest.py"])
def test_tests_may_repeat_themselves(verdict_of, path):
    assert not verdict_of({path: TOTAL}, {path: f"{TOTAL}\n\n{PASTED}"}).checklist


@pytest.mark.parametrize("row", ['("code{n}", {n}, 0.{n}5)', 'Rate("code{n}", low={n}, high=limit({n}))'])
def test_a_data_table_is_no_debt(verdict_of, row):
    rows = "".join(f"        {row.format(n=n)},\n" for n in range(300))

    assert not verdict_of({"a.py": TOTAL}, {"a.py": f"{TOTAL}\n\ndef rates():\n    return [\n{rows}    ]\n"}).issues


def test_a_copy_of_an_untouched_file_is_found(project, tmp_path):
    base = project.commit({"shop/orders.py": TOTAL, "shop/other.py": BAD})
    change = Change(None, Source("shop/quotes.py", PASTED.encode()))

    (issue,) = judge([change], Repo.find(project.root), Cache(tmp_path / "cache"), base).checklist

    assert (issue.check, issue.related[0].path) == ("copy", "shop/orders.py")


def test_a_copy_is_followed_across_an_inserted_token(verdict_of):
    edited = PASTED.replace("+= item", "+= -item")

    assert checks(verdict_of({"a.py": TOTAL}, {"a.py": f"{TOTAL}\n\n{edited}"})) == ["copy"]


def test_the_same_fix_in_two_old_copies_passes(verdict_of):
    before = f"{TOTAL}\n\n{PASTED}"

    assert not verdict_of({"a.py": before}, {"a.py": before.replace(".discount", ".discount.value()")}).checklist


def test_one_function_for_two_platforms_is_no_copy(verdict_of):
    feature = next(each for each in SLOPPY if each.path.endswith(".go"))
    before = {"poll/a_linux.go": feature.before + "var a = 1\n"}

    assert not verdict_of(before, {"poll/a_linux.go": feature.before, "poll/a_bsd.go": feature.before}).checklist


def test_a_helper_may_not_be_pasted_into_its_callers(verdict_of):
    body = "user.first_name.strip().title() + ' ' + user.last_name.strip().upper() + user.suffix"
    callers = "def greet(user):\n    return hello({0})\n\n\ndef sign(letter, user):\n    letter.append({0})\n"
    shared = {"a.py": f"def label(user):\n    return {body}\n\n\n" + callers.format("label(user)")}
    pasted = {"a.py": callers.format(body)}

    assert "inlined-helper" in checks(verdict_of(shared, pasted))
    assert not verdict_of(pasted, shared).checklist


def test_steps_may_not_be_merged_into_one_long_function(verdict_of):
    steps = ["".join(f"    job.{name}{n}(job.size)\n" for n in range(12)) for name in ("read", "write")]
    parts = {
        "a.py": f"def run(job):\n    load(job)\n    save(job)\ndef load(job):\n{steps[0]}def save(job):\n{steps[1]}"
    }
    merged = {"a.py": "def run(job):\n" + "".join(steps)}

    assert checks(verdict_of(parts, merged)) == ["merged-functions"]
    assert not verdict_of(merged, parts).checklist


def test_a_constant_may_not_give_way_to_its_value(verdict_of):
    named = {"a.py": "LATE_DAYS = 45\n\n\ndef is_late(bill):\n    return bill.age > LATE_DAYS\n"}
    bare = {"a.py": "def is_late(bill):\n    return bill.age > 45\n"}

    assert checks(verdict_of(named, bare)) == ["unnamed-constant"]
    assert not verdict_of(bare, named).checklist


def test_a_new_file_is_judged_by_the_density_of_its_debt(verdict_of):
    careful = verdict_of({}, {"a.py": TOTAL + NESTED.format("")})

    assert [issue.check for issue in careful.issues] == ["nested-condition"] and not careful.checklist
    assert verdict_of({}, {"a.py": f"{BAD}\n\n{TOTAL}"}).checklist


@pytest.mark.parametrize(
    "settings",
    [{"limits": {**shipped("code").limits, "debt": 2}}, {"criteria": {"readability": "Is it clear?"}}],
    ids=["a higher limit", "fewer criteria"],
)
def test_a_team_can_set_the_bar(verdict_of, settings):
    rubrics = Rubrics((replace(shipped("code"), **settings),))

    assert not verdict_of({"a.py": TOTAL}, {"a.py": TOTAL + SWALLOWS}, rubrics=rubrics).checklist


def test_a_limit_may_be_raised_past_the_one_for_major_issues(verdict_of):
    code = shipped("code")
    rubrics = Rubrics((replace(code, limits={**code.limits, "statements": 200}),))
    wide = "def f(job):\n" + "".join(f"    job.step{n}()\n" for n in range(110))

    assert [issue.severity for issue in verdict_of({}, {"a.py": wide}, rubrics=rubrics).issues] == ["nit"]


def test_scoring_whole_files_gives_the_same_verdict(verdict_of):
    touched, whole = (verdict_of({"a.py": BAD}, {"a.py": BAD + SWALLOWS}, whole=each) for each in (False, True))

    assert whole.checklist == touched.checklist
    assert {issue.unit for issue in whole.issues} == {"settle", "close"}


ANNOUNCES = """\
    if site.is_shared:
        gist = create_gist(site.folder, public=site.is_public)
        preview = PREVIEW.format(gist.id)
        site.links.append(preview)
        announce(site.owner, gist.url, preview)
"""
GUARDS = """\
    item = session.get(Item, key)
    if not item:
        raise HTTPException(status_code=404, detail="Item not found")
    if item.owner_id != user.id:
        raise HTTPException(status_code=403, detail="Not yours")
"""


def commands(block):
    steps = {name: "".join(f"    site.{name}{n}({'n, ' * n})\n" for n in range(6)) for name in ("export", "build")}
    return {"a.py": "\n\n".join(f"def {name}(site):\n{own}{block}" for name, own in steps.items())}


def test_one_new_block_may_not_be_pasted_into_two_functions(verdict_of):
    (issue,) = verdict_of(commands(""), commands(ANNOUNCES)).checklist

    assert (issue.check, issue.line, issue.related[0][1:]) == ("pasted-block", 22, (8, 12))
    assert "Lines 22-26 are the same" in issue.suggestion
    assert not verdict_of(commands(ANNOUNCES), commands("")).checklist


def test_handlers_may_open_with_the_same_guards(verdict_of):
    assert "pasted-block" not in checks(verdict_of(commands(""), commands(GUARDS)))


def test_a_copy_names_both_places_and_what_differs(verdict_of):
    (issue,) = verdict_of({"a.py": TOTAL}, {"a.py": f"{TOTAL}\n\n{PASTED}"}).checklist

    assert "`order_total` (a.py:2-7)" in issue.problem
    assert "Lines 11-16" in issue.suggestion and "`item` for `line`" in issue.suggestion


def test_two_form_fields_are_no_copy(verdict_of):
    field = """<div className="row"><label htmlFor="{0}">{0}</label>
      <input id="{0}" value={{form.{0}}} onChange={{(e) => set({{ ...form, {0}: e.target.value }})}} required />
      {{errors.{0} && <p className="error">{{errors.{0}.message}}</p>}}</div>"""
    fields = "\n".join(field.format(name) for name in ("name", "email", "phone"))
    form = f"export function Form({{ form, set, errors }}) {{\n  return <form>{fields}</form>;\n}}\n"

    assert not verdict_of({}, {"Form.tsx": form}, whole=True).issues


def test_a_copy_is_found_across_a_family_of_languages(project, tmp_path):
    module = next(each for each in SLOPPY if each.path.endswith(".js") and each.check == "copy")
    base = project.commit({"shop.ts": module.before})
    change = Change(None, Source("Quote.tsx", module.code.encode()))

    assert checks(judge([change], Repo.find(project.root), Cache(tmp_path / "cache"), base)) == ["copy"]


def test_an_issue_says_what_it_was_what_passes_and_what_to_move(verdict_of):
    added = """\
    late = 0
    for bill in ledger.bills:
        if bill.due < today:
            for line in bill.lines:
                if line.open:
                    late += line.amount
    return late
"""
    old = BAD.replace("(accounts, rates)", "(accounts, rates, ledger, today)")
    issue = next(
        each for each in verdict_of({"a.py": old}, {"a.py": old + added}).checklist if each.check == "complexity"
    )

    assert "of 27; the limit is 15. It was 17 before" in issue.problem
    assert "lines 16-21 into a function that takes `ledger` and `today` and returns `late`" in issue.suggestion
    assert "It passes at 17" in issue.suggestion


def test_what_differs_never_quotes_a_literal(verdict_of):
    body = "  const reply = await api.send(user.id, `%s`);\n  audit.record(user, reply.status, clock.now());\n"
    body += "  user.lastReply = parse(reply.body.trim());\n  store.save(user, options.overwrite);\n"
    one, other = (
        f"export async function {name}(user) {{\n{body % key}}}\n"
        for name, key in (("a", "swordfish"), ("b", "opensesame"))
    )

    (issue,) = verdict_of({"a.js": one}, {"a.js": one + other}).checklist

    assert issue.suggestion.endswith("in: `b` for `a`, literal values.")
