// Says what an element is and what it is called, much as a screen reader would.
/* global CUES, remembered, kidsOf, parentOf, isRendered, isVisible, textsIn, clean, selectBehind */
/* exported CONTROLS, FIELDS, roleOf, nameOf, piecesOf, runOf, hasBorrowedName, faceOf, isDisabled, isChecked, stableClasses */

const CONTROLS = "a, button, input, select, textarea, summary, [role], [contenteditable], [onclick]";

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", checkbox: "checkbox", radio: "radio",
  file: "file", range: "slider", number: "spinbutton", search: "searchbox", hidden: "",
};
/** @type {Record<string, string>} */
const ARIA_ROLES = {
  button: "button", link: "link", checkbox: "checkbox", radio: "radio", switch: "switch", tab: "tab",
  menuitem: "menuitem", menuitemcheckbox: "menuitem", menuitemradio: "menuitem", option: "option",
  treeitem: "option", combobox: "combobox", textbox: "textbox", searchbox: "searchbox", slider: "slider",
  spinbutton: "spinbutton",
};
const FIELDS = "input, select, textarea, [contenteditable], [role=textbox], [role=combobox], [role=searchbox]";
const LISTINGS = "table, ul, ol, dl";
const MAX_NAME = 300;
const MAX_PIECES = 8;
const EMPHASIS = "b, i, em, strong, mark, u";

/**
 * The element's role, or "" if a person cannot operate it.
 * @type {(element: Element) => string}
 */
