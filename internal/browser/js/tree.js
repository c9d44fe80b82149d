// Walks the page as it is rendered: through shadow roots and slots, and not into what is hidden.
// The files of the isolated world share one scope; world.go joins them.
/* exported atOneMoment, remembered, shadowsIn, kidsOf, parentOf, isRendered, isVisible, elementsIn, textsIn, clean, hash, refOf, knownRef, elementOf, contains, shadowOf, adoptRoot, inClosedRoot */

const UNRENDERED = new Set(["SCRIPT", "STYLE", "TEMPLATE", "NOSCRIPT", "HEAD", "style", "script", "defs", "title"]);
// The standard lets none of these have a shadow root.
const MAY_HOST = ":not(td, tr, a, li, button, img, input, option, b, i, path)";

/** @param {string | null | undefined} text */
function clean(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/**
 * A 53-bit hash. It names texts that are compared but not kept.
 * @param {string} text
 */
function hash(text) {
  let low = 0x811c9dc5;
  let high = 0x1b873593;
  for (let i = 0; i < text.length; i++) {
    low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
    high = Math.imul(high + text.charCodeAt(i), 0x5bd1e995) ^ (high >>> 15);
  }
  return ((high >>> 11) * 2 ** 32 + (low >>> 0)).toString(36);
}

/** @type {Map<Function, Map<Node, any>> | null} */
let moment = null;

/**
 * Reads a page that cannot change meanwhile, so that remembered functions answer only once for each node.
 * @template T
 * @param {() => T} read
 */
function atOneMoment(read) {
  const outer = moment;
  moment ??= new Map();
  try {
    return read();
  } finally {
    moment = outer;
  }
}

/**
 * @template {Node} N
 * @template T
 * @param {(node: N) => T} read
 * @returns {(node: N) => T}
 */
function remembered(read) {
  return (node) => {
    if (!moment) return read(node);
    let answers = moment.get(read);
    if (!answers) moment.set(read, answers = new Map());
    if (!answers.has(node)) answers.set(node, read(node));
    return answers.get(node);
  };
}

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
let anyClosed = false;

/**
 * Makes a closed shadow root known. No script can reach one; the DevTools protocol hands it over.
 * @param {ShadowRoot} root
 */
function adoptRoot(root) {
  closedRoots.set(root.host, root);
  anyClosed = true;
}

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? (anyClosed && closedRoots.get(element) || null);
}

/** @param {Element} element */
function inClosedRoot(element) {
  for (let root = element.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
    if (root.mode === "closed") return true;
  }
  return false;
}

/** @type {(node: Node) => Iterable<Node>} */
const kidsOf = remembered((node) => {
  const isElement = node instanceof Element;
  if (isElement && node.localName === "slot" && node instanceof HTMLSlotElement && node.assignedNodes().length > 0) return node.assignedNodes();
  const parent = isElement && shadowOf(node) || node;
  const kids = [];
  // An array is much quicker to go through, but most readers of a long list stop early.
  for (let kid = parent.firstChild; kid; kid = kid.nextSibling) if (kids.push(kid) > 100) return parent.childNodes;
  return kids;
});

/**
 * @param {Element | Text} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const closed = anyClosed && node.parentElement && closedRoots.get(node.parentElement);
  const slot = closed ? [...closed.querySelectorAll("slot")].find((each) => each.assignedNodes().includes(node)) : node.assignedSlot;
  const parent = slot ?? node.parentNode;
  if (parent instanceof Element) return parent;
  return parent instanceof ShadowRoot ? parent.host : null;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function contains(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

/**
 * Whether the element, or something in it, takes part in the layout.
 * @type {(element: Element) => boolean}
 */
const isRendered = remembered((element) => {
  if (UNRENDERED.has(element.tagName)) return false;
  if (element.checkVisibility()) return true;
  const parent = parentOf(element);
  return getComputedStyle(element).display === "contents" && parent !== null && isRendered(parent);
});

/** @param {Element} element */
function isVisible(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  if (box.width > 0 && box.height > 0) return box.right + scrollX > 0 || document.dir === "rtl";
  // An inline wrapper of floats has no size of its own.
  return getComputedStyle(element).overflow === "visible" && [...element.children].some(isVisible);
}

/**
 * The shadow roots of an element and of those below it in its own tree.
 * @type {(root: Document | ShadowRoot | Element) => ShadowRoot[]}
 */
const shadowsIn = remembered((root) => {
  const own = root instanceof Element && shadowOf(root);
  const shadows = own ? [own] : [];
  const hosts = root.querySelectorAll(MAY_HOST);
  for (let i = 0, count = hosts.length; i < count; i++) {
    const shadow = shadowOf(hosts[i]);
    if (shadow) shadows.push(shadow);
  }
  return shadows;
});

/**
 * The elements below a root that match a selector, in shadow roots too.
 * @param {Document | ShadowRoot | Element} root
 * @param {string} selector
 * @returns {Element[]}
 */
function elementsIn(root, selector) {
  const own = root.querySelectorAll(selector);
  const found = [];
  for (let i = 0, count = own.length; i < count; i++) found.push(own[i]); // Spreading a list of nodes takes several times as long.
  return found.concat(shadowsIn(root).flatMap((shadow) => elementsIn(shadow, selector)));
}

/**
 * The rendered text nodes below an element that are not blank.
 * @param {Element} root
 * @param {number} limit
 * @param {(element: Element) => boolean} [skip] says which elements to leave out
 * @param {Text[]} [found]
 */
function textsIn(root, limit, skip, found = []) {
  for (const kid of kidsOf(root)) {
    if (found.length >= limit) break;
    if (kid instanceof Text) {
      if (kid.data.trim()) found.push(kid);
    } else if (kid instanceof Element && !skip?.(kid) && isRendered(kid) && kid.localName !== "select" && kid.localName !== "textarea") {
      textsIn(kid, limit, skip, found);
    }
  }
  return found;
}

/** @type {WeakMap<Element, number>} */
const refs = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const referenced = new Map();
const forget = new FinalizationRegistry((/** @type {number} */ ref) => referenced.delete(ref));
// A random start keeps a reference into the last document from naming an element of this one.
let lastRef = Math.floor(Math.random() * 2 ** 20) * 2 ** 24;

/** @param {Element} element */
function refOf(element) {
  let ref = refs.get(element);
  if (ref === undefined) {
    ref = ++lastRef;
    refs.set(element, ref);
    referenced.set(ref, new WeakRef(element));
    forget.register(element, ref);
  }
  return ref;
}

/**
 * The element's reference, if it has been given one.
 * @param {Element} element
 */
function knownRef(element) {
  return refs.get(element);
}

/** @param {number} ref */
function elementOf(ref) {
  const element = referenced.get(ref)?.deref();
  return element?.isConnected ? element : null;
}
