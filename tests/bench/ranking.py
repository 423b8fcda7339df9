"""How well a file's mean score orders files as people do, beside its line count.

    python -m tests.bench.ranking DATASET

DATASET is the unpacked "Software Maintainability Dataset" of Schnappinger, Fietzke and Pretschner
(doi:10.6084/m9.figshare.12801215): 304 Java classes, each rated by at least three professionals. The figures are
Spearman correlations with the expected answer to "Overall, this code is maintainable".
"""

import argparse
import csv
import statistics
import tempfile
from bisect import bisect_left, bisect_right
from pathlib import Path
from typing import NamedTuple

from boyscout.git import Repo
from boyscout.records.cache import Cache
from boyscout.rubric import scores
from boyscout.rules import CRITERIA
from boyscout.values import Change, Source
from tests.judges.builtin.verdicts import judge


class Rated(NamedTuple):
    project: str
    rating: float
    """Higher is better, as for the other two."""
    score: float
    shortness: int


def rating(probabilities):
    """The answers run from "strongly agree" to "strongly disagree"."""
    return -sum(answer * float(each) for answer, each in enumerate(probabilities.strip("{}").split(",")))


def rated_files(dataset, cache):
    with (dataset / "labels.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    unused_repo = Repo(dataset, dataset, dataset)
    for row in rows:
        path = dataset / row["path"].replace("\\", "/")
        source = Source(path.name, path.read_bytes())
        verdict = judge([Change(source, source)], unused_repo, cache, "", whole=True)
        if verdict.files:
            score = statistics.fmean(scores(verdict.issues, CRITERIA).values())
            yield Rated(row["projectname"], rating(row["overall"]), score, -len(source.lines))
        else:
            print(f"{path.name} is left out: it {verdict.skipped[0].reason}")


def ranks(values):
    ordered = sorted(values)
    return [bisect_left(ordered, value) + bisect_right(ordered, value) for value in values]


def correlations(files):
    _, ratings, *rivals = zip(*files, strict=True)
    return [statistics.correlation(ranks(ratings), ranks(values)) for values in rivals]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        files = list(rated_files(parser.parse_args().dataset, Cache(Path(folder))))
    groups = {each.project: [file for file in files if file.project == each.project] for each in files}
    print("| project | files | mean score | fewer lines |\n|---|---|---|---|")
    for name, group in {**groups, "all": files}.items():
        print(f"| {name} | {len(group)} |", " | ".join(f"{each:.2f}" for each in correlations(group)), "|")


if __name__ == "__main__":
    main()
