// Tells the server of each input that the page receives, and which of the labelled elements received it.
/* global document, addEventListener, XMLHttpRequest, XPathResult */
(() => {
  const selectors = JSON.parse(document.currentScript.dataset.selectors);
  const status = document.createElement("output");
  status.style = "position: fixed; bottom: 0; right: 0; pointer-events: none";
  let count = 0;

  function find(selector) {
    if (!selector.startsWith("xpath=")) return [...document.querySelectorAll(selector)];
    const found = document.evaluate(selector.slice("xpath=".length), document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i));
  }

  function report(event) {
    const near = event.target.closest("a, button, input, select, textarea, label") ?? event.target;
    const target = near.control ?? near;
    const received = {
      type: event.type,
      value: target.value,
      element: target.outerHTML.replace(/\s+/g, " ").slice(0, 200),
      selectors: selectors.filter((selector) => find(selector)[0]?.contains(target)),
      unsound: selectors.filter((selector) => find(selector).length !== 1),
    };
    // The request is synchronous, so the server has it before the page can answer anything else.
    const request = new XMLHttpRequest();
    request.open("GET", "/received?event=" + encodeURIComponent(JSON.stringify(received)), false);
    request.send();

    // The page shows that it reacted, and otherwise stays as it is for the next action.
    status.textContent = `Received ${++count}`;
    document.body.append(status);
    if (event.type === "click") event.preventDefault();
  }

  for (const type of ["pointerdown", "click", "keydown", "input"]) addEventListener(type, report, { capture: true });
  for (const type of ["pointerdown", "mousedown", "mouseup", "click", "keydown", "keyup", "input", "change"]) {
    addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true });
  }
})();
