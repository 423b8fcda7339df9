import importlib

import pytest
from tree_sitter import Language as Grammar

from boyscout.languages import LANGUAGES, ROLES, language_of
from boyscout.syntax.test_files import has_test_path


def kinds_of(language):
    modules = (name.split(":") for name in language.grammars)
    grammars = [Grammar(getattr(importlib.import_module(f"tree_sitter_{name}"), load)()) for name, load in modules]
    return {grammar.node_kind_for_id(kind) for grammar in grammars for kind in range(grammar.node_kind_count)}


def test_the_tables_name_only_kinds_of_node_that_exist():
    """A new release of a grammar may rename one, which would silently switch a check off."""
    known = set().union(*map(kinds_of, LANGUAGES)) | {"ERROR"}
    own = (table for each in LANGUAGES for table in (*each.roles.values(), each.wrappers, each.holders))

    assert set(" ".join([*ROLES.values(), *own]).split()) - known == set()


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_every_kind_of_comment_is_known(language):
    inner = {"doc_comment", "html_comment"}
    comments = {kind for kind in kinds_of(language) if kind and kind.endswith("comment") and kind[0] != "_"}

    assert comments - inner <= set(ROLES["comment"].split())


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
