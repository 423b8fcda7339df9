"""Lends real folders to a command as copy-on-write mounts that only it sees, where Linux allows that.

This file is also the program that makes the mounts, so it imports nothing but the standard library.
"""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

_CLONE_NEWNS = 0x20000
_CLONE_NEWUSER = 0x10000000
_MS_REC = 0x4000
_MS_SLAVE = 0x80000


class Overlay(NamedTuple):
    source: str
    target: str
    """Where the command sees `source`. What this folder holds itself lies on top."""


@cache
def are_available() -> bool:
    """Containers and hardened systems refuse these mounts in many ways, so the only sure test is to make one."""
    if sys.platform != "linux" or os.environ.get("BOYSCOUT_OVERLAYS") == "0":
        return False
    with tempfile.TemporaryDirectory(prefix="boyscout-") as folder:
        source = Path(folder, "source")
        (source / "folder/inside").mkdir(parents=True)
        # Some file systems take the mount, and then cannot replace a folder in it.
        trial = _launcher([Overlay(str(source), str(source))], folder, "rm -r source/folder && mkdir source/folder")
        return subprocess.run(trial, cwd=folder, capture_output=True).returncode == 0


def can_mount(folder: Path) -> bool:
    """Without root, nothing can be written on top of a folder that has another owner or group."""
    if not are_available():
        return False
    status = folder.stat()
    return os.getuid() == 0 or (status.st_uid, status.st_gid) == (os.getuid(), os.getgid())


def start_list(copy: Path) -> None:
    _list_of(copy).touch()


def add(copy: Path, source: Path, target: Path) -> None:
    """From now on, every command in the copy sees `source` at `target`, and what it writes there is thrown away.

    Where nothing can be mounted, `target` must be filled already, and a command that names `source` is led there.
    """
    overlay = Overlay(str(source.resolve()), str(target.resolve()))
    if overlay not in _listed(copy):
        with _list_of(copy).open("a", encoding="ascii") as file:
            print(json.dumps(overlay), file=file)


def prepared(command: str, folder: Path, temporary: str) -> list[str] | str:
    """The program that runs a shell line with the overlays of the copy around `folder`, or else a shell line."""
    copy = next((each for each in (folder, *folder.parents) if _list_of(each).exists()), None)
    overlays = _listed(copy) if copy else []
    if overlays and are_available():
        return _launcher(overlays, temporary, command)
    for overlay in overlays:
        parts = re.split(rf"(?<![\w./-]){re.escape(overlay.source)}(?![\w.-])", command)
        command = overlay.target.join(parts)
    return command


def _list_of(copy: Path) -> Path:
    return copy.parent / f"{copy.name}.overlays"


def _listed(copy: Path) -> list[Overlay]:
    return [Overlay(*json.loads(line)) for line in _list_of(copy).read_text(encoding="ascii").splitlines()]


def _launcher(overlays: list[Overlay], temporary: str, command: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-B", __file__, json.dumps(overlays), temporary, command]


def _call(function: str, *arguments: bytes | int | None) -> None:
    import ctypes

    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) != 0:
        raise OSError(f"{function} failed: {os.strerror(ctypes.get_errno())}")


def _enter_private_namespace() -> None:
    user, group = os.getuid(), os.getgid()
    if user == 0:
        _call("unshare", _CLONE_NEWNS)
    else:
        # The user stays who they are, and loses the right to mount again when the command starts.
        _call("unshare", _CLONE_NEWNS | _CLONE_NEWUSER)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text, encoding="ascii")
    _call("mount", None, b"/", None, _MS_REC | _MS_SLAVE, None)


def _handle(folder: str) -> str:
    """A name for the folder that later mounts cannot hide, and that has no comma or colon to escape."""
    return f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}"


def _mount_options(overlay: Overlay, temporary: str) -> str:
    layers = [_handle(folder) for folder in dict.fromkeys((overlay.target, overlay.source))]
    written = _handle(tempfile.mkdtemp(dir=temporary))
    work = _handle(tempfile.mkdtemp(dir=temporary))
    return f"lowerdir={':'.join(layers)},upperdir={written},workdir={work},userxattr"


def _run(listed: str, temporary: str, command: str) -> None:
    overlays = sorted((Overlay(*pair) for pair in json.loads(listed)), key=lambda overlay: overlay.target)
    _enter_private_namespace()
    options = [_mount_options(overlay, temporary) for overlay in overlays]
    for overlay, option in zip(overlays, options, strict=True):
        _call("mount", b"overlay", os.fsencode(overlay.target), b"overlay", 0, option.encode())
    # Python ignores these signals, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv("/bin/sh", ["/bin/sh", "-c", command])


if __name__ == "__main__":
    try:
        _run(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"boyscout could not mount the dependencies ({error}). Set BOYSCOUT_OVERLAYS=0 to copy them.")
