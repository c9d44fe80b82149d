// Reads the texts of an element's row. What near.js leaves out must stay out of reach of these.
/* global parentOf, isRendered, textsIn, contains, clean, CONTROLS, HEADINGS, nameOf, runOf, wraps, isNestedIn, isOfAnotherHolder */
/* global cellsAcross, sharedPartsOf, columnKeyOf */
/* exported MAX_ROW_TEXTS, saysMore, cellsOf, besideOf, isControl, headerOf, columnOf */

const MAX_ROW_TEXTS = 40;

/**
 * Whether the item has text that could say which item it is: not the element's own, and not that of a button.
 * @param {Element} item
 * @param {Element} element
 */
function saysMore(item, element) {
  if (item.matches("tr, [role=row]")) return true;
  const skip = (/** @type {Element} */ part) => part === element || part.matches("button, [role=button], ul, ol");
  const name = nameOf(element);
  return textsIn(item, 3, skip).some((text) => clean(text.data) !== name);
}

/**
 * The texts of a row, each with the key of its column.
 * @param {Element} row
 * @param {Element} element
 * @returns {Fact[]}
 */
function cellsOf(row, element) {
  /** @type {Map<Element, string[]>} */
  const owners = new Map();
  const isForeign = (/** @type {Element} */ part) => (isNestedIn(part, row) || part.matches("thead")) && !contains(part, element)
    || isOfAnotherHolder(part, element);
  for (const whole of [row, ...sharedPartsOf(row)]) {
    for (const text of textsIn(whole, MAX_ROW_TEXTS, (part) => part === element || part.matches("button, [role=button]") || isForeign(part))) {
      const owner = runOf(text, whole);
      owners.set(owner, [...owners.get(owner) ?? [], text.data]);
    }
  }
  /** @type {Record<string, number>} */
  const seen = {};
  const name = nameOf(element);
  const rivals = [...owners].filter(([, texts]) => clean(texts.join(" ")) !== name).map(([owner]) => owner);
  const facts = [...owners].map(([owner, texts]) => {
    const column = columnKeyOf(owner, row);
    const place = column || owner.localName.replace(/^h\d$/, "heading");
    seen[place] = (seen[place] ?? 0) + 1;
    const own = !!column || !rivals.some((other) => standsCloser(other, owner, element));
    const key = seen[place] > 1 ? `${place} ${seen[place]}` : place;
    const led = followsWords(owner);
    return { kind: "row", key, text: texts.join(" "), own, link: !!owner.closest("a"), led };
  });
  return facts.filter((fact) => clean(fact.text) !== name);
}

/**
 * Whether words lead up to an element in its line, as in "Replaces <span>A-7</span>".
 * @param {Element} part
 */
function followsWords(part) {
  return part.previousSibling instanceof Text && /\p{L}/u.test(part.previousSibling.data) && getComputedStyle(part).display.startsWith("inline");
}

/**
 * Whether one text stands to the element as another would if that were the element's own: it has the same tag, and is
 * in a smaller part of the page around the element, or is the later heading above it.
 * @param {Element} one
 * @param {Element} other
 * @param {Element} element
 */
function standsCloser(one, other, element) {
  if (one === other || one.tagName !== other.tagName) return false;
  const precedes = (/** @type {Element} */ a, /** @type {Element} */ b) => a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
  for (let at = parentOf(element); at; at = parentOf(at)) {
    const [hasOne, hasOther] = [contains(at, one), contains(at, other)];
    if (hasOne !== hasOther) return hasOne;
    if (hasOne) break;
  }
  return one.matches(HEADINGS) && !!precedes(one, element) && !!(precedes(other, one) || precedes(element, other));
}

/**
 * In a page with no rows, the text just before the element stands for one. Where its namesakes and texts come by turns and
 * a namesake begins, it is the text just after it.
 * @param {Element} element
 * @returns {Fact[]}
 */