const roleOf = remembered((element) => {
  // A document builds each class of element when it is first named, so the tag is asked first.
  const tag = element.localName;
  if (tag === "select" && element instanceof HTMLSelectElement) return "select";
  const stated = ARIA_ROLES[element.getAttribute("role") ?? ""];
  if (stated) return stated;
  if (tag === "input" && element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  if (tag === "textarea" && element instanceof HTMLTextAreaElement) return "textbox";
  if (tag === "button" || tag === "summary") return "button";
  if (tag === "a" && element.hasAttribute("href")) return "link";
  if (element.matches("[contenteditable]:not([contenteditable=false])")) return "textbox";
  return looksClickable(element) ? "clickable" : "";
});

/** @param {Element} element */
function looksClickable(element) {
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (element.matches("html, body")) return false;
  if (element.hasAttribute("onclick")) return true;
  // What only wraps a button or a link is that control, and no second one.
  const inner = element.childNodes.length === 1 ? element.firstElementChild : null;
  if (inner?.matches("button, a[href]")) return false;
  const parent = parentOf(element);
  return getComputedStyle(element).cursor === "pointer" && !!parent && getComputedStyle(parent).cursor !== "pointer";
}

/**
 * The text that an element shows, with the descriptions of its pictures.
 * @param {Element} root
 * @param {Element} [without]
 * @returns {string}
 */
function contentOf(root, without) {
  let text = "";
  for (const kid of kidsOf(root)) {
    if (text.length > 4 * MAX_NAME) break;
    if (kid instanceof Text) text += kid.data.replace(/\s+/g, " ");
    if (!(kid instanceof Element) || kid === without || kid.matches("select, textarea") || !isRendered(kid)) continue;
    const described = kid.getAttribute("aria-label") ?? kid.getAttribute("alt")
      ?? (kid.localName === "svg" ? kid.querySelector("title")?.textContent : null);
    const inner = described ?? contentOf(kid, without);
    if (/^\d+\+?$/.test(clean(inner)) && CUES.badge.test(kid.getAttribute("class") ?? "")) text += ` (${clean(inner)})`;
    else text += !described && kid.tagName !== "BR" && getComputedStyle(kid).display === "inline" ? inner : ` ${inner} `;
  }
  return text;
}

/**
 * The text beside a field that has no label of its own.
 * @param {Element} field
 * @param {string} kind a selector for the neighbours that count; "*" admits bare text too
 */
function neighbourOf(field, kind) {
  const follows = field.matches("[type=checkbox], [type=radio]");
  /** @type {Element | null} */
  let at = field;
  for (let level = 0; at && level < 2 && !at.matches("td, th, li, form, body"); level++, at = at.parentElement) {
    let node = follows ? at.nextSibling : at.previousSibling;
    while (node && !clean(node.textContent) && !(node instanceof Element && node.matches(FIELDS))) {
      node = follows ? node.nextSibling : node.previousSibling;
    }
    if (!node) continue;
    if (node instanceof Text) return kind === "*" ? node.data : "";
    if (!(node instanceof Element) || !node.matches(kind) || !isRendered(node)) return "";
    const taken = node.matches(`${CONTROLS}, h1, h2, legend`) || node.querySelector(CONTROLS)
      || (node instanceof HTMLLabelElement && node.control);
    const isContent = node.matches(LISTINGS) || node.querySelector(LISTINGS);
    return taken || isContent && textsIn(node, 3).length > 2 ? "" : contentOf(node);
  }
  return "";
}

/**
 * A link's name without a closing remark that only screen readers get, such as that it opens a new tab.
 * @param {Element} element
 * @param {string} name
 */
function withoutRemark(element, name) {
  const remark = element.matches("a[target]") && /^(.+?)\s*(\(\D+\)|\[\D+\]|(,| -) \D+)\.?$/.exec(name);
  if (!remark) return name;
  const shown = textsIn(element, MAX_PIECES, (part) => part.getBoundingClientRect().width <= 1 || !isVisible(part));
  return clean(shown.map((text) => text.data).join("")) === remark[1] ? remark[1] : name;
}

/** @type {(element: Element) => string} */
const nameOf = remembered((element) => {
  const select = selectBehind(element);
  if (select) return nameOf(select);
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const isField = element.matches(FIELDS) && roleOf(element) !== "button";
  const labels = element instanceof HTMLButtonElement ? [] : /** @type {HTMLInputElement} */ (element).labels ?? [];
  const sources = [
    () => element.getAttribute("aria-labelledby")?.split(/\s+/).map((id) => root.getElementById?.(id)?.textContent).join(" "),
    () => element.getAttribute("aria-label"),
    () => [...labels].map((label) => contentOf(label, element)).join(" "),
    () => element instanceof HTMLInputElement && !isField
      ? element.value || element.alt || (element.type === "submit" ? "Submit" : "") : "",
    () => isField ? neighbourOf(element, "label") : contentOf(element),
    () => element.getAttribute("placeholder"),
    () => element.getAttribute("title") ?? element.getAttribute("alt"),
    // A tooltip's script moves the title away, so that the browser does not show it too.
    () => element.getAttribute("data-original-title") ?? element.getAttribute("data-bs-original-title"),
    () => isField ? neighbourOf(element, "*") : "",
    () => element.matches("[role=combobox]:not(input)") ? contentOf(element) : "",
  ];
  for (const source of sources) {
    const name = withoutRemark(element, clean(source()));
    if (name && !/^\(\d+\+?\)$/.test(name)) return name.slice(0, MAX_NAME);
  }
  return "";
});

/**
 * Whether a field has its name only from the text that happens to stand beside it, or from the value that it shows.
 * @param {Element} element
 * @returns {boolean}
 */
function hasBorrowedName(element) {
  const select = selectBehind(element);
  if (select) return hasBorrowedName(select);
  return element.matches(FIELDS) && roleOf(element) !== "button" && !!nameOf(element)
    && !element.matches("[aria-label], [aria-labelledby], [placeholder], [title]")
    && !(/** @type {HTMLInputElement} */ (element).labels?.length) && !neighbourOf(element, "label");
}

/**
 * The element whose run of text a text node is a part of. Emphasis does not split a run, nor does the highlight that a
 * search has put on the beginning of a title.
 * @param {Text} text
 * @param {Element} outer the run does not reach beyond it
 */
function runOf(text, outer) {
  const hasWords = (/** @type {Node | null} */ node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data);
  let run = parentOf(text) ?? outer;
  while (run !== outer && run.parentElement) {
    const stressed = run.matches(EMPHASIS) && [...run.parentElement.childNodes].some(hasWords);
    const highlighted = run.matches(":is(a, button, summary, span, td, h1, h2, h3, h4, h5, h6, [role=option]) > span") && /\p{L}/u.test(text.data)
      && run.nextSibling instanceof Text && /^\s*[\p{L}\p{N}]/u.test(run.nextSibling.data) && getComputedStyle(run).display === "inline";
    if (!stressed && !highlighted) break;
    run = run.parentElement;
  }
  return run;
}

/**
 * The runs of text in an element, such as a title and its number.
 * @param {Element} element
 */
function piecesOf(element) {
  /** @type {{run: Element, text: string}[]} */
  const pieces = [];
  for (const text of textsIn(element, 2 * MAX_PIECES)) {
    const [run, last] = [runOf(text, element), pieces.at(-1)];
    if (last?.run === run) last.text += text.data;
    else pieces.push({ run, text: text.data });
  }
  return pieces.slice(0, MAX_PIECES).map((piece) => clean(piece.text));
}

/** @type {(element: Element) => string[]} */
const stableClasses = remembered((element) => element.hasAttribute("class") ? [...element.classList].filter((name) => !CUES.state.test(name)).sort() : []);

/**
 * What a person sees and clicks for the element: itself, or the label that is drawn in its place. Null if nothing.
 * @param {Element} element
 * @returns {Element | null}
 */
function faceOf(element) {
  if (element.matches("html, body")) return element;
  if (!(element instanceof HTMLInputElement) || !["checkbox", "radio", "file"].includes(element.type)) {
    return isVisible(element) ? element : null;
  }
  const box = element.getBoundingClientRect();
  if (isVisible(element) && box.width > 2 && box.height > 2 && getComputedStyle(element).opacity !== "0") return element;
  const label = [...element.labels ?? []].find((each) => isVisible(each) || (isRendered(each) && !textsIn(each, 1).length));
  if (label) return label;
  if (isVisible(element)) return element;
  // A file input is often hidden behind a button of the page's own, and takes its files without a click.
  const parent = parentOf(element);
  return element.type === "file" && parent && isVisible(parent) ? parent : null;
}

/** @param {Element} element */
function isDisabled(element) {
  if (element.matches(":disabled") || element.closest("[aria-disabled=true], [inert]")) return true;
  return element.localName === "a" && [...element.classList, ...element.parentElement?.classList ?? []].some((name) => CUES.disabled.test(name));
}

/** @param {Element} element */
function isChecked(element) {
  return element instanceof HTMLInputElement ? element.checked : element.getAttribute("aria-checked") === "true";
}
