// Gathers what gives an element its meaning: its row, its list, and the dialog and headings around it.
/* global shadowOf, parentOf, isRendered, elementsIn, textsIn, contains, clean, hash, CONTROLS, nameOf, roleOf, iconOf, stableClasses */
/* exported Surroundings, regionOf */

/** @typedef {{kind: string, key?: string, text: string, own?: boolean}} Fact */

const ITEMS = "tr, li, article, [role=row], [role=listitem], [role=article]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const PAGE_PARTS = "html, body, main, form, nav, [role=main], " + DIALOGS;
const MAX_ROW_TEXTS = 40;
const MAX_CARD_TEXTS = 12;
const MAX_NAMESAKES = 20;

/** Describes elements of one page at one moment. It remembers what their descriptions have in common. */
class Surroundings {
  /** @type {Map<Element, Map<string, {members: Element[], items: Element[], digest: string}>>} */
  #lists = new Map();
  /** @type {Element[] | undefined} */
  #headings;

  /**
   * The repeated items that hold the element, innermost first. The first may be the element itself.
   * @param {Element} element
   */
  itemsAround(element) {
    const items = [];
    for (let at = /** @type {Element | null} */ (element); at && !at.matches("body, main"); at = parentOf(at)) {
      if (at.matches(DIALOGS)) break;
      // What holds a whole table or menu is a part of the page, however many like it there are.
      if (!at.matches("tr, [role=row]") && textsIn(at, MAX_ROW_TEXTS + 1).length > MAX_ROW_TEXTS) break;
      if (at.matches(ITEMS) || (!at.matches("td, th, [role=cell], [role=gridcell]") && hasTwin(at, element))) items.push(at);
    }
    return items;
  }

  /**
   * The element's row or card: the nearest item that says something beside its controls. An element that stands
   * alone gets the small block around it, which would be its card if it had neighbours.
   * @param {Element} element
   */
  rowOf(element) {
    const row = this.itemsAround(element).find((item) => item !== element && saysMore(item, element));
    if (row || this.itemsAround(element).some((item) => item.matches("li"))) return row ?? null;
    const name = nameOf(element);
    let block = null;
    for (let at = parentOf(element); at && !at.matches(PAGE_PARTS); at = parentOf(at)) {
      if (at.querySelector("h1") || textsIn(at, MAX_CARD_TEXTS + 1).length > MAX_CARD_TEXTS) break;
      const twins = [...at.querySelectorAll(element.tagName)].filter((other) => other !== element && isRendered(other));
      if (name && twins.some((other) => nameOf(other) === name)) break;
      block = at;
    }
    return block;
  }

  /**
   * @param {Element} element
   * @param {Element | null} [row]
   */
  rowFactsOf(element, row = this.rowOf(element)) {
    return row && !wraps(row, element) ? cellsOf(row, element) : besideOf(row ?? element);
  }

  /**
   * @param {Element} element
   * @returns {Fact[]}
   */
  factsOf(element) {
    const row = this.rowOf(element);
    const facts = this.rowFactsOf(element, row);
    const outer = row && this.itemsAround(element).find((item) => item !== row && contains(item, row));
    if (row && outer) {
      const own = textsIn(outer, 3, (part) => part.parentElement === row.parentElement && part.tagName === row.tagName);
      facts.push(...own.map((text) => ({ kind: "group", text: text.data })));
    }
    const cell = element.closest("td");
    if (cell) facts.push({ kind: "column", text: headerOf(cell) });
    for (let at = parentOf(element); at; at = parentOf(at)) {
      if (at.matches(DIALOGS)) facts.push(...dialogFacts(at));
      else if (at.matches("fieldset")) facts.push({ kind: "legend", text: at.querySelector(":scope > legend")?.textContent ?? "" });
      else if (at.matches("[role=group], [role=radiogroup]")) facts.push({ kind: "legend", text: labelOf(at) });
    }
    facts.push(...this.#headingFacts(element, row));
    for (const fact of facts) fact.text = clean(fact.text).slice(0, 300);
    return facts.filter((fact) => fact.text);
  }

  /** What a user has written in an editor heads no part of the page. */
  #allHeadings() {
    return this.#headings ??= elementsIn(document, HEADINGS + ", caption")
      .filter((heading) => isRendered(heading) && !heading.parentElement?.isContentEditable);
  }

