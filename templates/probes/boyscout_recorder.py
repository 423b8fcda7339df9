"""Runs the tests that a plan chooses, tells probes which one is running, and writes each result as it comes.

This runs in the project's Python, which may be an old one. It is a plugin for pytest, and a launcher for unittest and
Django. Tests are named `path::Class::function`, from the root of the repository.
"""

import json
import os
import runpy
import sys
import threading
import time
import unittest

with open(os.path.join(os.path.dirname(__file__), "plan.json"), encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
FILES = {path: place for place, path in enumerate(PLAN["files"])}
FIRST = {test: place for place, test in enumerate(dict.fromkeys(PLAN["first"]))}
DONE = set(PLAN["done"])
INTERRUPTED = set(PLAN["interrupted"])
RESULTS = os.open(PLAN["results"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
# Tests may replace these.
write, clock = os.write, time.perf_counter


def from_root(path):
    return os.path.relpath(os.path.realpath(path), PLAN["root"]).replace(os.sep, "/")


def note(**fields):
    write(RESULTS, (json.dumps(fields) + "\n").encode())


def announce(test):
    sys._boyscout_test = os.environ["BOYSCOUT_TEST"] = test


def is_wanted(test):
    if PLAN["only_first"]:
        return test in FIRST or test.partition("[")[0] in FIRST
    return test not in DONE


def place_of(test):
    named = FIRST.get(test, FIRST.get(test.partition("[")[0], len(FIRST)))
    return test in INTERRUPTED, named, FILES.get(test.partition("::")[0], len(FILES))


def begin(test):
    """The time that a plan allows starts once the tests are loaded, and its likeliest one has had its turn."""
    is_likeliest = not PLAN.get("has_begun") and test.partition("[")[0] in FIRST
    PLAN["has_begun"] = True
    if not is_likeliest and PLAN["seconds"]:
        timer = threading.Timer(PLAN["seconds"], os._exit, [0])
        timer.daemon = True
        timer.start()
        PLAN["seconds"] = None
    announce(test)
    note(test=test, passed=None)


class PytestPlugin:
    def __init__(self, config):
        self.folder = str(config.rootdir)

    def name(self, node_id):
        path, _, rest = node_id.partition("::")
        return from_root(os.path.join(self.folder, path)) + "::" + rest.replace("\n", " ")

    def pytest_ignore_collect(self, collection_path):
        is_other_file = collection_path.is_file() and from_root(collection_path) not in FILES
        return True if is_other_file and collection_path.name != "__init__.py" else None

    def pytest_collectstart(self, collector):
        path = collector.nodeid.partition("::")[0]
        announce(self.name(path) if path.endswith(".py") else "")

    def pytest_collectreport(self, report):
        if report.failed:
            note(test=self.name(report.nodeid), passed=False, seconds=0, cause=cause_of(report))

    def pytest_collection_finish(self, session):
        wanted = [item for item in session.items if is_wanted(self.name(item.nodeid))]
        session.items[:] = sorted(wanted, key=lambda item: place_of(self.name(item.nodeid)))

    def pytest_runtest_logstart(self, nodeid):
        begin(self.name(nodeid))
        self.started = clock()

    def pytest_runtest_logreport(self, report):
        if report.skipped:
            note(skipped=self.name(report.nodeid))
        elif report.failed or (report.passed and report.when == "call"):
            cause = cause_of(report) if report.failed else ""
            note(test=self.name(report.nodeid), passed=report.passed, seconds=clock() - self.started, cause=cause)


def cause_of(report):
    lines = str(report.longrepr).splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return "\n".join(errors or lines[-1:])


def pytest_load_initial_conftests(early_config, args):
    # Workers would take longer to start than the chosen tests take to run.
    if early_config.pluginmanager.hasplugin("xdist"):
        args.append("-n0")


def pytest_configure(config):
    config.pluginmanager.register(PytestPlugin(config))


def name_of_case(case):
    if type(case).__module__ == "unittest.loader":
        return case._testMethodName + "::"
    path = from_root(sys.modules[type(case).__module__].__file__)
    return "::".join([path, type(case).__name__, case._testMethodName])


def run_and_record(case, result=None, run=unittest.TestCase.run):
    test = name_of_case(case)
    if result is None or not is_wanted(test):
        return result
    begin(test)
    started, skipped, failures, errors = clock(), len(result.skipped), len(result.failures), len(result.errors)
    run(case, result)
    tracebacks = [problem[1] for problem in result.failures[failures:] + result.errors[errors:]]
    if len(result.skipped) > skipped:
        note(skipped=test)
    else:
        lines = "".join(tracebacks[:1]).splitlines()
        cause = "\n".join(line for line in lines if line.strip() and not line.startswith((" ", "Traceback")))
        note(test=test, passed=not tracebacks, seconds=clock() - started, cause=cause)
    announce("")
    return result


def launch(program, arguments):
    unittest.TestCase.run = run_and_record
    paths = [os.path.relpath(os.path.join(PLAN["root"], path)) for path in FILES]
    modules = [os.path.splitext(path)[0].replace(os.sep, ".") for path in paths]
    # Discovery would let tests import the helpers that lie beside them.
    sys.path.extend(sorted({os.path.abspath(os.path.dirname(path)) for path in paths}))
    sys.argv = [program, *arguments, *modules]
    if program == "unittest":
        unittest.main(module=None)
    else:
        runpy.run_path(program, run_name="__main__")


if __name__ == "__main__":
    launch(sys.argv[1], sys.argv[2:])
