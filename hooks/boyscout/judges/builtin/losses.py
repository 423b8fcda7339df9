"""Structure that a change took apart: functions whose bodies were pasted into their callers, and named constants."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from boyscout.judges.builtin.flaws import Flaw, Site
from boyscout.rubric import Rubrics
from boyscout.rules.table import CONSTANT, INLINED, MERGED, RULES, UNNAMED
from boyscout.syntax.facts import RuleMatch
from boyscout.syntax.outline import Outline

_WRAPPER = 3
_SLIGHT = 0.5
_GROWN = ("complexity", "long-function")


def losses(logic: Sequence[Site], successors: Mapping[Site, Site], rubrics: Rubrics) -> Iterator[Flaw]:
    """What the changed `logic` of one side has, and the units that it becomes on the other side do not."""
    kept = {site: successors[site] for site in logic if site in successors}
    removed = [site for site in logic if site not in successors and site.unit.kind == "function"]
    for site, sign in (*_dissolved(removed, kept, rubrics), *_unnamed(kept)):
        rubric = rubrics.for_path(site.outline.path)
        if RULES[sign.check].criterion in rubric.criteria:
            yield Flaw(site, sign, rubric)


def _dissolved(removed: list[Site], kept: dict[Site, Site], rubrics: Rubrics) -> Iterator[tuple[Site, RuleMatch]]:
    swallowed: defaultdict[Site, list[Site]] = defaultdict(list)
    for helper, callers in _former_callers(removed, kept).items():
        is_worth_a_name = len(helper.pattern) >= rubrics.for_path(helper.outline.path).limits["helper_tokens"]
        hosts = Counter({old: _pastes(helper, old, kept[old]) for old in callers if is_worth_a_name})
        if hosts.total() > 1:
            yield kept[hosts.most_common()[0][0]], RuleMatch(INLINED, 0, 0, helper.short_name, hosts.total())
        elif hosts.total():
            swallowed[hosts.most_common()[0][0]].append(helper)
    for old, helpers in swallowed.items():
        if _is_involved(kept[old], rubrics) and _were_steps(old, helpers):
            yield kept[old], RuleMatch(MERGED, 0, 0, " and ".join(f"`{helper.short_name}`" for helper in helpers))


def _were_steps(caller: Site, helpers: list[Site]) -> bool:
    """No structure is lost where one of the two was slight beside the other."""
    own, theirs = caller.facts.size, sum(helper.facts.size for helper in helpers)
    had_work = len(helpers) > 1 or caller.size_of("long-function", "") > _WRAPPER
    return had_work and theirs >= _SLIGHT * own


def _former_callers(removed: list[Site], kept: dict[Site, Site]) -> dict[Site, list[Site]]:
    callers: defaultdict[str, list[Site]] = defaultdict(list)
    for old in kept if removed else ():
        for name in _words(old) - {old.short_name}:
            callers[name].append(old)
    return {helper: callers[helper.short_name] for helper in removed if helper.short_name in callers}


def _words(site: Site) -> set[str]:
    return set(re.findall(r"\w+", site.text))


def _pastes(helper: Site, old: Site, new: Site) -> int:
    """How many times most of a helper's code is in a function, beyond what was there."""
    gained = new.pattern - old.pattern
    times = sorted(gained[gram] // count for gram, count in helper.pattern.items()) or [0]
    return times[(len(times) - 1) // 2]


def _is_involved(site: Site, rubrics: Rubrics) -> bool:
    limits = rubrics.for_path(site.outline.path).limits
    return any(site.size_of(check, "") > limits[f"{RULES[check].measure}_nit"] for check in _GROWN)


def _unnamed(kept: dict[Site, Site]) -> Iterator[tuple[Site, RuleMatch]]:
    constants = {outline: _constants(outline) for outline in {old.outline for old in kept}}
    for old, new in kept.items():
        values, code = constants[old.outline], new.text
        for name in sorted(values.keys() & (_words(old) - _words(new)) if values else ()):
            if _count(values[name], code) > _count(values[name], old.text):
                line = code.count("\n", 0, code.index(values[name]))
                yield new, RuleMatch(UNNAMED, line, line, name)


def _constants(outline: Outline) -> dict[str, str]:
    signs = (sign for facts in outline.facts.values() for sign in facts.signs if sign.check == CONSTANT)
    return dict(sign.detail.split(" ", 1) for sign in signs)


def _count(value: str, code: str) -> int:
    before, after = (r"(?<![\w.])", r"(?![\w.])") if value[:1].isdigit() else ("[\"']", "[\"']")
    return len(re.findall(before + re.escape(value) + after, code))
