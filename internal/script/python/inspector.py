"""Looks at an agent's code and variables. It runs in the jail, apart from the script."""

from __future__ import annotations

import ast
import json
from typing import Any

STEPS = {"act", "extract", "download"}
# Methods whose arguments say how to treat a value, and are no value themselves.
PLUMBING = {"split", "rsplit", "partition", "strip", "lstrip", "rstrip", "join", "get", "secret"}


def syntax_error(source: str, _: dict[str, Any]) -> str:
    try:
        compile(source, "script.py", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"line {error.lineno}: {error.msg}"
    return ""


def _called(node: ast.AST) -> str:
    if not isinstance(node, ast.Call):
        return ""
    return node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")


def _is_step(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in {f"page.{name}" for name in STEPS}


def _objection(node: ast.AST) -> str:
    if _called(node) == "print":
        return "do not print; put the result in a variable"
    if isinstance(node, ast.Try) and any(_is_step(inner) for inner in ast.walk(node)):
        return "do not catch the failure of a step; give it optional=True"
    if isinstance(node, ast.Call):
        if _is_step(node) and not (node.args and isinstance(node.args[0], ast.Constant)):
            return 'an instruction must be a fixed text; pass values by name, as in page.act("click %x%", x=name)'
        if any(each.arg == "write" and ast.unparse(each.value) != "True" for each in node.keywords):
            return "write may only be True"
    return ""


def _literals(node: ast.AST, found: list[dict[str, Any]], conditional: bool) -> None:
    """Collects the constants that could end up typed, opened or printed."""
    if isinstance(node, ast.Constant) and type(node.value) in (str, int, float):
        found.append({"value": node.value, "conditional": conditional})
    skipped: list[Any] = []
    if isinstance(node, ast.Dict):
        skipped = list(node.keys)
    elif isinstance(node, ast.Subscript):
        skipped = [node.slice]
    elif isinstance(node, ast.Call) and _called(node) in PLUMBING:
        skipped = list(node.args)
    elif isinstance(node, ast.Call) and _is_step(node):
        skipped = node.args[1:]
    conditional = conditional or isinstance(node, (ast.If, ast.IfExp))
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            _literals(child, found, conditional)


def review(source: str, main: dict[str, Any]) -> dict[str, Any]:
    """Says why a piece of code cannot be part of a script, or which constants and parameters it has."""
    if error := syntax_error(source, main):
        return {"objection": error}
    tree = ast.parse(source)
    literals: list[dict[str, Any]] = []
    _literals(tree, literals, False)
    nodes = list(ast.walk(tree))
    return {
        "objection": next(filter(None, map(_objection, nodes)), ""),
        "literals": literals,
        "keys": [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)],
    }


def variables(_: None, main: dict[str, Any]) -> list[dict[str, Any]]:
    """Lists the script's variables that hold data, oldest first."""
    listed = []
    for name, value in main.items():
        is_reply = type(value).__name__ == "Reply"
        if is_reply:
            shown = {"status_code": value.status_code, "url": value.url, "headers": value.headers}
            value = shown if "json" in value.headers.get("content-type", "") else shown | {"text": value.text}
        if name.startswith("_") or name == "params":
            continue
        try:
            listed.append({"name": name, "reply": is_reply, "json": json.dumps(value, allow_nan=False)})
        except (TypeError, ValueError):
            continue
    return listed
