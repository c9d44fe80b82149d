"""Drives the server with Browser Use's PyPI client, and prints a line for each result.

Its arguments are the server's base URL and a site's address. It saves a script as my_script.py.
"""

import asyncio
import json
import pathlib
import sys

from browser_use_sdk.v3 import AsyncBrowserUse, BrowserUseError
from pydantic import BaseModel

base_url, site = sys.argv[1:]


class Coin(BaseModel):
    price: float


def say(*values):
    print(*(json.dumps(value, separators=(",", ":")) for value in values))


async def main():
    client = AsyncBrowserUse(base_url=base_url)
    workspace = await client.workspaces.create(name="my-scraper")

    async def run(task, **options):
        result = await client.run(task.replace("SITE", site), workspace_id=str(workspace.id), **options)
        say(result.output, result.total_input_tokens, result.llm_cost_usd, result.is_task_successful)
        return result

    await run("Fetch SITE/anything?item=@{{alpha}} and return the item and the visit as JSON")
    await run("Fetch SITE/anything?item=@{{beta}} and return the item and the visit as JSON", auto_heal=False)
    [script] = (await client.workspaces.files(workspace.id, prefix="scripts/")).files
    await client.workspaces.download(workspace.id, script.path, to="my_script.py")
    for keyword in ["logistics", "finance"]:
        await run("Go to @{{SITE/market}} and get all @{{" + keyword + "}} experts as JSON")
    await run("Go to @{{SITE/market}} in the browser. Return the title and H1 as JSON.")
    filmed = await run("Go to @{{SITE/coin}} in the browser. Return the title and H1 as JSON.", enable_recording=True)
    say(len(await client.sessions.wait_for_recording(filmed.id)))
    for _ in range(2):
        result = await client.run(
            f"Get the price from {site}/coin @{{{{}}}}", workspace_id=str(workspace.id), output_schema=Coin
        )
        say(result.output.price > 60000, result.total_input_tokens)
    for items in ["oak,elm", "ash,yew,fir"]:
        await run("Ask SITE/anything about each of @{{" + items + "}}")
    for _ in range(2):
        await run("Get the path of SITE/anything", cache_script=True)
    await run("Explain what @{{templates}} means in Jinja", cache_script=False)

    pathlib.Path("note.txt").write_text("from the caller")
    await client.workspaces.upload(workspace.id, "note.txt")
    pathlib.Path(script.path.removeprefix("scripts/")).write_text(
        "from rote import files, params\nfiles.write('out/seen.txt', params[0])\nprint(files.read('note.txt'))"
    )
    await client.workspaces.upload(workspace.id, script.path.removeprefix("scripts/"), prefix="scripts/")
    await run("Fetch SITE/anything?item=@{{gamma}} and return the item and the visit as JSON")
    say((await client.workspaces.download(workspace.id, "out/seen.txt", to="seen.txt")).read_text())

    profile = await client.profiles.create(name="mine")
    first = client.run(f"Open {site}/coin", keep_alive=True, profile_id=str(profile.id), proxy_country_code="de")
    say([message.summary async for message in first if message.type == "assistant_message"])
    second = client.run("Return the heading", session_id=first.result.id)
    say([message.data async for message in second if message.role == "human"], second.result.output)
    say((await client.sessions.stop(first.result.id)).status.value)
    say((await client.profiles.get(profile.id)).cookie_domains, (await client.profiles.list(query="MIN")).total_items)

    browser = await client.browsers.create(profile_id=str(profile.id))
    say(browser.cdp_url.startswith("ws://"), (await client.browsers.stop(browser.id)).status.value)
    say((await client.browsers.list()).total_items, (await client.sessions.list(page_size=5)).total)
    account = await client.billing.account()
    say(account.total_credits_balance_usd == 0, account.plan_info.plan_name)
    renamed = await client.workspaces.update(workspace.id, name="renamed")
    say(renamed.name, (await client.workspaces.size(workspace.id))["usedBytes"] > 0)
    await client.sessions.delete(first.result.id)
    await client.profiles.delete(profile.id)
    await client.workspaces.delete_file(workspace.id, path="note.txt")
    await client.workspaces.delete(workspace.id)
    try:
        await client.workspaces.get(workspace.id)
    except BrowserUseError as error:
        say(error.status_code, [each.name for each in (await client.workspaces.list()).items])
    await client.close()


asyncio.run(main())