  /**
   * The title of the box that the element is in: the box's first text and only heading. An element in a row of its own
   * within that box has none.
   * @param {Element} element
   */
  boxTitleOf(element) {
    const row = this.itemsAround(element).find((item) => item !== element && saysMore(item, element));
    for (let at = parentOf(element); at && !at.matches("body, main, [role=main]"); at = parentOf(at)) {
      const box = at;
      const inside = box.querySelector(HEADINGS) ? this.#allHeadings().filter((heading) => box.contains(heading)) : [];
      if (inside.length) {
        const opens = inside.length === 1 && inside[0].contains(textsIn(box, 1)[0] ?? null) && !contains(inside[0], element);
        return opens ? clean(headingText(inside[0])) : "";
      }
      if (box === row || box.matches(`${ITEMS}, ${DIALOGS}`)) break;
    }
    return "";
  }

  /**
   * The headings that the element stands under, the nearest first.
   * @param {Element} element
   * @param {(heading: Element) => boolean} counts
   */
  #headingsOver(element, counts) {
    const over = [];
    const items = this.itemsAround(element);
    const region = regionOf(element);
    const outermost = outsideShadows(element);
    let level = 8;
    for (const heading of this.#allHeadings().toReversed()) {
      const own = heading.matches("caption") ? 7 : Number(heading.getAttribute("aria-level") ?? heading.tagName[1]) || 2;
      const place = heading.getRootNode() === element.getRootNode() ? element : outermost;
      if (own >= level || !(heading.compareDocumentPosition(place) & Node.DOCUMENT_POSITION_FOLLOWING)) continue;
      if (contains(heading, element) || !counts(heading) || regionOf(heading) !== region) continue;
      // A heading in another item of the element's list heads that item alone.
      if (items.some((item) => !item.contains(heading) && inSibling(item, heading))) continue;
      if (own === 7 && !heading.parentElement?.contains(element)) continue;
      level = own;
      over.push(heading);
    }
    return over;
  }

  /**
   * @param {Element} element
   * @param {Element | null} row
   * @returns {Fact[]}
   */
  #headingFacts(element, row) {
    const item = row && this.itemsAround(element).includes(row) ? row : null;
    const facts = this.#headingsOver(element, (heading) => !item?.contains(heading)).map((heading) => ({ kind: "section", text: headingText(heading) }));
    const main = this.#allHeadings().find((heading) => heading.matches("h1") && !contains(heading, element));
    return main ? [...facts, { kind: "heading", text: headingText(main) }] : facts;
  }

  /**
   * What the parts of the page around the element are about, the nearest first. The main heading is left out, since it
   * names the page's own data, and so is the heading of a box that the element is not in, such as an advert's.
   * @param {Element} element
   * @param {Element} [outside] a part whose own headings are left out too
   */
  topicsOf(element, outside) {
    const counts = (/** @type {Element} */ heading) => !heading.matches("h1") && !outside?.contains(heading) && contains(boxOf(heading), element);
    return this.#headingsOver(element, counts).map(topicOf);
  }

  /** @param {string} topic */
  hasTopic(topic) {
    return this.#allHeadings().some((heading) => topicOf(heading) === topic);
  }

  /**
   * The item whose place in its list is the element's place.
   * @param {Element} element
   */
  itemOf(element) {
    const items = this.itemsAround(element);
    return items.find((item) => item !== element && saysMore(item, element))
      ?? items.find((item) => item.matches(ITEMS)) ?? items[0] ?? null;
  }

  /**
   * The tags from the list's container to the element. Plain wrappers are left out, since redesigns add them.
   * @param {Element} element
   */
  shapeOf(element) {
    const item = this.itemOf(element);
    if (!item) return "";
    const tags = pathTo(item, element).filter((part) => part === element || !part.matches("div, span")).map((part) => part.localName);
    return [item.parentElement?.localName, item.localName, ...tags].join(">");
  }

  /** @param {Element} element */
  listOf(element) {
    const item = this.itemOf(element);
    const container = item && containerOf(item);
    if (!item || !container) return null;
    const path = pathTo(item, element);
    const key = [item, ...path].map((part) => part.localName).join(">");
    const known = this.#lists.get(container) ?? new Map();
    this.#lists.set(container, known);
    if (!known.has(key)) {
      const members = [...container.children].map((child) => memberIn(child, item))
        .filter((other) => other.tagName === item.tagName && isRendered(other));
      const items = members.filter((other) => !path.length || other.querySelector(element.localName));
      known.set(key, { members, items, digest: hash(items.map((other) => clean(other.textContent)).join("\n")) });
    }
    const { members, items, digest } = /** @type {{members: Element[], items: Element[], digest: string}} */ (known.get(key));
    const gaps = members.length > items.length
      ? members.filter((other) => !other.querySelector(element.localName) && isBuiltLike(other, item)) : [];
    const before = gaps.filter((gap) => gap.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING).length;
    const owner = container.matches("tbody") ? container.parentElement ?? container : container;
    const peers = items.slice(0, 5).filter((other) => other !== item).map((other) => counterpart(other, path));
    return {
      shape: this.shapeOf(element),
      marks: [owner.id && "#" + owner.id, labelOf(owner), ...stableClasses(owner).map((name) => "." + name)].filter(Boolean),
      index: items.indexOf(item),
      count: items.length,
      gapsBefore: before,
      gapsAfter: gaps.length - before,
      rows: item !== element && saysMore(item, element),
      peers: peers.filter((peer) => peer !== null).map(nameOf),
      topics: this.topicsOf(element, item),
      digest,
    };
  }
}

