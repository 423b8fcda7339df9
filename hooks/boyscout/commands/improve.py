"""Refactor some code, under its tests, until it scores 9 in every criterion. Exits with 1 if it falls short."""

from __future__ import annotations

import argparse

from boyscout.commands import options
from boyscout.reports import rounds
from boyscout.runs import improving
from boyscout.runs.session import opened
from boyscout.scope.targets import Finder, reviewable
from boyscout.values import BoyscoutError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="SCOPE", help="a file, a folder, or path::name")
    parser.add_argument("--commit", metavar="REV", help="the functions that a commit touched")
    parser.add_argument("--about", metavar="WORDS", help="the functions that implement a feature")
    parser.add_argument("--rounds", type=options.count, default=6, help="default: %(default)s")
    options.add_deadline(parser)
    options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.targets or args.commit or args.about):
        raise BoyscoutError('say what to improve: paths, path::name, --commit REV or --about "a feature"')
    with opened(options.records_here(), deadline=args.deadline) as session:
        finder = Finder(session.repo, session.gate.sieve, session.records.cache)
        units = finder.named(args.targets)
        units += finder.of_commit(args.commit) if args.commit else []
        units += improving.about(session, finder, args.about) if args.about else []
        ascent = improving.improve(session, reviewable(units), args.rounds)
    print(rounds.as_json(ascent) if args.format == "json" else rounds.as_text(ascent))
    return 0 if ascent.reached else 1
