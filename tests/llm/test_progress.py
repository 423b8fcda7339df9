import os
import subprocess
import sys

import pytest

SHOW = """
import os, sys
from boyscout.llm.progress import progress

if sys.argv[1:]:
    os.open(sys.argv[1], os.O_RDWR)  # The first terminal that a session's leader opens becomes its own.
with progress("judging") as update:
    update("judging 2/4")
    with progress("testing"):
        pass
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="relies on how Linux hands out terminals")


def show(*terminal):
    done = subprocess.run([sys.executable, "-c", SHOW, *terminal], capture_output=True, start_new_session=True)
    return done.returncode, done.stdout + done.stderr


def test_reaches_the_terminal_though_output_is_captured_and_is_erased():
    screen, terminal = os.openpty()
    assert show(os.ttyname(terminal)) == (0, b"")
    os.write(terminal, b"$")
    written = b""
    while not written.endswith(b"$"):
        written += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert written.decode().split("\r" + " " * 78 + "\r") == [
        "",
        "boyscout: judging ...",
        "boyscout: judging 2/4 ...",
        "boyscout: testing ...",
        "boyscout: judging 2/4 ...",
        "$",
    ]


def test_is_silent_without_a_terminal():
    assert show() == (0, b"")
