// Copies the rendered page into the tree of package dom.
/* global kidsOf, isRendered, clean, refOf, knownRef, controlOf, featureOf, overflowOf, MAX_ICON */
/* exported snapshot, copiedElement */

/**
 * @typedef {object} Copy
 * @property {string} [t] tag
 * @property {string} [x] text
 * @property {number} [r] reference
 * @property {boolean} [b] block
 * @property {boolean} [s] struck out
 * @property {boolean} [z] fixed in the window
 * @property {boolean} [p] clickable
 * @property {boolean} [i] inert
 * @property {boolean} [d] faint
 * @property {boolean} [e] empty and painted
 * @property {boolean} [m] animated
 * @property {boolean} [n] counting
 * @property {Record<string, string>} [a] attributes
 * @property {object} [c] control
 * @property {object} [f] feature
 * @property {object} [o] overflow
 * @property {number} [g] the columns of a CSS grid
 * @property {Copy[]} [k] children
 */

const KEPT = /^(id|class|role|name|type|alt|title|itemprop|datetime|content|colspan|rowspan|disabled|rel|aria-(label|hidden|selected|current|checked|pressed|expanded|busy|disabled|invalid|live|(row|col)(index|count|span)|setsize|posinset|valuenow)|data-[\w-]+)$/;
const MAX_ATTRIBUTE = 500;

/**
 * The elements of the latest snapshot, in its order.
 * @type {Element[]}
 */
let copied = [];

/**
 * The elements that had an endless animation when the latest snapshot was taken.
 * @type {Set<Element | null>}
 */
let animated = new Set();

/**
 * The elements whose figures were counting up or down when the latest snapshot was taken.
 * @type {Set<EventTarget | null>}
 */
let counting = new Set();

// An element with no more than this opacity looks switched off.
const MAX_FAINT = 0.7;
// A box that is thinner than this many pixels is a mere line.
const MIN_PAINTED = 8;

/**
 * Returns an element of the latest snapshot, or null if it has left the page.
 * @param {number} serial its place there, from 1
 */
function copiedElement(serial) {
  const element = copied[serial - 1];
  return element?.isConnected ? element : null;
}

/** @param {Element} element */
function attributesOf(element) {
  /** @type {Record<string, string>} */
  const attributes = {};
  for (const name of element.getAttributeNames()) {
    const value = element.getAttribute(name) ?? "";
    if (name === "href" || name === "src") {
      if (!value.startsWith("data:")) attributes[name] = URL.parse(value, element.baseURI)?.href ?? value;
    } else if (KEPT.test(name) && value.length <= MAX_ATTRIBUTE) {
      attributes[name] = value;
    }
  }
  return attributes;
}

function endlesslyAnimated() {
  const effects = document.getAnimations().filter((each) => each.playState === "running").map((each) => each.effect);
  const endless = effects.filter((effect) => effect?.getTiming().iterations === Infinity);
  return new Set(endless.map((effect) => (effect instanceof KeyframeEffect ? effect.target : null)));
}

/** Only watch.js sees the page's timers. It runs in another world, so it is asked, and answers, by events. */
function countingElements() {
  /** @type {Set<EventTarget | null>} */
  const found = new Set();
  const hear = (/** @type {Event} */ event) => found.add(event.target);
  addEventListener("rote-counting", hear, true);
  dispatchEvent(new Event("rote-find-counting"));
  removeEventListener("rote-counting", hear, true);
  return found;
}

/**
 * Reports whether an element with no content still shows a box, as a placeholder does.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isPaintedBlank(element, style) {
  if (element.firstElementChild || !(element instanceof HTMLElement) || element.matches("td, th, input, img, br")) return false;
  if (element.shadowRoot || element.textContent?.trim() || style.visibility !== "visible") return false;
  const hasPaint = style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backgroundImage !== "none" || style.borderLeftStyle !== "none" && style.borderLeftWidth !== "0px";
  return hasPaint && Math.min(element.offsetWidth, element.offsetHeight) >= MIN_PAINTED;
}

/**
 * Copies what a canvas offers in place of its drawing. The browser does not lay that out.
 * @param {Element} element
 * @returns {Copy[]}
 */
function copyFallback(element) {
  return [...element.childNodes].flatMap((kid) => {
    if (kid instanceof Text) return [/** @type {Copy} */ ({ x: kid.data.replace(/\s+/g, " ") })];
    if (!(kid instanceof Element) || kid.matches("script, style, template, [hidden]")) return [];
    copied.push(kid);
    return [{ t: kid.localName, a: attributesOf(kid), b: !/^(inline|contents)/.test(getComputedStyle(kid).display), k: copyFallback(kid) }];
  });
}

/**
 * @param {Element} element
 * @param {boolean} named
 * @param {string} [outerCursor] that of its parent
 * @returns {Copy | null}
 */
