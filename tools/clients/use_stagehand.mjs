// Drives the server with Stagehand's npm client, and prints a line for each call. Its argument is the site's address.
import { Stagehand } from "@browserbasehq/stagehand";
import { z } from "zod";

for (const name of ["Bob Stone", "Ann Lee"]) {
  const stagehand = new Stagehand({ env: "BROWSERBASE", model: "openai/gpt-4.1-mini", verbose: 0, disablePino: true });
  await stagehand.init();
  const page = stagehand.context.pages()[0];
  await page.goto(process.argv[2]);
  const acted = await stagehand.act("click Delete in the row of %name%", { variables: { name } });
  console.log("act", acted.cacheStatus, acted.success);
  console.log("seen", await page.locator("#last").innerText());
  const read = await stagehand.extract("the number of visits", z.object({ visits: z.number() }));
  console.log("extract", read.cacheStatus, read.visits);
  const found = await stagehand.observe("the Help button");
  console.log("observe", found.cacheStatus, (await stagehand.act(found[0])).success);
  if (name === "Ann Lee") {
    const done = await stagehand.agent().execute("click Help");
    console.log("agent", done.success);
  }
  await stagehand.close();
}
