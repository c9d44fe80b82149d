// Drives the server with Browser Use's npm client, and prints a line for each result.
// Its arguments are the server's base URL and a site's address. It saves a script as my_script.py.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { BrowserUse } from "browser-use-sdk/v3";
import { chromium } from "playwright-core";
import { z } from "zod";

const [baseUrl, site] = process.argv.slice(2);
const client = new BrowserUse({ baseUrl });
const workspace = await client.workspaces.create({ name: "my-scraper" });
const say = (...values) => console.log(values.map((value) => JSON.stringify(value)).join(" "));

async function run(task, options = {}) {
  const result = await client.run(task.replace("SITE", site), { workspaceId: workspace.id, interval: 200, ...options });
  say(result.output, result.totalInputTokens, result.llmCostUsd, result.isTaskSuccessful);
  return result;
}

async function messagesOf(running, wanted) {
  const messages = [];
  for await (const message of running) if (wanted(message)) messages.push(message.data);
  return messages;
}

await run("Fetch SITE/anything?item=@{{alpha}} and return the item and the visit as JSON");
await run("Fetch SITE/anything?item=@{{beta}} and return the item and the visit as JSON", { autoHeal: false });
const [script] = (await client.workspaces.files(workspace.id, { prefix: "scripts/" })).files;
await client.workspaces.download(workspace.id, script.path, { to: "my_script.py" });
for (const keyword of ["logistics", "finance"]) await run(`Go to @{{SITE/market}} and get all @{{${keyword}}} experts as JSON`);
await run("Go to @{{SITE/market}} in the browser. Return the title and H1 as JSON.");
const filmed = await run("Go to @{{SITE/coin}} in the browser. Return the title and H1 as JSON.", { enableRecording: true });
say((await client.sessions.waitForRecording(filmed.id)).length);
for (let i = 0; i < 2; i++) {
  const result = await client.run(`Get the price from ${site}/coin @{{}}`, { workspaceId: workspace.id, schema: z.object({ price: z.number() }) });
  say(result.output.price > 60000, result.totalInputTokens);
}
for (const items of ["oak,elm", "ash,yew,fir"]) await run(`Ask SITE/anything about each of @{{${items}}}`);
for (let i = 0; i < 2; i++) await run("Get the path of SITE/anything", { cacheScript: true });
await run("Explain what @{{templates}} means in Jinja", { cacheScript: false });

writeFileSync("note.txt", "from the caller");
await client.workspaces.upload(workspace.id, "note.txt");
writeFileSync(basename(script.path), "from rote import files, params\nfiles.write('out/seen.txt', params[0])\nprint(files.read('note.txt'))");
await client.workspaces.upload(workspace.id, basename(script.path), { prefix: "scripts/" });
await run("Fetch SITE/anything?item=@{{gamma}} and return the item and the visit as JSON");
say(readFileSync(await client.workspaces.download(workspace.id, "out/seen.txt", { to: "seen.txt" }), "utf8"));

const profile = await client.profiles.create({ name: "mine" });
const first = client.run(`Open ${site}/coin`, { keepAlive: true, profileId: profile.id, proxyCountryCode: "de", interval: 200 });
say(await messagesOf(first, (message) => message.type === "assistant_message"));
const second = client.run("Return the heading", { sessionId: first.result.id, interval: 200 });
say(await messagesOf(second, (message) => message.role === "human"), second.result.output);
say((await client.sessions.stop(first.result.id)).status);
say((await client.profiles.get(profile.id)).cookieDomains, (await client.profiles.list({ query: "MIN" })).totalItems);

const browser = await client.browsers.create({ profileId: profile.id });
const playwright = await chromium.connectOverCDP(browser.cdpUrl);
const page = playwright.contexts()[0].pages()[0];
await page.goto(`${site}/coin`);
const signedIn = await page.getByText("Welcome back").isVisible();
await playwright.close();
say(signedIn, (await client.browsers.stop(browser.id)).status);
say((await client.browsers.list()).totalItems, (await client.sessions.list({ page_size: 5 })).total);
const account = await client.billing.account();
say(account.totalCreditsBalanceUsd === 0, account.planInfo.planName);
const renamed = await client.workspaces.update(workspace.id, { name: "renamed" });
say(renamed.name, (await client.workspaces.size(workspace.id)).usedBytes > 0);
await client.sessions.delete(first.result.id);
await client.profiles.delete(profile.id);
await client.workspaces.deleteFile(workspace.id, "note.txt");
await client.workspaces.delete(workspace.id);
await client.workspaces.get(workspace.id).catch(async (error) => say(error.statusCode, (await client.workspaces.list()).items.map((each) => each.name)));
