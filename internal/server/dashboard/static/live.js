// Adds a task's steps to its page as they arrive, and goes on to its run when it has ended.

/** @param {Element} log */
async function follow(log) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, document.hidden ? 3000 : 400));
    // While the server is away the task may go on, so the page stays.
    const reply = await fetch(location.href).catch(() => null);
    const text = reply && reply.status < 500 ? await reply.text().catch(() => "") : "";
    if (!reply || !text) continue;
    const now = new DOMParser().parseFromString(text, "text/html").querySelector("[data-live]");
    if (!now) return location.replace(reply.url);
    const lines = [...now.children];
    // A task that is run again after a crash has lost its last lines.
    while (log.lastElementChild && !lines[log.children.length - 1]?.isEqualNode(log.lastElementChild)) log.lastElementChild.remove();
    log.append(...lines.slice(log.children.length));
  }
}

for (const log of document.querySelectorAll("[data-live]")) follow(log);
