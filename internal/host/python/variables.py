"""Shows an agent the variables of its script. It runs in the script's interpreter, in a namespace of its own."""

from __future__ import annotations

import json
from typing import Any


def _shown(reply: Any) -> dict[str, Any]:
    """The attributes of a fetch's reply. A JSON body is left out, since it gets a variable of its own."""
    shown = {"status_code": reply.status_code, "url": reply.url, "headers": reply.headers}
    if "json" not in reply.headers.get("content-type", ""):
        shown["text"] = reply.text
    return shown


def variables(_: None, main: dict[str, Any]) -> list[dict[str, Any]]:
    """Lists the script's variables that hold data, oldest first."""
    listed = []
    for name, value in main.items():
        if name.startswith("_") or name == "params":
            continue
        is_reply = type(value).__name__ == "Reply"
        data = _shown(value) if is_reply else value
        try:
            listed.append({"name": name, "reply": is_reply, "json": json.dumps(data, allow_nan=False)})
        except (TypeError, ValueError):
            continue
    return listed
