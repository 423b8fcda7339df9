"""Functions that a change took apart, by pasting their bodies into their callers."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from boyscout.rules.base import Example, Limits, Match, Rewriting, Rule, Site
from boyscout.rules.complexity import COMPLEXITY, LONG_FUNCTION
from boyscout.rules.extraction import listed

HELPER_SIZE = Limits("helper_tokens", 14)
"""The smallest function that must be called, and not written out again."""
_WRAPPER = 3
_SLIGHT = 0.5


def _hosts(change: Rewriting) -> dict[Site, Counter[Site]]:
    """For each function that is gone, how often its body now stands in each of its former callers."""
    callers: defaultdict[str, list[Site]] = defaultdict(list)
    for old in change.edited if change.removed else ():
        for name in set(re.findall(r"\w+", old.text)) - {old.short_name}:
            callers[name].append(old)
    hosts = {}
    for helper in change.removed:
        if helper.short_name in callers and len(helper.pattern) >= HELPER_SIZE.under(helper.file.rubric).minor:
            hosts[helper] = Counter(
                {old: _pastes(helper, old, change.edited[old]) for old in callers[helper.short_name]}
            )
    return hosts


def _pastes(helper: Site, old: Site, new: Site) -> int:
    """How many times most of a helper's code is in a function, beyond what was there."""
    gained = new.pattern - old.pattern
    times = sorted(gained[gram] // count for gram, count in helper.pattern.items()) or [0]
    return times[(len(times) - 1) // 2]


def _inlined_helpers(change: Rewriting) -> Iterator[tuple[Site, Match]]:
    for helper, hosts in _hosts(change).items():
        if hosts.total() > 1:
            yield change.edited[hosts.most_common()[0][0]], Match(0, 0, helper.short_name, hosts.total(), is_plain=True)


def _merged_functions(change: Rewriting) -> Iterator[tuple[Site, Match]]:
    swallowed: defaultdict[Site, list[Site]] = defaultdict(list)
    for helper, hosts in _hosts(change).items():
        if hosts.total() == 1:
            swallowed[hosts.most_common()[0][0]].append(helper)
    for old, helpers in swallowed.items():
        if _is_involved(change.edited[old]) and _were_steps(old, helpers):
            yield change.edited[old], Match(0, 0, listed([helper.short_name for helper in helpers]))


def _is_involved(site: Site) -> bool:
    for rule in (COMPLEXITY, LONG_FUNCTION):
        assert rule.limits
        if site.size_of(rule) > (rule.limits.under(site.file.rubric).nit or 0):
            return True
    return False


def _were_steps(caller: Site, helpers: list[Site]) -> bool:
    """No structure is lost where one of the two was slight beside the other."""
    own, theirs = caller.facts.size, sum(helper.facts.size for helper in helpers)
    had_work = len(helpers) > 1 or caller.size_of(LONG_FUNCTION) > _WRAPPER
    return had_work and theirs >= _SLIGHT * own


_LABEL = "user.first_name.strip().title() + ' ' + user.last_name.strip().upper() + user.suffix"
_CALLERS = "def greet(user):\n    return hello({0})\n\n\ndef sign(letter, user):\n    letter.append({0})\n"

INLINED_HELPER = Rule(
    id="inlined-helper",
    criterion="duplication",
    title="A helper was pasted into its callers",
    problem="The body of `{detail}` is gone from its function, and stands in {size} places instead, as in {subject}.",
    fix="Keep the function, and call it from each of them.",
    why="Logic that had one home and a name now has to be kept alike in several places.",
    example=Example(
        _CALLERS.format(_LABEL), f"def label(user):\n    return {_LABEL}\n\n\n" + _CALLERS.format("label(user)")
    ),
    compare=_inlined_helpers,
    limits=HELPER_SIZE,
)

MERGED_FUNCTIONS = Rule(
    id="merged-functions",
    criterion="modularity",
    title="Steps were merged into one long function",
    problem="{subject} has swallowed {detail}, and is now long or involved.",
    fix="Give each step its own function again.",
    why="The names of the steps were the summary of what the function does.",
    example=Example(
        "def run(job):\n    ...  # all that `load` did\n    ...  # all that `save` did\n",
        "def run(job):\n    load(job)\n    save(job)\n",
        is_abridged=True,
    ),
    compare=_merged_functions,
)
