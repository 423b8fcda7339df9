from pathlib import PureWindowsPath

import pytest

from boyscout import shell


@pytest.mark.parametrize(("path", "shown"), [(r"C:\repo\.git\a.patch", ".git/a.patch"), (r"D:\a.patch", "D:/a.patch")])
def test_a_windows_path_is_shown_with_no_backslash(path, shown):
    assert shell.shown(PureWindowsPath(path), PureWindowsPath(r"C:\repo")) == shown


def test_a_git_command_names_a_windows_root_with_no_backslash():
    assert shell.git(PureWindowsPath(r"C:\repo"), "add") == "git -C C:/repo add"