function besideOf(element) {
  const siblings = element.parentElement?.children ?? [];
  const isNamesake = (/** @type {Element} */ other) => other.tagName === element.tagName && nameOf(other) === nameOf(element) && isRendered(other);
  const first = Array.prototype.find.call(siblings, isNamesake);
  const opening = first && !textBeside(first, "previousSibling") && textBeside(first, "nextSibling");
  const last = opening && Array.prototype.findLast.call(siblings, isNamesake);
  const closing = last && last !== first && textBeside(last, "nextSibling");
  const follows = closing && closing.tag === opening.tag;
  const beside = textBeside(element, follows ? "nextSibling" : "previousSibling", follows ? isNamesake : undefined);
  return beside ? [{ kind: "row", key: follows ? "after" : "before", text: beside.text }] : [];
}

/**
 * The nearest text on one side of an element, within its line.
 * @param {Element} element
 * @param {"previousSibling" | "nextSibling"} side
 * @param {(sibling: Element) => boolean} [ends] says where else to stop
 */
function textBeside(element, side, ends) {
  for (let node = element[side]; node; node = node[side]) {
    if (node instanceof Element && (node.matches("br, hr, " + HEADINGS) || ends?.(node))) break;
    if (node instanceof Element && (isControl(node) || !isRendered(node))) continue;
    if (node instanceof Comment) continue;
    const text = node instanceof Element ? textWithoutSuggestions(node) : node.textContent ?? "";
    if (clean(text)) return { text, tag: node.nodeName };
  }
  return null;
}

/**
 * An element's text, without the lists that float below its fields. They only echo what has been typed.
 * @param {Element} element
 * @returns {string}
 */
function textWithoutSuggestions(element) {
  const follows = element.previousElementSibling;
  const floats = ["absolute", "fixed"].includes(getComputedStyle(element).position);
  if (floats && follows && (follows.matches("input") || follows.querySelector("input"))) return "";
  if (!element.querySelector("input")) return element.textContent ?? "";
  return [...element.childNodes].map((kid) => {
    if (kid instanceof Element) return textWithoutSuggestions(kid);
    return kid instanceof Text ? kid.data : "";
  }).join("");
}

/**
 * Whether the element is a control, or only wraps one.
 * @param {Element} element
 */
function isControl(element) {
  const inner = element.querySelector(CONTROLS);
  return element.matches(CONTROLS) || (!!inner && wraps(element, inner));
}

/**
 * The header of the column that an element is in, or that it is a part of.
 * @param {Element} element
 * @returns {Fact[]}
 */
function columnOf(element) {
  const cell = element.closest("td, thead th, th[scope=col], [role=columnheader], [role=gridcell], [role=cell]")
    ?? element.closest("tr:not(:has(> td)) > th");
  if (!cell) return [];
  if (cell.matches("td:not([role=columnheader])")) return [{ kind: "column", text: headerOf(cell) }];
  const textOf = (/** @type {Element} */ header) => textsIn(header, 3, (part) => part === element).map((text) => text.data).join(" ");
  if (cell.matches("th, [role=columnheader]")) return [{ kind: "column", key: "header", text: textOf(cell) }];
  const index = Number(cell.getAttribute("aria-colindex"));
  const header = cell.closest("[role=grid], [role=treegrid], [role=table]")?.querySelector(`[role=columnheader][aria-colindex="${index}"]`);
  return header ? [{ kind: "column", text: textOf(header) }] : [];
}

/** @param {Element} cell */
function headerOf(cell) {
  if (!(cell instanceof HTMLTableCellElement)) return "";
  const table = cell.closest("table");
  const top = table?.tHead?.rows[table.tHead.rows.length - 1] ?? table?.rows[0];
  const header = top?.cells[cellsAcross(cell.parentElement ?? cell).filter((each) => each.matches("td, th")).indexOf(cell)];
  const heads = top && top !== cell.parentElement && (table?.tHead || !top.querySelector("td"));
  return heads ? clean(header?.textContent) : "";
}