function copy(element, named, outerCursor) {
  const rendered = isRendered(element);
  const c = rendered || element instanceof HTMLInputElement ? controlOf(element, named) : undefined;
  if (!rendered && !c) return null;
  const style = getComputedStyle(element);
  /** @type {Copy} */
  const node = { t: element.localName, c };
  copied.push(element);
  node.r = named || element.matches("iframe, frame") ? refOf(element) : knownRef(element);
  if (element.hasAttributes()) node.a = attributesOf(element);
  if (!/^(inline|contents)/.test(style.display) || element.matches("br, button")) node.b = true;
  if (style.textDecorationLine.includes("line-through")) node.s = true;
  if (node.b && style.position === "fixed") node.z = true;
  const cursor = style.cursor;
  if ((cursor === "pointer" && outerCursor !== cursor) || element.hasAttribute("onclick")) node.p = true;
  if (cursor === "not-allowed" || style.pointerEvents === "none") node.i = true;
  if (Number(style.opacity) <= MAX_FAINT) node.d = true;
  if (isPaintedBlank(element, style)) node.e = true;
  if (animated.has(element)) node.m = true;
  if (counting.has(element)) node.n = true;
  if (element instanceof SVGGeometryElement) addOutline(element, node);
  if (named && !c) node.f = featureOf(element, style);
  if (named && style.display.endsWith("grid")) node.g = style.gridTemplateColumns.match(/[\d.]+px/g)?.length;
  if (element.matches("select, textarea, iframe")) return node;
  if (named && /auto|scroll/.test(style.overflow)) node.o = overflowOf(element);
  if (element.localName === "canvas") return { ...node, k: copyFallback(element) };
  node.k = [];
  for (const kid of kidsOf(element)) {
    if (kid instanceof Element) {
      const inner = copy(kid, named, cursor);
      if (inner) node.k.push(inner);
    } else if (kid instanceof Text && style.visibility === "visible") {
      node.k.push({ x: kid.data.replace(/\s+/g, " ") });
    }
  }
  addDrawnSigns(element, node);
  return node;
}

const FIGURE = /^\s*\p{Sc}?\s*\d.{0,20}$/u;
const DRAWN_SIGN = /^"\s*([-−–+()])\s*"$/;
const DRAWN_SYMBOL = /^"\s*([\p{So}\p{Co}←-⇿])\s*"/u;

/**
 * Adds the sign or the brackets that a style sheet draws around a figure. A symbol, such as an arrow, becomes an attribute.
 * @param {Element} element
 * @param {Copy} node
 */
function addDrawnSigns(element, node) {
  const only = node.k?.length === 1 ? node.k[0] : undefined;
  if (!only?.x || !element.hasAttribute("class") || element.matches("li") || !FIGURE.test(only.x)) return;
  const contents = ["::before", "::after"].map((part) => getComputedStyle(element, part).content);
  const [before, after] = contents.map((content) => DRAWN_SIGN.exec(content)?.[1] ?? "");
  only.x = before + only.x + after;
  const drawn = contents.map((content) => DRAWN_SYMBOL.exec(content)?.[1] ?? "").join("");
  if (drawn) node.a = { ...node.a, drawn };
}

/**
 * Adds the outline of an icon beside a figure, which may be all that tells an arrow up from an arrow down.
 * @param {SVGGeometryElement} shape
 * @param {Copy} node
 */
function addOutline(shape, node) {
  const icon = shape.ownerSVGElement;
  if (!icon || icon.clientWidth > MAX_ICON) return;
  let holder = icon.parentElement;
  while (holder && holder.textContent?.trim() === icon.textContent?.trim()) holder = holder.parentElement;
  const text = holder?.textContent?.trim() ?? "";
  if (text.length > MAX_ATTRIBUTE || !/\d/.test(text)) return;
  for (const name of ["d", "points"]) {
    const outline = shape.getAttribute(name);
    if (outline) node.a = { ...node.a, [name]: outline.slice(0, MAX_ATTRIBUTE) };
  }
}

/** Returns the addresses of the links that are hidden, apart from those in the main content or in a dialog. */
function hiddenLinks() {
  const links = [...document.querySelectorAll("a")].filter((link) => link instanceof HTMLAnchorElement && link.href && link.protocol !== "data:");
  const around = links.filter((link) => !link.closest("main, article, dialog, [role=main], [role$=dialog]"));
  return around.filter((link) => !link.checkVisibility()).map((link) => link.href);
}

/** @param {boolean} named whether to describe the controls and give references, which only a model needs */
function snapshot(named) {
  copied = [];
  animated = endlesslyAnimated();
  counting = countingElements();
  /** @type {Record<string, string>} */
  const meta = {};
  for (const tag of document.querySelectorAll("meta[content]")) {
    const name = tag.getAttribute("name") ?? tag.getAttribute("property") ?? tag.getAttribute("itemprop");
    if (name) meta[name] = clean(tag.getAttribute("content"));
  }
  const isJSON = /[/+]json$/.test(document.contentType);
  const data = [...document.querySelectorAll(isJSON ? "body > pre" : 'script[type="application/ld+json"]')];
  return {
    url: location.href,
    title: document.title,
    lang: document.documentElement?.getAttribute("lang") ?? "",
    meta,
    data: data.map((block) => block.textContent),
    hiddenLinks: hiddenLinks(),
    overflow: named && document.scrollingElement ? overflowOf(document.scrollingElement) : undefined,
    root: (document.body && copy(document.body, named)) ?? { t: "body" },
  };
}
