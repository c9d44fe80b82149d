// Finds the panel, the tab and the opener that an element belongs to.
/* global CUES, MAX_TABS, selectedIn, piecesOf, remembered, parentOf, isRendered, isVisible, elementsIn, textsIn, contains, clean, roleOf, nameOf, stableClasses, DIALOGS, FIELDS, neighboursOf, areRelated, regionOf */
/* exported MENUS, holdersOf, isOfAnotherHolder, titleTextsOf, allHolders, isFloating */

/**
 * A control, or a header, that stands for a part of the page. One that is not sure only looks like it, or has opened a
 * dialog, which says itself what it is about.
 * @typedef {{kind: "panel" | "tab" | "opener", element: Element, sure: boolean}} Holder
 */

const MENUS = "[role=menu], [role=listbox], [popover]";
const POPUPS = `${MENUS}, dialog, [role=dialog], [role=alertdialog], [aria-modal=true]` + (CUES.popup.source.match(/\w{2,}/g) ?? []).map((word) => `, [class*=${word} i]`).join("");
const TOGGLERS = "[aria-expanded], [role=tab], [data-toggle], [data-bs-toggle]";
const MAX_HEADER_TEXTS = 6;

/** The last thing that was pressed, and the popups that were open before. */
let press = { element: /** @type {Element | null} */ (null), open: /** @type {Element[]} */ ([]) };
/** @type {WeakMap<Element, Element>} What opened the popups that have been pressed in since. */
let openers = new WeakMap();

/** @param {Event} event */
function notePress(event) {
  const element = event.composedPath()[0];
  if (!event.isTrusted || !(element instanceof Element) || event instanceof KeyboardEvent && !["Enter", " "].includes(event.key)) return;
  const open = [...document.querySelectorAll(POPUPS)].filter((popup) => popup.checkVisibility({ visibilityProperty: true }));
  for (const popup of open) if (press.element && !press.open.includes(popup)) openers.set(popup, press.element);
  // One menu may serve every row, so after a press outside it no one knows whose it is.
  if (!open.some((popup) => openers.has(popup) && contains(popup, element))) openers = new WeakMap();
  press = { element, open };
}

for (const type of ["pointerdown", "keydown"]) addEventListener(type, notePress, { capture: true });

/**
 * Whether the element is in a dialog, or in a box that lies over the page.
 * @type {(element: Element) => boolean}
 */
const isFloating = remembered((element) => {
  if (element.matches("html, body")) return false;
  const parent = parentOf(element);
  return element.matches(DIALOGS) || !["static", "relative"].includes(getComputedStyle(element).position) || !!parent && isFloating(parent);
});

/**
 * The control whose press brought up a popup.
 * @param {Element} popup
 */
function pressedFor(popup) {
  const pressed = press.open.includes(popup) ? openers.get(popup) : press.element;
  if (!pressed?.isConnected || popup.getRootNode() !== document || contains(popup, pressed)) return null;
  if (!popup.matches(`${MENUS}, ${DIALOGS}`) && !["absolute", "fixed"].includes(getComputedStyle(popup).position)) return null;
  for (let at = /** @type {Element | null} */ (pressed); at; at = parentOf(at)) if (roleOf(at)) return at;
  return pressed;
}

/**
 * The controls that show and hide parts of a document, by those parts' ids.
 * @type {(root: Document | ShadowRoot) => Map<string, Element[]>}
 */
