"""Where the shipped rubrics and templates are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_INSTALLED = (PACKAGE / "templates").is_dir()
TEMPLATES = PACKAGE / "templates" if _INSTALLED else PACKAGE.parents[1] / "templates"
RUBRICS = PACKAGE / "rubric_data" if _INSTALLED else PACKAGE.parents[1] / "rubric"
