// Says what an element is and what it is called, much as a screen reader would.
/* global remembered, kidsOf, parentOf, isRendered, isVisible, textsIn, clean, hash */
/* exported CONTROLS, roleOf, nameOf, hintOf, iconOf, faceOf, isDisabled, isChecked, stableClasses */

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
const BADGES = "[class*=badge], [class*=count], .label[class*=label-], .label[class*=bg-]";
const MAX_NAME = 300;
// What a link tells screen readers of how it opens is no part of what it is.
const NEW_WINDOW = /(?<=\S)[\s,([-]+(link )?opens? (in )?(a )?new (tab|window)[)\].]*$/i;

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
    if (kid.matches(BADGES) && /^\d+\+?$/.test(clean(inner))) text += ` (${clean(inner)})`;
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
    return taken ? "" : contentOf(node);
  }
  return "";
}

/** @type {(element: Element) => string} */
const nameOf = remembered((element) => {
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
    const name = clean(source()).replace(NEW_WINDOW, "");
    if (name && !/^\(\d+\+?\)$/.test(name)) return name.slice(0, MAX_NAME);
  }
  return "";
});

const STATE_CLASS = /(^|[-_])(active|selected|current|focus(ed)?|hover(ed)?|open(ed)?|show|disabled|checked|odd|even|(in)?valid|dirty|pristine|(un)?touched)$/i;

/** @type {(element: Element) => string[]} */
const stableClasses = remembered((element) => element.hasAttribute("class") ? [...element.classList].filter((name) => !STATE_CLASS.test(name)).sort() : []);

/**
 * Names the picture that a style paints, with its place in a sheet of several.
 * @param {CSSStyleDeclaration} style
 */
function backgroundOf(style) {
  const address = /url\("(.*)"\)/.exec(style.maskImage + style.backgroundImage)?.[1] ?? "";
  const file = address.startsWith("data:") ? address : address.split("?")[0].split("/").pop();
  return file ? file + style.backgroundPosition + style.maskPosition : "";
}

/**
 * Names the picture that an element shows: its drawing, its image, its background or its glyph.
 * @param {Element} element
 */
function iconOf(element) {
  const parts = [element, ...element.querySelectorAll("*")].slice(0, 30).map((part) => {
    if (part instanceof HTMLImageElement) return part.getAttribute("src")?.split("?")[0].split("/").pop();
    if (part instanceof SVGElement) return ["d", "points", "href", "xlink:href"].map((key) => part.getAttribute(key)).join("");
    if (part.matches("input")) return "";
    const glyphs = ["::before", "::after"].map((side) => getComputedStyle(part, side)).filter((style) => style.content.startsWith('"'));
    const drawn = glyphs.map((style) => style.content).filter((content) => /^"[^"]*\S[^"]*"$/.test(content));
    return [...drawn, ...[getComputedStyle(part), ...glyphs].map(backgroundOf)].join("");
  }).join("");
  return parts && hash(parts);
}

/**
 * Guesses from its attributes what an element with no name is for. The guess is shown to a model, never matched.
 * @param {Element} element
 */
function hintOf(element) {
  const icon = element.querySelector("i[class], svg[class], span[class*=icon]");
  const classes = stableClasses(icon ?? element).filter((name) => !/^(fa[srlb]?|fa-(fw|lg|sm|\dx)|nav-icon|btn.*|icon|ion|form-control.*)$/.test(name));
  const hint = element.getAttribute("name") || (icon ? "" : element.id) || classes[0] || element.id || "";
  return clean(hint.replace(/^(fa|ion|bi|icon|glyphicon)-/, "").replace(/[-_[\]]+/g, " ")).slice(0, 30);
}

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
  return element.matches(":disabled, a.disabled, .disabled > a") || !!element.closest("[aria-disabled=true], [inert]");
}

/** @param {Element} element */
function isChecked(element) {
  return element instanceof HTMLInputElement ? element.checked : element.getAttribute("aria-checked") === "true";
}
