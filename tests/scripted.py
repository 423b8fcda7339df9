"""A model for the scripted endpoint. It faults each line that says `clumsy`, and suspects each that says `risky`."""

import re

from tests.endpoint import reply_name
from tests.samples import CLEAN, TESTS

CLUMSY = (
    CLEAN
    + """

def double(number):
    clumsy = number + number
    return clumsy
"""
)
CLUMSY_TESTS = (
    TESTS
    + """
    def test_double(self):
        self.assertEqual(shop.double(4), 8)
"""
)
MENDING = {"path": "shop.py", "old": "clumsy = number + number\n    return clumsy", "new": "return number + number"}


def material(request):
    return request["messages"][1]["content"]


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]


def _quotes(text, word):
    return [line.strip() for line in text.split("\n") if re.search(rf"\b{word}\w* =|^{word}", line)]


def _issues(request, text, severity):
    criterion = schema_of(request)["issues"]["items"]["properties"]["criterion"]["enum"][0]
    remark = {"file": "", "problem": "It is awkward.", "suggestion": "Say it plainly.", "criterion": criterion}
    return [{**remark, "quote": quote, "severity": severity} for quote in _quotes(text, "clumsy")]


class Scripted:
    """A keyword replaces the reply of that name, by a value or by a function of the request."""

    def __init__(self, severity="minor", **replies):
        self.severity = severity
        self.replies = replies

    def __call__(self, request):
        name = reply_name(request)
        reply = self.replies[name] if name in self.replies else getattr(self, name.lower())
        return reply(request) if callable(reply) else reply

    def assessment(self, request):
        return {
            "rationale": dict.fromkeys(schema_of(request)["rationale"]["properties"], "fine"),
            "issues": _issues(request, material(request), self.severity),
            "bugs": [{"file": "", "quote": q, "problem": "It may fail."} for q in _quotes(material(request), "risky")],
        }

    def comparison(self, request):
        a, b = (_issues(request, text, self.severity) for text in material(request).split("# Version ")[1:])
        better = "tie" if len(a) == len(b) else "A" if len(a) < len(b) else "B"
        return {"differences": "", "better": better, "issues": {"tie": [], "A": b, "B": a}[better]}

    def refactoring(self, request):
        return {"edits": [MENDING], "bugs": []}

    def ticks(self, request):
        done = not _quotes(material(request).partition("# Code")[2], "clumsy")
        return {item: {"evidence": "", "done": done, "instruction": ""} for item in schema_of(request)}


def asked(endpoint):
    return [reply_name(request) for request in endpoint.requests]
