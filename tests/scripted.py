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


def version(request, letter):
    """The code that only one version of a comparison has."""
    return "\n".join(code for _, code in re.findall(rf"(?ms)^Version {letter}:\n(`+)\n(.*?)\n\1$", material(request)))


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
            "issues": _issues(request, material(request), self.severity),
            "bugs": [{"file": "", "quote": q, "problem": "It may fail."} for q in _quotes(material(request), "risky")],
        }

    def comparison(self, request):
        answer = self.preference(request)
        worse = {"tie": "", "A": version(request, "B"), "B": version(request, "A")}[answer["better"]]
        issues = [{**issue, "changes_behaviour": False} for issue in _issues(request, worse, self.severity)]
        return {**answer, "issues": issues}

    def preference(self, request):
        a, b = (len(_quotes(version(request, letter), "clumsy")) for letter in "AB")
        return {"differences": "", "better": "tie" if a == b else "A" if a < b else "B"}

    def refactoring(self, request):
        return {"edits": [MENDING], "bugs": []}

    def newtests(self, request):
        return {"path": "test_nothing.py", "content": ""}

    def ticks(self, request):
        done = not _quotes(material(request).partition("# Code")[2], "clumsy")
        return {item: {"evidence": "", "done": done, "instruction": ""} for item in schema_of(request)}


def asked(endpoint):
    return [reply_name(request) for request in endpoint.requests]
