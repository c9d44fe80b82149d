"""Drives the server with Stagehand's PyPI client, and prints a line for each call. Its argument is the site."""

import sys

from stagehand import Stagehand

client = Stagehand()
schema = {"type": "object", "properties": {"visits": {"type": "number"}}, "required": ["visits"]}
for name in ["Bob Stone", "Ann Lee"]:
    session = client.sessions.start(model_name="openai/gpt-4.1-mini")
    session.navigate(url=sys.argv[1])
    raw = client.sessions.with_raw_response.act(
        session.id, input="click Delete in the row of %name%", options={"variables": {"name": name}}
    )
    print("act", raw.headers["browserbase-cache-status"], raw.parse().data.result.success)
    events = list(session.extract(instruction="the number of visits", schema=schema, stream_response=True))
    print("extract", events[-1].data.cache["status"], events[-1].data.result["visits"])
    found = session.observe(instruction="the Help button").data
    print("observe", found.cache["status"], session.act(input=found.result[0].to_dict()).data.result.success)
    if name == "Ann Lee":
        done = session.execute(agent_config={}, execute_options={"instruction": "click Help"})
        print("agent", done.data.result.success)
    session.end()
