// Copies the rendered page into the tree of package dom.
/* global kidsOf, isRendered, clean, refOf, knownRef, roleOf, nameOf, hintOf, faceOf, isDisabled, isChecked */
/* exported snapshot */

/**
 * @typedef {object} Copy
 * @property {string} [t] tag
 * @property {string} [x] text
 * @property {number} [r] reference
 * @property {boolean} [b] block
 * @property {boolean} [s] struck out
 * @property {Record<string, string>} [a] attributes
 * @property {object} [c] control
 * @property {Copy[]} [k] children
 */

const KEPT = /^(id|class|role|name|type|alt|title|itemprop|datetime|content|colspan|disabled|rel|aria-(label|selected|current|checked|pressed|expanded|busy|invalid|live)|data-[\w-]+)$/;
const MAX_ATTRIBUTE = 500;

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

/** @param {Element} element */
function fieldValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => clean(option.label)).join(", ");
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (!(element instanceof HTMLInputElement)) return element.matches("[contenteditable]") ? clean(element.textContent) : "";
  if (element.type === "password") return element.value && "••••";
  if (element.type === "file") return [...element.files ?? []].map((file) => file.name).join(", ");
  return ["checkbox", "radio", "submit", "button", "reset", "image"].includes(element.type) ? "" : element.value;
}

/**
 * @param {Element} element
 * @param {boolean} named whether to describe all controls, or only read the fields' values
 */
function controlOf(element, named) {
  if (!named && !element.matches("input, select, textarea")) return undefined;
  const role = roleOf(element);
  if (!role || !faceOf(element)) return undefined;
  const name = nameOf(element);
  return {
    role,
    name,
    hint: name ? "" : hintOf(element),
    value: fieldValue(element),
    options: element instanceof HTMLSelectElement ? [...element.options].map((option) => clean(option.label)) : undefined,
    checked: isChecked(element),
    disabled: isDisabled(element),
    problem: element.matches(":user-invalid") ? /** @type {HTMLInputElement} */ (element).validationMessage : undefined,
  };
}

/**
 * @param {Element} element
 * @param {boolean} named
 * @returns {Copy | null}
 */
function copy(element, named) {
  const rendered = isRendered(element);
  const c = rendered || element instanceof HTMLInputElement ? controlOf(element, named) : undefined;
  if (!rendered && !c) return null;
  const style = getComputedStyle(element);
  /** @type {Copy} */
  const node = { t: element.localName, c };
  node.r = named || element.matches("iframe, frame") ? refOf(element) : knownRef(element);
  if (element.hasAttributes()) node.a = attributesOf(element);
  if (!/^(inline|contents)/.test(style.display) || element.matches("br, button")) node.b = true;
  if (style.textDecorationLine.includes("line-through")) node.s = true;
  if (element.matches("select, textarea, iframe")) return node;
  node.k = [];
  for (const kid of kidsOf(element)) {
    if (kid instanceof Element) {
      const inner = copy(kid, named);
      if (inner) node.k.push(inner);
    } else if (kid instanceof Text && style.visibility === "visible") {
      node.k.push({ x: kid.data.replace(/\s+/g, " ") });
    }
  }
  return node;
}

/** @param {boolean} named whether to describe the controls and give references, which only a model needs */
function snapshot(named) {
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
    meta,
    data: data.map((block) => block.textContent),
    root: (document.body && copy(document.body, named)) ?? { t: "body" },
  };
}
