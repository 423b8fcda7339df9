"""Where the shipped rubrics and templates are: inside an installed package, or at the top of a checkout."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

PACKAGE = Path(__file__).parent
_INSTALLED = (PACKAGE / "templates").is_dir()
TEMPLATES = PACKAGE / "templates" if _INSTALLED else PACKAGE.parents[1] / "templates"
RUBRICS = PACKAGE / "rubric_data" if _INSTALLED else PACKAGE.parents[1] / "rubric"


def modules_of(package: str, folders: Sequence[str]) -> list[ModuleType]:
    """Import every module of a package. `pkgutil` could list them, but takes longer to import than they do."""
    names = sorted(name.removesuffix(".py") for name in os.listdir(folders[0]) if name.endswith(".py"))
    return [import_module(f"{package}.{name}") for name in names if name.isidentifier() and name != "__init__"]


def version_of(*packages: str) -> str:
    """A text that changes whenever a module of these packages does. It is quicker to get than their content."""
    files = [entry for package in packages for entry in os.scandir(PACKAGE / package) if entry.name.endswith(".py")]
    return repr(sorted((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns) for entry in files))
