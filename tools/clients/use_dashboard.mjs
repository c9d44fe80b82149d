// Uses the dashboard as a person would. Arguments: the browser, the server, its key, the test's levers, and a folder for
// screenshots or "".
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, server, key, levers, pictures] = process.argv.slice(2);
const markup = `<img src=x onerror=alert(1)><b id="injected">`;
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
page.setDefaultTimeout(90_000);
const trouble = [];
page.on("dialog", (dialog) => trouble.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("pageerror", (error) => trouble.push(error.message));
page.on("console", (message) => message.type() === "error" && !/status of 4\d\d/.test(message.text()) && trouble.push(message.text()));
page.on("request", (request) => /^http/.test(request.url()) && !request.url().startsWith(server) && trouble.push(`a request to ${request.url()}`));

const pull = (lever) => fetch(`${levers}/${lever}`);
const link = (name) => page.getByRole("link", { name }).first();
const button = (name) => page.getByRole("button", { name }).first();

/** Requires these texts, and that the page holds no foreign element and fits a narrow window. */
async function shows(name, ...texts) {
  for (const text of texts) {
    const shown = page.getByText(text).filter({ visible: true }).first();
    await shown.waitFor().catch(async () => assert.fail(`${name} lacks ${text}:\n${await page.locator("body").innerText()}`));
  }
  assert.equal(await page.locator("#injected, img[onerror]").count(), 0, name);
  const grounds = new Set();
  for (const [width, colorScheme] of [[360, "dark"], [1200, "light"]]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const [wide, ground] = await page.locator("body").evaluate((body) => [body.scrollWidth, globalThis.getComputedStyle(body).backgroundColor]);
    assert.ok(wide <= width, `${name} is ${wide} wide in a window of ${width}`);
    grounds.add(ground);
    if (pictures) await page.screenshot({ path: `${pictures}/${name}-${colorScheme}.png`, fullPage: true });
  }
  assert.equal(grounds.size, 2, name);
}

/** Goes to a control by the Tab key alone, and presses Enter. */
async function byKeys(control) {
  await control.waitFor();
  for (let presses = 0; !(await control.evaluate((element) => element.matches(":focus"))); presses++) {
    assert.ok(presses < 60, "the keyboard does not reach it");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

await page.goto(`${server}/runs`);
await page.getByLabel("API key").fill("wrong");
await page.keyboard.press("Enter");
await shows("sign-in", "That is no key");
await page.keyboard.type(key);
await page.keyboard.press("Enter");
await shows("runs-empty", "No runs yet");
await byKeys(link("Scripts"));
await shows("scripts-empty", "No scripts yet");
await link("Actions").click();
await shows("actions-empty", "No cached actions yet");
await link("Overview").click();
await shows("overview-empty", "Run a task above");

await page.getByLabel("Run a task").fill("Find @{{oak");
await button("Run").click();
await shows("overview-refused", "is not closed");
await page.getByLabel("Run a task").fill(`On http://shop.test/ find @{{oak}} and return what is found ${markup}`);
await byKeys(button("Run"));
// The model's answers and the site's are held back, so these steps arrive while the page is open.
await shows("task", "find oak", markup);
await pull("answer");
await shows("task-steps", 'type %');
await pull("release");
await shows("run-learned", "Miss", `oak costs 7 ${markup}`);

await byKeys(link("Open the script"));
await page.getByText("What its steps remember").click();
await shows("script", "page.goto", markup, 'click the "Search" button');
assert.ok(await page.locator(".py-keyword").count());
await page.getByLabel("Value 1").fill("elm");
await page.keyboard.press("Enter");
await shows("run-hit", "Hit", "elm costs 7");

await pull("redesign");
await link("Open the script").click();
await page.getByLabel("Value 1").fill("ash");
await page.getByLabel("Record the browser").check();
await button("Run with these values").click();
await shows("run-healed", "Healed", "ash costs 7", "Recording");
const film = await page.request.get(server + (await page.locator("video").getAttribute("src")));
assert.equal(film.headers()["content-type"], "video/mp4");

await link("Overview").click();
await shows("overview", "33.3%", "A model has changed it", "tokens not spent");
await page.goBack();
await byKeys(link("See what the heal changed"));
await shows("version", "Differences from", 'no "Search" button');
assert.match((await page.locator("ins").allTextContents()).join(), /Look up/);
await byKeys(button("Roll back to version 1"));
await shows("script-rolled-back", "Rolled back.", "rolled back to version 1");

// The old version does not know the new design.
await page.getByLabel("Value 1").fill("yew");
await page.getByLabel("Check and heal").uncheck();
await page.getByLabel("Record the browser").check();
await button("Run with these values").click();
await shows("run-failed", "Failed", 'no "Search" button', "The page when the run failed");
assert.ok(await page.locator("img.media").evaluate((image) => image.decode().then(() => image.naturalWidth)));

await link("Runs").click();
await shows("runs", "Healed", "Failed");
await page.getByLabel("Result").selectOption("hit");
await button("Filter").click();
await page.waitForURL(/result=hit/);
assert.equal(await page.locator("tbody tr").count(), 1);
await link("Scripts").click();
await shows("scripts", "Its last run failed.", markup);

await pull("teach");
await link("Actions").click();
await shows("actions", `click Open ${markup}`, "Last miss:");
await link("click Open").click();
await shows("action", 'click the "Open', "Tokens saved");
await byKeys(button("Delete"));
await shows("actions-deleted", "is deleted", "No cached actions yet");
await page.goto(`${server}/runs/none`);
await shows("not-found", "There is no such page");

await button("Sign out").click();
await page.waitForURL(/sign-in/);
await page.goto(`${server}/runs`);
await shows("signed-out", "API key");
assert.deepEqual(trouble, []);
await browser.close();