/**
 * Names a heading, whatever its numbers and its subtitle.
 * @param {Element} heading
 */
function topicOf(heading) {
  return hash(headingText(heading).split(" · ")[0].toLowerCase().replace(/\P{L}+/gu, ""));
}

/**
 * The part of the page that a heading heads: the nearest that says more than it and its buttons.
 * @param {Element} heading
 */
function boxOf(heading) {
  const skip = (/** @type {Element} */ part) => part === heading || part.matches("button, [role=button]");
  let box = parentOf(heading) ?? heading;
  while (!box.matches(`section, aside, ${ITEMS}, ${PAGE_PARTS}`) && !textsIn(box, 1, skip).length) box = parentOf(box) ?? document.body;
  return box;
}

/**
 * A heading's text, in which a subtitle is a phrase of its own.
 * @param {Element} heading
 */
function headingText(heading) {
  const parts = [""];
  for (const node of heading.childNodes) {
    if (node instanceof Element && node.matches("small") && /\p{L}|#/u.test(node.textContent ?? "")) parts.push(node.textContent ?? "", "");
    else if (!(node instanceof Comment)) parts[parts.length - 1] += node.textContent;
  }
  return parts.map(clean).filter(Boolean).join(" · ");
}

/**
 * Whether two elements have one tag, and either a class in common or none at all.
 * @param {Element} one
 * @param {Element} other
 */
function areRelated(one, other) {
  if (one.tagName !== other.tagName) return false;
  const [ours, theirs] = [stableClasses(one), stableClasses(other)];
  return ours.length + theirs.length === 0 || ours.some((name) => theirs.includes(name));
}

/**
 * Whether another member of a list is an item as this one is, and not a header or a divider.
 * @param {Element} other
 * @param {Element} item
 */
function isBuiltLike(other, item) {
  if (!clean(other.textContent)) return false;
  if (item.matches("tr")) return !!other.querySelector(":scope > td") && other.childElementCount > 1;
  return item.matches(ITEMS) || areRelated(other, item);
}

/**
 * Whether a plain box holds the element and nothing else.
 * @param {Element} outer
 * @param {Element} element
 * @returns {boolean}
 */
function wraps(outer, element) {
  const only = outer.matches("div, span") && outer.childElementCount === 1 ? outer.firstElementChild : null;
  return !!only && clean(outer.textContent) === clean(only.textContent) && (only === element || wraps(only, element));
}

/**
 * What a child of a list's container stands for: the item like this one that it wraps, or else itself.
 * @param {Element} child
 * @param {Element} item
 */
function memberIn(child, item) {
  for (let at = /** @type {Element | null} */ (child); at; at = at.childElementCount === 1 ? at.firstElementChild : null) {
    if (areRelated(at, item)) return at === child || wraps(child, at) ? at : child;
  }
  return child;
}

/**
 * The element that holds an item's list. Each item may stand in a wrapper of its own, as in a grid.
 * @param {Element} item
 */
function containerOf(item) {
  for (let at = item.parentElement; at && wraps(at, item); at = at.parentElement) {
    const near = [at.previousElementSibling, at.nextElementSibling];
    if (near.some((other) => other && areRelated(memberIn(other, item), item))) return at.parentElement;
  }
  return item.parentElement;
}

/**
 * The two elements on each side of an item.
 * @param {Element} item
 * @param {boolean} unwrap whether to see through a wrapper that only some of a list's items have
 */
function neighboursOf(item, unwrap) {
  const beside = (/** @type {Element} */ at) => {
    const near = [at.previousElementSibling, at.nextElementSibling];
    return [...near, near[0]?.previousElementSibling, near[1]?.nextElementSibling].filter((other) => !!other);
  };
  if (!unwrap) return beside(item);
  const wrapper = item.parentElement;
  return wrapper && wraps(wrapper, item) && !beside(wrapper).some((other) => areRelated(wrapper, other))
    ? beside(wrapper) : beside(item).map((other) => memberIn(other, item));
}

/**
 * Whether a neighbour of the item is built like it, and has something where the item has the element, or has the
 * element's namesake anywhere.
 * @param {Element} item
 * @param {Element} element
 */
function hasTwin(item, element) {
  return neighboursOf(item, item !== element).some((other) => {
    if (!areRelated(item, other) || !isRendered(other)) return false;
    if (item === element) return true;
    const peer = counterpart(other, pathTo(item, element));
    return (peer !== null && roleOf(peer) === roleOf(element)) || hasNamesake(other, element);
  });
}

/**
 * Whether a part of the page holds another control that is called or drawn as the element is.
 * @param {Element} part
 * @param {Element} element
 */
function hasNamesake(part, element) {
  const role = roleOf(element);
  if (!role) return false;
  const others = [...part.querySelectorAll(element.localName)].slice(0, MAX_NAMESAKES).filter((other) => roleOf(other) === role);
  const called = (/** @type {Element} */ control) => nameOf(control) || iconOf(control);
  const name = others.length ? called(element) : "";
  return !!name && others.some((other) => called(other) === name);
}

/**
 * @param {Element} item
 * @param {Element} inner
 */
function inSibling(item, inner) {
  let at = /** @type {Element | null} */ (inner);
  while (at && at.parentElement !== item.parentElement) at = at.parentElement;
  return at?.tagName === item.tagName;
}

/**
 * The elements from just below the item down to the element.
 * @param {Element} item
 * @param {Element} element
 */
function pathTo(item, element) {
  const path = [];
  for (let at = /** @type {Element | null} */ (element); at && at !== item; at = parentOf(at)) path.unshift(at);
  return path;
}

/**
 * The element that stands in another item where the path's end stands in its own.
 * @param {Element} item
 * @param {Element[]} path
 */
function counterpart(item, path) {
  let at = item;
  for (const step of path) {
    const alike = (/** @type {Element} */ other) => other.tagName === step.tagName;
    const options = [...(shadowOf(at) ?? at).children].filter(alike);
    if (!options.length) return null;
    at = options[[...step.parentNode?.children ?? []].filter(alike).indexOf(step)] ?? options[options.length - 1];
  }
  return at;
}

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
  for (const text of textsIn(row, MAX_ROW_TEXTS, (part) => part === element || part.matches("button, [role=button]"))) {
    let owner = parentOf(text) ?? row;
    // Emphasis inside a name does not split it.
    while (owner !== row && owner.matches("b, i, em, strong, mark, u") && owner.parentElement
      && [...owner.parentElement.childNodes].some((node) => node instanceof Text && node.data.trim())) owner = owner.parentElement;
    owners.set(owner, [...owners.get(owner) ?? [], text.data]);
  }
  /** @type {Record<string, number>} */
  const seen = {};
  const name = nameOf(element);
  const rivals = [...owners].filter(([, texts]) => clean(texts.join(" ")) !== name).map(([owner]) => owner);
  const facts = [...owners].map(([owner, texts]) => {
    const cell = owner.closest("td, th, [role=cell], [role=gridcell]");
    const place = cell && cell.parentElement === row
      ? headerOf(cell) || `column ${[...row.children].indexOf(cell) + 1}` : owner.localName.replace(/^h\d$/, "heading");
    seen[place] = (seen[place] ?? 0) + 1;
    const own = cell?.parentElement === row || !rivals.some((other) => standsCloser(other, owner, element));
    return { kind: "row", key: seen[place] > 1 ? `${place} ${seen[place]}` : place, text: texts.join(" "), own };
  });
  return facts.filter((fact) => clean(fact.text) !== name);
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
 * In a page with no rows, the text just before the element stands for one.
 * @param {Element} element
 * @returns {Fact[]}
 */
function besideOf(element) {
  for (let node = element.previousSibling; node; node = node.previousSibling) {
    if (node instanceof Element && node.matches("br, hr, " + HEADINGS)) break;
    if (node instanceof Element && (isControl(node) || !isRendered(node))) continue;
    if (node instanceof Comment || !clean(node.textContent)) continue;
    return [{ kind: "row", key: "before", text: node.textContent ?? "" }];
  }
  return [];
}

/**
 * Whether the element is a control, or only wraps one.
 * @param {Element} element
 */
function isControl(element) {
  const inner = element.querySelector(CONTROLS);
  return element.matches(CONTROLS) || (!!inner && wraps(element, inner));
}

/** @param {Element} cell */
function headerOf(cell) {
  if (!(cell instanceof HTMLTableCellElement)) return "";
  const table = cell.closest("table");
  const top = table?.tHead?.rows[table.tHead.rows.length - 1] ?? table?.rows[0];
  const header = top?.cells[cell.cellIndex];
  const heads = top && top !== cell.parentElement && (table?.tHead || !top.querySelector("td"));
  return heads ? clean(header?.textContent) : "";
}

/** @param {Element} element */
function labelOf(element) {
  return element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby") ? nameOf(element) : "";
}

/**
 * A dialog's title and the question that follows it.
 * @param {Element} dialog
 * @returns {Fact[]}
 */
function dialogFacts(dialog) {
  const texts = textsIn(dialog, 2, (part) => part.matches("a, button, label, input, ul, ol, table, [role=button]"));
  const said = texts.map((text) => clean(parentOf(text)?.matches("p, " + HEADINGS) ? parentOf(text)?.textContent : text.data));
  const all = [...new Set([labelOf(dialog), ...said].filter(Boolean))];
  return (all.length ? all : ["untitled"]).map((text) => ({ kind: "dialog", text }));
}

/** @param {Element} element */
function outsideShadows(element) {
  let at = element;
  for (let root = at.getRootNode(); root instanceof ShadowRoot; root = at.getRootNode()) at = root.host;
  return at;
}

/** @param {Element} element */
function regionOf(element) {
  let region = "";
  for (let at = parentOf(element); at; at = parentOf(at)) {
    if (at.matches("main, [role=main], " + DIALOGS)) return "";
    if (at.matches("article, section") && (region === "header" || region === "footer")) region = "";
    if (at.matches("nav, [role=navigation]")) region = "nav";
    if (at.matches("header, [role=banner]")) region = "header";
    if (at.matches("footer, [role=contentinfo]")) region = "footer";
    if (at.matches("aside, [role=complementary]")) region = "aside";
  }
  return region;
}
