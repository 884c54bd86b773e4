"""Imports run one way, the oracle stands apart, and light commands stay light."""

import ast
import graphlib
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from derive import ports

ROOT = Path(__file__).parent.parent
PACKAGES = ("derive", "numeric", "chalkproof")
# A part of `derive` may import only parts from the rows above its own.
LAYERS = [
    "caching errors ports",
    "expressions",
    "printing proof algebra tex",
    "binding scanning",
    "elaboration",
    "reading documents",
    "derivations",
    "calculus",
    "lessons",
]


def is_for_types(node):
    return isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")


def executed(node):
    """Every node that can run, in functions too."""
    yield node
    for child in node.orelse if is_for_types(node) else ast.iter_child_nodes(node):
        yield from executed(child)


def names_used(tree, modules):
    """The dotted names that a module imports, or takes from a package that it imported."""
    aliases = {}
    for node in executed(tree):
        match node:
            case ast.Import(names):
                aliases |= {alias.asname or alias.name: alias.name for alias in names}
                yield from (alias.name for alias in names if alias.name not in PACKAGES)
            case ast.ImportFrom(module, names):
                aliases |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in names}
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Attribute(ast.Name(name), attribute) if aliases.get(name) in modules:
                yield f"{aliases[name]}.{attribute}"
            case ast.Call(function, [name, *_]) if ast.unparse(function).endswith(("import_module", "__import__")):
                # A computed name may be any module that starts as it does.
                start = name.values[0] if isinstance(name, ast.JoinedStr) else name
                prefix = start.value if isinstance(start, ast.Constant) else ""
                yield from [prefix] if start is name and prefix else filter(lambda m: m.startswith(prefix), modules)


@cache
def imports_under(root):
    """For each module, the modules that it can load. A name that loads on first use counts as its module."""
    files = {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for package in PACKAGES
        for file in (root / package).rglob("*.py")
    }
    lazy = {
        f"{package}.{alias.name}": f"{package}.{node.module or alias.name}.{alias.name}"
        for package, file in files.items()
        if (stub := file.with_suffix(".pyi")).exists()
        for node in ast.parse(stub.read_text("utf-8")).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }

    def module_of(name):
        while name and name not in files:
            name = lazy.get(name) or name.rpartition(".")[0]
        return name

    return {
        module: set(map(module_of, names_used(ast.parse(file.read_text("utf-8")), files))) - {"", module}
        for module, file in files.items()
    }


def imports_of(package):
    found = [names for module, names in imports_under(ROOT).items() if f"{module}.".startswith(f"{package}.")]
    assert found
    return set().union(*found)


def cycle_under(root):
    try:
        graphlib.TopologicalSorter(imports_under(root)).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def test_no_modules_import_each_other():
    assert cycle_under(ROOT) == []


@pytest.mark.parametrize(
    "hidden",
    [
        "def f():\n    from derive import upper",
        "def f():\n    import derive.upper",
        "import importlib\nimportlib.import_module('derive.upper')",
        "from importlib import import_module\ndef f(name):\n    return import_module(f'derive.{name}')",
        "import derive\ndef f():\n    return derive.lazy()",
    ],
)
def test_a_hidden_cycle_is_seen(hidden, tmp_path):
    files = {"__init__.py": "", "__init__.pyi": "from .upper import lazy", "upper.py": "from derive.lower import f"}
    (tmp_path / "derive").mkdir()
    for name, text in (files | {"lower.py": hidden}).items():
        (tmp_path / "derive" / name).write_text(text)
    assert set(cycle_under(tmp_path)) == {"derive.lower", "derive.upper"}


@pytest.mark.parametrize(("package", "forbidden"), [("derive", ("numeric", "chalkproof")), ("numeric", "chalkproof")])
def test_imports_run_one_way(package, forbidden):
    assert [name for name in imports_of(package) if name.startswith(forbidden)] == []


def test_the_parts_of_derive_keep_their_order():
    level = {part: number for number, row in enumerate(LAYERS) for part in row.split()}
    assert set(level) == {module.split(".")[1] for module in imports_under(ROOT) if module.startswith("derive.")}
    used = {(part, name.split(".")[1]) for part in level for name in imports_of(f"derive.{part}") if "." in name}
    assert [(part, other) for part, other in used if other != part and level[other] >= level[part]] == []


def test_only_nodes_call_upwards_and_only_to_print_and_to_convert():
    callers = {module for module, names in imports_under(ROOT).items() if "derive.ports" in names}
    assert callers == {"derive", "derive.expressions.base", "derive.expressions.building"}
    assert set(ports.__annotations__) == {"latex", "text", "from_sympy"}


def test_the_oracle_shares_no_code_with_what_it_checks():
    allowed = ("derive.caching", "derive.errors", "derive.expressions", "derive.printing", "numeric.oracle")
    assert [name for name in imports_of("numeric.oracle") if not name.startswith(allowed)] == []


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