const togglersIn = remembered((root) => {
  const byID = new Map();
  for (const toggler of root.querySelectorAll(TOGGLERS)) {
    const named = ["aria-controls", "aria-owns"].flatMap((key) => toggler.getAttribute(key)?.split(/\s+/) ?? []);
    const linked = ["href", "data-target", "data-bs-target"].map((key) => /^#(.+)/.exec(toggler.getAttribute(key) ?? "")?.[1]);
    for (const id of new Set([...named, ...linked])) if (id) byID.set(id, [...byID.get(id) ?? [], toggler]);
  }
  return byID;
});

/**
 * The control that the markup names as a part's own.
 * @param {Element} part
 */
function togglerOf(part) {
  const root = /** @type {Document | ShadowRoot} */ (part.getRootNode());
  const label = root.getElementById(part.getAttribute("aria-labelledby") ?? "");
  const named = [...part.id && togglersIn(root).get(part.id) || [], ...label?.matches(TOGGLERS) ? [label] : []];
  const outside = [...new Set(named)].filter((toggler) => !contains(part, toggler) && !contains(toggler, part) && isVisible(toggler));
  const open = outside.filter((toggler) => toggler.matches("[aria-expanded=true], [aria-selected=true]"));
  const found = open.length ? open : outside;
  return found.length === 1 ? found[0] : null;
}

/**
 * The first child of a box that says anything.
 * @param {Element} box
 */
function headOf(box) {
  for (let kid = box.firstElementChild; kid; kid = kid.nextElementSibling) if (isRendered(kid) && textsIn(kid, 1).length) return kid;
  return null;
}

/**
 * The control that makes up most of a header.
 * @param {Element} head
 */
function barOf(head) {
  if (textsIn(head, MAX_HEADER_TEXTS + 1).length > MAX_HEADER_TEXTS || head.querySelector(FIELDS)) return null;
  const opens = (/** @type {Element} */ part) => ["button", "clickable", "tab"].includes(roleOf(part)) || part.matches("a[href^='#']");
  const most = clean(head.textContent).length / 2;
  return [head, ...head.querySelectorAll("*")].slice(0, 12).find((part) => clean(part.textContent).length > most && opens(part)) ?? null;
}

/**
 * The header of the panel whose body a part is.
 * @param {Element} part
 * @returns {Holder | null}
 */
function headerOver(part) {
  const box = part.parentElement;
  const head = box && !box.matches("body, main, form, tr, td") ? headOf(box) : null;
  if (!box || !head || head === part || !(head.compareDocumentPosition(part) & Node.DOCUMENT_POSITION_FOLLOWING)) return null;
  if (head.matches("summary")) return { kind: "panel", element: head, sure: true };
  if (part.tagName === head.tagName && stableClasses(part).join() === stableClasses(head).join() && barOf(part)) return null; // a bar of buttons
  const bar = barOf(head);
  if (!bar) return null;
  if (bar.matches("[aria-haspopup]:not([aria-haspopup=false]), [data-toggle=dropdown], [data-bs-toggle=dropdown]")) {
    return bar.matches("[aria-expanded=true]") && liesOver(part) ? { kind: "opener", element: bar, sure: true } : null;
  }
  if (bar.matches("[aria-expanded=false]") || roleOf(part) && roleOf(part) !== "clickable") return null;
  const wrapper = box.parentElement?.childElementCount === 1 ? box.parentElement : null;
  const others = [...neighboursOf(box, true), ...(wrapper ? neighboursOf(wrapper, false) : []).flatMap((each) => each.firstElementChild ?? [])];
  const hasTwin = others.some((other) => {
    const theirs = areRelated(box, other) && headOf(other);
    return theirs && areRelated(head, theirs) && barOf(theirs) && clean(theirs.textContent) !== clean(head.textContent);
  });
  return { kind: "panel", element: bar, sure: hasTwin || bar.matches("[aria-expanded=true]") };
}

/** @param {Element} part */
function liesOver(part) {
  return part.matches(MENUS) || ["absolute", "fixed"].includes(getComputedStyle(part).position);
}

/**
 * What stands for this very part of the page, if anything does.
 * @param {Element} part
 * @returns {Holder | null}
 */
function holderOf(part) {
  const toggler = togglerOf(part);
  if (toggler) {
    const isTab = toggler.matches("[role=tab], [data-toggle=tab], [data-toggle=pill], [data-bs-toggle=tab]");
    return { kind: isTab ? "tab" : part.matches(`${MENUS}, ${DIALOGS}`) || liesOver(part) ? "opener" : "panel", element: toggler, sure: true };
  }
  const pressed = press.element && part.matches(POPUPS) && pressedFor(part);
  if (pressed) return { kind: "opener", element: pressed, sure: !part.matches(DIALOGS) };
  if (part.matches(DIALOGS)) return null;
  const before = part.previousElementSibling;
  // A side bar says so of itself, and is no header of the content beside it.
  if (before?.matches("[aria-expanded=true]:not(nav, aside, [role=navigation])") && !liesOver(part)) return { kind: "panel", element: before, sure: true };
  // The panes of the other tabs may stand between the strip and this one.
  let strip = before;
  for (let left = MAX_TABS; strip && left > 0 && !isRendered(strip); left--) strip = strip.previousElementSibling;
  const tab = strip && !part.matches("li, tr, td, main") && !regionOf(part) && selectedIn(strip);
  return tab ? { kind: "tab", element: tab, sure: tab.matches("[role=tab]") } : headerOver(part);
}

/**
 * The holders of the parts around an element, the nearest first. What is around a dialog is not what the dialog is about.
 * @type {(element: Element) => Holder[]}
 */
const holdersOf = remembered((element) => {
  if (element.matches("html, body")) return [];
  const parent = element.matches(DIALOGS) ? null : parentOf(element);
  const outer = parent ? holdersOf(parent) : [];
  const own = holderOf(element);
  return own ? [own, ...outer.filter((other) => other.element !== own.element)] : outer;
});

/**
 * Whether a part of the page is another tab beside the element's, or another panel beside its own.
 * @param {Element} part
 * @param {Element} element
 */
function isOfAnotherHolder(part, element) {
  return holdersOf(element).some(({ kind, element: holder, sure }) => {
    if (kind === "opener" || !part.parentElement?.contains(holder) || part.contains(holder) || contains(part, element)) return false;
    const own = [...part.parentElement.children].find((sibling) => sibling.contains(holder));
    if (own?.tagName !== part.tagName || own.matches("td, th")) return false;
    return kind === "tab" ? clean(own.textContent) === clean(holder.textContent) : sure && contains(own, element) && areRelated(own, part);
  });
}

/**
 * The texts by which a holder is known. A figure in an element of its own after them is a count.
 * @param {Element} holder
 */
function titleTextsOf(holder) {
  const texts = holder.matches(FIELDS) ? [] : piecesOf(holder);
  if (texts.length > 1 && /^\(?\d+\+?\)?$/.test(texts[texts.length - 1])) texts.pop();
  return texts.length ? texts : [nameOf(holder)].filter(Boolean);
}

/**
 * The elements of the page that can be holders, whether or not their parts are shown.
 * @type {(root: Document) => Element[]}
 */
const allHolders = remembered((root) => elementsIn(root, `${TOGGLERS}, [aria-haspopup], button, summary, [role=button], a, [onclick]`)
  .filter((element) => isRendered(element) && !element.closest(MENUS)));
