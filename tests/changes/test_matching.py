import pytest

from boyscout.changes.matching import match
from boyscout.records.cache import Cache
from boyscout.syntax.loading import outlines
from boyscout.values import Source

TOTAL = "def total(order):\n    return sum(line.price * line.quantity for line in order.lines if line.is_billed)\n"
LABEL = "def label(user):\n    name = user.name.strip()\n    return name or 'nobody'\n"
FIXED = TOTAL.replace("line.quantity", "line.units")


@pytest.fixture
def changes(tmp_path):
    """Each touched unit as `path:name`, with where it came from."""

    def changes(before, after):
        def outline(path, files):
            return outlines([Source(path, files[path].encode())], Cache(tmp_path))[0] if path in files else None

        edits = match([(outline(path, before), outline(path, after)) for path in sorted({*before, *after})])
        touched = ((edit, unit, edit.origins.get(unit)) for edit in edits for unit in edit.touched)
        return {
            f"{edit.path}:{unit.name}": old and f"{old.outline.path}:{old.unit.name}" for edit, unit, old in touched
        }

    return changes


@pytest.mark.parametrize(
    "after, touched",
    [
        ({"a.py": LABEL + TOTAL}, {}),
        ({"a.py": LABEL}, {}),
        ({"a.py": LABEL, "b.py": TOTAL}, {}),
        ({"a.py": FIXED + LABEL}, {"a.py:total": "a.py:total"}),
        ({"a.py": "# Before tax.\n" + TOTAL + LABEL}, {"a.py:total": "a.py:total"}),
        ({"a.py": "def total(order): ...\n" + LABEL}, {"a.py:total": "a.py:total"}),
        ({"a.py": LABEL, "b.py": FIXED}, {"b.py:total": "a.py:total"}),
        ({"a.py": LABEL, "b.py": TOTAL.replace("total", "net").replace("order", "cart")}, {"b.py:net": "a.py:total"}),
        ({"a.py": TOTAL + LABEL, "b.py": TOTAL}, {"b.py:total": None}),
        ({"a.py": LABEL + "def wait(seconds):\n    time.sleep(seconds)\n"}, {"a.py:wait": None}),
    ],
    ids=[
        "reordered",
        "removed",
        "moved",
        "edited",
        "commented",
        "rewritten",
        "moved-and-edited",
        "moved-and-renamed",
        "copied",
        "replaced",
    ],
)
def test_what_became_of_a_function(changes, after, touched):
    assert changes({"a.py": TOTAL + LABEL}, after) == touched


def test_a_function_that_becomes_a_method_keeps_its_origin(changes):
    method = "class Cart:\n" + "".join(f"    {line}\n" for line in TOTAL.replace("order", "self").splitlines())

    assert changes({"a.py": TOTAL}, {"a.py": method}) == {"a.py:Cart": None, "a.py:Cart.total": "a.py:total"}


def test_overloads_are_told_apart(tmp_path):
    first, second = "int f(int a) { return a * a + limit; }\n", "int f(String s) { return s.trim().length(); }\n"
    versions = (first + second, second.replace("trim", "strip") + first.replace("limit", "most"))
    sources = [Source("A.java", f"class A {{\n{code}}}\n".encode()) for code in versions]

    (edit,) = match([tuple(outlines(sources, Cache(tmp_path)))])

    assert {unit.start: origin.unit.start for unit, origin in edit.origins.items()} == {2: 3, 3: 2}
