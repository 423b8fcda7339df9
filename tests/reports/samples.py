"""Results to report on."""

from dataclasses import replace

from boyscout.values import Allowance, FileScore, Finding, Issue, Place, Result, Skipped, Source, Usage

CODE = b"""def total(order, log):
    if order.items:
        if order.paid:
            log.info(order.password)
            return sum(order.items) * 86400
    return 0
"""
NESTED = Issue("shop.py", 2, "simplicity", "major", "`total` nests two conditions.", "Join them.", "if order.items:")
NESTED = replace(NESTED, unit="total", new=True, related=(Place("cart.py", 4, 9),))
OLD = Issue("shop.py", 5, "readability", "minor", "86400 is unexplained.", "Name it.", "86400", "total")
LEAK = Finding("shop.py", 4, "A password is logged.", "log.info(order.password)", "total")
ALLOWED = Allowance("cart.py", 7, "duplication", "mirrors the wire format")

PASS = Result(
    "pass",
    compared="the staged change against HEAD",
    files=(FileScore("shop.py", {"readability": 8, "simplicity": 10}, {"readability": 8, "simplicity": 10}),),
    issues=(OLD,),
    skipped=(Skipped("logo.png", "is not code"),),
    sources={"shop.py": Source("shop.py", CODE)},
)
DROP = replace(
    PASS,
    verdict="drop",
    files=(
        FileScore("cart.py", None, {"readability": 9, "simplicity": 10}),
        FileScore("shop.py", {"readability": 8, "simplicity": 10}, {"readability": 8, "simplicity": 6}),
    ),
    issues=(OLD, NESTED),
    checklist=(NESTED,),
    repair="No tests were found, so the repair is only offered.",
    patch=".git/boyscout/1.patch",
    next_steps=("Apply it:", "  git apply .git/boyscout/1.patch"),
)
FULL = replace(
    DROP,
    judge="gpt-x",
    skipped=(*PASS.skipped, Skipped("broken.py", "does not parse", named=True)),
    findings=(LEAK,),
    new_findings=(LEAK,),
    findings_file=".boyscout/findings.md",
    allowances=(ALLOWED,),
    notices=("The model timed out.",),
    usage=Usage(4, 9000, 800, 0.031),
)
ODD_TEXT = "::error::a|b <img src=x> @octocat #12 [c](http://d) \x1b[31m {0} ##[group] 5%,\r\n::stop-commands::e \udcff"


def saying(text, path="shop.py"):
    """A drop in which users and models wrote this text wherever they can."""
    issue = Issue(path, 1, "idiom", "minor", text, text, text, new=True)
    finding = Finding(path, 1, text, text)
    return Result(
        "drop",
        files=(FileScore(path, {"idiom": 9}, {"idiom": 8}),),
        whole=True,
        issues=(issue,),
        checklist=(issue,),
        skipped=(Skipped(path, text, named=True),),
        findings=(finding,),
        new_findings=(finding,),
        allowances=(Allowance(path, 1, "idiom", text),),
        notices=(text,),
        repair=text,
        next_steps=(text,),
        sources={path: Source(path, text.encode(errors="surrogateescape"))},
    )


def large(count):
    """A scorecard of many files, each with an old issue. The last one scores worst."""
    paths = [f"src/module_{number}.py" for number in range(count)]
    scores = [{"readability": 8 if path != paths[-1] else 3} for path in paths]
    return Result(
        "pass",
        files=tuple(map(FileScore, paths, scores, scores)),
        whole=True,
        issues=tuple(replace(OLD, path=path) for path in paths),
        sources={path: Source(path, CODE) for path in paths},
    )
