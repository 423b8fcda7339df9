"""A small project, and changes to it that the built-in judge passes, restores and hands over."""

import json
import sys

from boyscout import shell

CLEAN = """\
def subtotal(items):
    return sum(item["price"] for item in items)
"""
GOOD = (
    CLEAN
    + """

def is_empty(items):
    return not items
"""
)
NESTED = (
    CLEAN
    + """

def ships_today(order):
    if order["paid"]:
        if order["in_stock"]:
            if order["local"]:
                if order["early"]:
                    return "today"
    return "later"
"""
)
SLOPPY = (
    CLEAN
    + """

def redeem(coupon, ledger):
    global last_coupon
    last_coupon = coupon
    try:
        ledger.charge(coupon)
    except Exception:
        pass
"""
)
LEAKY = (
    CLEAN
    + """

def sign_in(log, user, password):
    log.info("signing in %s with %s", user, password)
"""
)
TESTS = """\
import unittest

import shop


class ShopTest(unittest.TestCase):
    def test_subtotal(self):
        self.assertEqual(shop.subtotal([{"price": 2}, {"price": 3}]), 5)
"""
NESTED_TESTS = (
    TESTS
    + """
    def test_ships_today(self):
        order = dict.fromkeys(("paid", "in_stock", "local", "early"), True)
        self.assertEqual(shop.ships_today(order), "today")
        self.assertEqual(shop.ships_today({**order, "local": False}), "later")
"""
)
RESTORABLE = {"shop.py": NESTED, "test_shop.py": NESTED_TESTS}
UNITTEST = shell.line([sys.executable, "-m", "unittest"])


def settings(**values):
    """The files that hold these settings, and the test command."""
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in {"test_command": UNITTEST, **values}.items())
    return {".boyscout.toml": "".join(lines)}
