"""Imports run one way, the oracle stands apart, and light commands stay light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def imports_of(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("derive", ("numeric", "chalkproof")),
        ("numeric", ("chalkproof",)),
        ("derive/proof", ("derive.algebra", "derive.calculus", "derive.reading", "derive.derivations")),
    ],
)
def test_imports_run_one_way(folder, forbidden):
    assert [name for name in imports_of(folder) if name.startswith(forbidden)] == []


def test_the_oracle_shares_no_code_with_what_it_checks():
    allowed = ("derive.errors", "derive.expressions", "derive.printing", "numeric.oracle")
    ours = [name for name in imports_of("numeric/oracle") if name.startswith(("derive", "numeric"))]
    assert [name for name in ours if not name.startswith(allowed)] == []


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], {"sympy", "numpy", "scipy", "sklearn", "matplotlib", "flint"}),
        (["fit", "--help"], {"sympy", "numpy", "scipy", "sklearn", "matplotlib", "flint"}),
        (["show"], {"sklearn", "matplotlib"}),
        (["check", "--claim", "a + a = 2a"], {"sklearn", "matplotlib"}),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, heavy):
    command = [sys.executable, "-X", "importtime", "-m", "chalkproof", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert not heavy & loaded
