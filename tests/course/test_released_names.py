"""A student's own copy of a chapter outlives an upgrade, so the names that it uses must too."""

from pathlib import Path
from pkgutil import resolve_name


def exists(name):
    try:
        resolve_name(f"mlteach.{name}")
    except (ImportError, AttributeError):
        return False
    return True


def test_every_public_name_in_the_released_chapters_and_solutions_exists():
    names = Path(__file__).with_name("released_names.txt").read_text("utf-8").split()
    assert [name for name in [*names, "tree.no_such_name"] if not exists(name)] == [
        "tree.no_such_name"
    ]
