// Reads and writes the selectors of Stagehand's protocol. In its XPaths "//" enters a shadow root, and a path goes on
// through an <iframe>. In CSS, ">>" enters either.
/* global shadowOf, elementsIn, contains, refOf, elementOf, faceOf */
/* exported resolve, xpathOf, containing */

/** @typedef {{refs?: number[], rest?: string, fault?: string}} Resolved rest, if there is one, goes on in the frames */

const PLAIN_XPATH = /^(\/\/?[\w:.*-]+(\[\d+\])?)+$/;

/**
 * @param {string} selector
 * @returns {Resolved}
 */
function resolve(selector) {
  const text = selector.trim().replace(/^(xpath|css)=/, "");
  try {
    const isXPath = selector.trim().startsWith("xpath=") || /^\(*\//.test(text);
    const { found, rest } = !isXPath ? byCSS(text) : PLAIN_XPATH.test(text) ? bySteps(text) : byXPath(text);
    const shown = found.filter(faceOf);
    return { refs: (shown.length ? shown : found).map((each) => refOf(each === document.documentElement ? document.body ?? each : each)), rest };
  } catch (error) {
    return { fault: error instanceof DOMException || error instanceof TypeError ? "it is neither CSS nor XPath" : String(error) };
  }
}

/** @param {Element} element */
function isFrame(element) {
  return element.matches("iframe, frame");
}

/** @param {string} selector */
function byCSS(selector) {
  const hops = selector.split(/\s+>>\s+/);
  let found = elementsIn(document, hops[0]);
  for (let i = 1; i < hops.length; i++) {
    if (found.some(isFrame)) return { found, rest: hops.slice(i).join(" >> ") };
    found = [...new Set(found.flatMap((outer) => elementsIn(outer, hops[i])))];
  }
  return { found, rest: "" };
}

/** @param {string} path */
function bySteps(path) {
  /** @type {(Document | Element)[]} */
  let found = [document];
  for (const step of path.matchAll(/(\/\/?)([^/[]+)(?:\[(\d+)\])?/g)) {
    const [, slashes, name, place] = step;
    if (found.some((at) => at instanceof Element && isFrame(at))) return { found: /** @type {Element[]} */ (found), rest: path.slice(step.index) };
    const kids = (/** @type {ParentNode} */ parent) => {
      const named = [...parent.children].filter((kid) => name === "*" || kid.localName.toLowerCase() === name.toLowerCase());
      return place ? named.slice(Number(place) - 1, Number(place)) : named;
    };
    found = [...new Set(found.flatMap((at) => {
      const shadow = at instanceof Element && shadowOf(at);
      if (slashes === "/") return kids(at);
      return shadow && kids(shadow).length ? kids(shadow) : [shadow || at, ...elementsIn(at, "*")].flatMap(kids);
    }))];
  }
  return { found: /** @type {Element[]} */ (found), rest: "" };
}

/** @param {string} path */
function byXPath(path) {
  const [, head, rest] = /^(.*?\/i?frame(?:\[[^\]]*\])*)(\/.+)$/.exec(path) ?? ["", path, ""];
  const result = document.evaluate(head, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, i) => result.snapshotItem(i));
  return { found: nodes.map((node) => (node instanceof Element ? node : node?.parentElement)).filter((node) => !!node), rest };
}

/**
 * Where the element stands in its document just now.
 * @param {number} ref
 */
function xpathOf(ref) {
  let path = "";
  for (let at = elementOf(ref); at;) {
    const { localName, parentNode } = at;
    let place = 1;
    for (let before = at.previousElementSibling; before; before = before.previousElementSibling) if (before.localName === localName) place++;
    path = `${parentNode instanceof ShadowRoot ? "//" : "/"}${localName}[${place}]${path}`;
    at = parentNode instanceof ShadowRoot ? parentNode.host : at.parentElement;
  }
  return { path };
}

/**
 * Those of the inner elements that are the outer one, or inside it.
 * @param {{outer: number, inner: number[]}} request
 */
function containing({ outer, inner }) {
  const element = elementOf(outer);
  return inner.filter((ref) => element && contains(element, elementOf(ref)));
}
