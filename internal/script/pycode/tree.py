"""Lists the nodes of syntax trees for Rote. It runs in the jail, and runs none of the code that it is given."""

from __future__ import annotations

import ast
import math
from typing import Any

# These nodes only say how their parent is used.
MARKERS = (ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)
# A node has its name in at most one of these fields.
NAME_FIELDS = ("id", "attr", "arg", "module", "name")


def _describe(node: ast.AST) -> dict[str, Any]:
    described: dict[str, Any] = {"kind": type(node).__name__}
    if hasattr(node, "lineno"):
        described["start"] = {"line": node.lineno, "column": getattr(node, "col_offset", 0)}
        described["end"] = {"line": getattr(node, "end_lineno", 0), "column": getattr(node, "end_col_offset", 0)}
    for field in NAME_FIELDS:
        if isinstance(getattr(node, field, None), str):
            described["name"] = getattr(node, field)
    if isinstance(node, ast.alias):
        described["alias"] = node.asname
    if isinstance(node, ast.Constant):
        value = node.value
        if isinstance(value, (str, int)) or isinstance(value, float) and math.isfinite(value):
            described["value"] = value
    return described


def _nodes(tree: ast.AST) -> list[dict[str, Any]]:
    """Lists a tree's nodes, each after its parent. It does not recurse, since a long sum makes a very deep tree."""
    nodes = [tree]
    listed = [_describe(tree)]
    for index, parent in enumerate(nodes):
        for field, content in ast.iter_fields(parent):
            for child in content if isinstance(content, list) else [content]:
                if isinstance(child, ast.AST) and not isinstance(child, MARKERS):
                    nodes.append(child)
                    listed.append(_describe(child) | {"field": field, "parent": index})
    return listed


def _parse(source: str) -> dict[str, Any]:
    try:
        # Compiling finds more than parsing does, such as a return outside a function.
        compile(source, "script.py", "exec", dont_inherit=True)
    except SyntaxError as error:
        return {"error": {"line": error.lineno, "message": error.msg}}
    return {"nodes": _nodes(ast.parse(source))}


def parse(sources: list[str], _: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the nodes of each source, or its syntax error."""
    return [_parse(source) for source in sources]
