"""The built-in checks. Each module here defines one or a few `Rule`s, and that is all it takes to add them."""

from __future__ import annotations

from collections.abc import Iterable

from boyscout.assets import modules_of
from boyscout.rubric import Rubrics, shipped
from boyscout.rules.base import SHARED_LIMITS, Rule
from boyscout.values import BoyscoutError

RULES: dict[str, Rule] = {
    value.id: value
    for module in modules_of(__name__, __path__)
    for value in vars(module).values()
    if isinstance(value, Rule)
}
CRITERIA = frozenset(rule.criterion for rule in RULES.values() if not rule.is_bug)


def default_limits() -> dict[str, float]:
    """Every limit that a team's rubric may set."""
    limits = dict(shipped("code").limits)
    for rule in RULES.values():
        if rule.limits:
            limits.update(rule.limits.by_name())
    return limits


def validate(rubrics: Rubrics) -> None:
    """Refuse settings that name a check or a limit which does not exist, since a typo would silently do nothing."""
    require_known(rubrics.ignore, RULES, "the setting `ignore`")
    for rubric in rubrics.layers:
        require_known(rubric.ignore, RULES, f"{rubric.file}: `ignore`")
        require_known(rubric.limits, [*default_limits(), *SHARED_LIMITS.values()], f"{rubric.file}: `limits`")


def require_known(names: Iterable[str], known: Iterable[str], where: str) -> None:
    for name in names:
        if name not in known:
            from boyscout.schemas import unknown

            raise BoyscoutError(f"{where}: {unknown(name, sorted(known))}")
