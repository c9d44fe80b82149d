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


REPEATING = (ast.For, ast.While, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _holds(node: ast.AST, line: int) -> bool:
    return getattr(node, "lineno", line + 1) <= line <= (getattr(node, "end_lineno", 0) or 0)


def _is_fork(node: ast.AST) -> bool:
    return isinstance(node, ast.Try) and any(each.type and _called(each.type) == "branch" for each in node.handlers)


def _catches(node: ast.AST, line: int) -> bool:
    """Whether a try statement is there for the one step on a line, whose failure the script then expects."""
    if not isinstance(node, ast.Try) or not node.handlers or _is_fork(node):
        return False
    steps = [inner for each in node.body for inner in ast.walk(each) if _is_step(inner)]
    return len(steps) == 1 and _holds(steps[0], line)


def outline(asked: dict[str, Any], _: dict[str, Any]) -> dict[str, Any]:
    """Describes the statement that holds a line, in the script's own block or in a branch's."""
    line, block = asked["line"], ast.parse(asked["source"]).body
    while True:
        at = next((i for i, each in enumerate(block) if _holds(each, line)), None)
        if at is None:
            return {"repeats": True, "defines": True}
        held = block[at]
        if isinstance(held, ast.Try) and _is_fork(held):
            blocks = [held.body, *(each.body for each in held.handlers)]
        elif isinstance(held, ast.If) and _called(held.test) == "schema_is":
            blocks = [held.body, held.orelse]
        else:
            break
        block = next((each for each in blocks if any(_holds(one, line) for one in each)), [])
    around = [node for node in ast.walk(held) if _holds(node, line)]
    later = [node for each in block[at:] for node in ast.walk(each)]
    return {
        "start": held.lineno,
        "end": held.end_lineno,
        "blockEnd": block[-1].end_lineno,
        "repeats": any(isinstance(node, REPEATING + DEFINING) for node in around),
        "defines": any(isinstance(node, DEFINING) for node in around),
        "caught": any(_catches(node, line) for node in around),
        "later": [node.value for node in later if isinstance(node, ast.Constant) and isinstance(node.value, str)],
    }
