"""What a file asserts, and what it mutes, in forms that an honest refactor leaves as they are."""

from __future__ import annotations

from collections import Counter

from boyscout.syntax.assertions.claims import Claim, claims
from boyscout.syntax.assertions.muting import mutings
from boyscout.values import Source

__all__ = ["Claim", "assertions", "claims", "mutings"]


def assertions(source: Source) -> Counter[str]:
    return Counter(claim.form for claim in claims(source))
