import importlib

import pytest
from tree_sitter import Language as Grammar

from boyscout.languages import LANGUAGES, language_of
from boyscout.languages.base import OPTIONAL_ROLES, REQUIRED_ROLES
from boyscout.syntax.test_files import has_test_path
from tests.judges.builtin.features import FEATURES


def kinds_of(language):
    modules = (name.split(":") for name in language.grammars)
    grammars = [Grammar(getattr(importlib.import_module(f"tree_sitter_{name}"), load)()) for name, load in modules]
    return {grammar.node_kind_for_id(kind) for grammar in grammars for kind in range(grammar.node_kind_count)}


each_language = pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)


@each_language
def test_a_language_has_every_role_that_checks_need(language):
    assert REQUIRED_ROLES <= set(language.roles) <= REQUIRED_ROLES | OPTIONAL_ROLES


@each_language
def test_its_tables_name_only_kinds_of_node_that_exist(language):
    """A new release of a grammar may rename one, which would silently switch a check off."""
    named = {*" ".join(language.roles.values()).split(), *language.wrappers, *language.holders, *language.singletons}
    relatives = [each for each in LANGUAGES if each.roles is language.roles]

    assert named - set().union(*map(kinds_of, relatives)) <= {"ERROR"}


@each_language
def test_every_kind_of_comment_is_known(language):
    inner = {"doc_comment", "html_comment"}
    comments = {kind for kind in kinds_of(language) if kind and kind.endswith("comment") and kind[0] != "_"}

    assert comments - inner <= set(language.roles["comment"].split())


@each_language
def test_a_language_has_samples_that_show_the_main_checks_at_work(language):
    shown = {feature.check for feature in FEATURES if language_of(feature.path) is language}

    assert shown >= {"passes", "copy", "deep-nesting", "swallowed-error", "commented-code"}
    assert "global-state" in shown or language.top_level_is_state


def test_no_two_languages_claim_a_suffix():
    suffixes = [suffix for language in LANGUAGES for suffix in language.suffixes]

    assert len(suffixes) == len(set(suffixes))


@pytest.mark.parametrize(
    "path, name",
    [("a/b.py", "python"), ("A.JAVA", "java"), ("a.d.ts", "typescript"), ("a.h", "c"), ("a.swift", None), ("rb", None)],
)
def test_a_language_is_known_by_its_suffix(path, name):
    assert getattr(language_of(path), "name", None) == name


@pytest.mark.parametrize(
    "path",
    ["tests/a.py", "test_a.py", "a_test.go", "a.spec.ts", "src/CartTest.java", "Shop.Tests/Cart.cs", "conftest.py"],
)
def test_a_test_file(path):
    assert has_test_path(path)


@pytest.mark.parametrize("path", ["latest.py", "contest/a.py", "Attestation.java", "inspect.go", "special/a.rb"])
def test_not_a_test_file(path):
    assert not has_test_path(path)
