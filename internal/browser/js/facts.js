// Gathers what gives an element its meaning: its row, its list, and the dialog and headings around it.
/* global remembered, parentOf, isRendered, elementsIn, textsIn, contains, clean, hash, nameOf, stableClasses */
/* global ITEMS, isBuiltLike, wraps, memberIn, containerOf, hasTwin, inSibling, pathTo, counterpart, MAX_ROW_TEXTS, saysMore, cellsOf, besideOf, columnOf */
/* global FIELDS, MENUS, refOf, hasNamesake, isInThread, isNestedIn, hasBorrowedName, captionOf, holdersOf, titleTextsOf, allHolders */
/* global sharedPartsOf, masterOf, fieldFactsOf, sortingOf */
/* exported Surroundings, regionOf, allHeadings, isSmall, DIALOGS */

/** @typedef {{kind: string, key?: string, text: string, own?: boolean, link?: boolean, led?: boolean}} Fact */
/** @typedef {{kind: string, id: string, text: string, numbered?: boolean, sure?: boolean}} Owner */

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const PAGE_PARTS = "html, body, main, form, nav, [role=main], " + DIALOGS;
const LANDMARKS = "main, article, section, nav, header, footer, aside, dialog, [role], [aria-modal]";
const MAX_CARD_TEXTS = 12;

/**
 * Whether a part of the page can be a row. What holds a whole table or menu cannot, however many like it there are.
 * A comment's replies do not count.
 * @type {(part: Element) => boolean}
 */
const isSmall = remembered((part) => part.matches("tr, [role=row]")
  || textsIn(part, MAX_ROW_TEXTS + 1, (inner) => isNestedIn(inner, part)).length <= MAX_ROW_TEXTS);

/**
 * The repeated items that hold the element, innermost first. The first may be the element itself.
 * @type {(element: Element) => Element[]}
 */
const itemsAround = remembered((element) => {
  const items = [];
  for (let at = /** @type {Element | null} */ (element); at && !at.matches("body, main"); at = parentOf(at)) {
    if (at.matches(DIALOGS) || !isSmall(at)) break;
    if (at.matches("td, th, [role=cell], [role=gridcell]")) continue;
    if (at.matches(ITEMS) || hasTwin(at, element) || at !== element && isInThread(at)) items.push(at);
  }
  return items;
});

/**
 * The nearest item around the element that says something beside its controls.
 * @type {(element: Element) => Element | undefined}
 */
const tellingItem = remembered((element) => itemsAround(element).find((item) => item !== element && saysMore(item, element)));

/**
 * What a user has written in an editor heads no part of the page.
 * @type {(root: Document) => Element[]}
 */
const allHeadings = remembered((root) => elementsIn(root, HEADINGS + ", caption")
  .filter((heading) => isRendered(heading) && !heading.parentElement?.isContentEditable));

/** Describes elements of one page at one moment. It remembers what their descriptions have in common. */
class Surroundings {
  /** @type {Map<Element, Map<string, {members: Element[], items: Element[], digest: string}>>} */
  #lists = new Map();

  /**
   * The element's row or card: the nearest item that says something beside its controls. An element that stands
   * alone gets the small block around it, which would be its card if it had neighbours.
   * @param {Element} element
   */
  rowOf(element) {
    const row = tellingItem(element);
    if (row || itemsAround(element).some((item) => item.matches("li"))) return row ?? null;
    const name = nameOf(element);
    let block = null;
    for (let at = parentOf(element); at && !at.matches(PAGE_PARTS); at = parentOf(at)) {
      if (at.querySelector("h1") || textsIn(at, MAX_CARD_TEXTS + 1).length > MAX_CARD_TEXTS) break;
      const twins = [...at.querySelectorAll(element.tagName)].filter((other) => other !== element && isRendered(other));
      if (name && twins.some((other) => nameOf(other) === name)) break;
      block = at;
      if (at.matches(MENUS)) break;
    }
    return block;
  }

  /**
   * @param {Element} element
   * @param {Element | null} [row]
   */
  rowFactsOf(element, row = this.rowOf(element)) {
    const hasCells = row && (!wraps(row, element) || row.matches(MENUS) || sharedPartsOf(row).length > 0);
    return hasCells ? cellsOf(row, element) : besideOf(row ?? element);
  }

  /**
   * What says which item the element is in, beside its row's texts: its item's fields, and the row that it is a detail of.
   * @param {Element} element
   * @returns {Fact[]}
   */
  #indirectFacts(element) {
    const items = itemsAround(element).filter((item) => item !== element);
    const telling = tellingItem(element);
    const nearest = telling ? items.slice(0, items.indexOf(telling) + 1) : items;
    const fields = nearest.map((item) => fieldFactsOf(item, element)).find((facts) => facts.length) ?? [];
    const master = items.map(masterOf).find(Boolean);
    return [...fields, ...master ? cellsOf(master, element).map((fact) => ({ ...fact, kind: "above" })) : []];
  }

  /**
   * @param {Element} element
   * @returns {Fact[]}
   */
  factsOf(element) {
    const row = this.rowOf(element);
    const facts = this.rowFactsOf(element, row);
    const outer = row && itemsAround(element).find((item) => item !== row && contains(item, row));
    if (row && outer) {
      const own = textsIn(outer, 3, (part) => part.parentElement === row.parentElement && part.tagName === row.tagName);
      facts.push(...own.map((text) => ({ kind: "group", text: text.data })));
    }
    facts.push(...this.#indirectFacts(element), ...columnOf(element), ...this.#holderFacts(element));
    if (element.matches(FIELDS) && (!nameOf(element) || hasBorrowedName(element))) facts.push({ kind: "caption", text: captionOf(element) });
    for (let at = parentOf(element); at; at = parentOf(at)) {
      if (at.matches(DIALOGS)) facts.push(...dialogFacts(at));
      else if (at.matches("fieldset")) facts.push({ kind: "legend", text: at.querySelector(":scope > legend")?.textContent ?? "" });
      else if (at.matches("[role=group], [role=radiogroup]")) facts.push({ kind: "legend", text: labelOf(at) });
    }
    facts.push(...this.#headingFacts(element, row));
    for (const fact of facts) fact.text = clean(fact.text).slice(0, 300);
    return facts.filter((fact) => fact.text);
  }

  /**
   * The texts of the nearest panel, tab and opener, and of the panels around that one. A menu also has its opener's row.
   * @param {Element} element
   * @returns {Fact[]}
   */
  #holderFacts(element) {
    /** @type {Record<string, number>} */
    const seen = {};
    return holdersOf(element).flatMap(({ kind, element: holder }) => {
      seen[kind] = (seen[kind] ?? 0) + 1;
      // The key keeps an outer panel from passing for the element's own.
      const key = seen[kind] > 1 ? "outer" : "";
      const texts = titleTextsOf(holder);
      const own = texts.map((text) => ({ kind, key, text }));
      if (kind !== "opener" || contains(this.rowOf(holder) ?? holder, element)) return own;
      const around = [...this.rowFactsOf(holder), ...this.#indirectFacts(holder), ...columnOf(holder)];
      return [...own, ...around.map((fact) => ({ ...fact, kind, key: `${fact.kind} ${fact.key ?? ""}` }))];
    });
  }

  /**
   * The title of the box that the element is in: the box's first text and only heading. An element in a row of its own
   * within that box has none.
   * @param {Element} element
   */
  boxTitleOf(element) {
    const row = tellingItem(element);
    for (let at = parentOf(element); at && !at.matches("body, main, [role=main]"); at = parentOf(at)) {
      const box = at;
      const inside = box.querySelector(HEADINGS) ? allHeadings(document).filter((heading) => box.contains(heading)) : [];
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
    const items = itemsAround(element);
    const region = regionOf(element);
    const outermost = outsideShadows(element);
    let level = 8;
    for (const heading of allHeadings(document).toReversed()) {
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
    const item = row && itemsAround(element).includes(row) ? row : null;
    const facts = this.#headingsOver(element, (heading) => !item?.contains(heading)).map((heading) => ({ kind: "section", text: headingText(heading) }));
    const main = allHeadings(document).find((heading) => heading.matches("h1") && !contains(heading, element));
    return main ? [...facts, { kind: "heading", text: headingText(main) }] : facts;
  }

  /**
   * What the element surely belongs to: its panels, tabs and openers, the headings of the parts around it, and the page's.
   * The heading of a box that the element is not in, such as an advert's, is left out.
   * @param {Element} element
   * @param {Element} [outside] a part whose own headings and headers are left out too
   * @returns {Owner[]}
   */
  ownersOf(element, outside) {
    const holders = holdersOf(element).filter((holder) => (holder.sure || holder.kind === "tab") && !outside?.contains(holder.element));
    const counts = (/** @type {Element} */ heading) => !heading.matches("h1") && !outside?.contains(heading) && contains(partHeadedBy(heading), element);
    const main = allHeadings(document).find((heading) => heading.matches("h1") && !contains(heading, element));
    return [
      ...holders.map(holderOwner),
      ...this.#headingsOver(element, counts).map(headingOwner),
      ...main ? [headingOwner(main)] : [],
    ];
  }

  /**
   * Those of some owners that the page has anywhere.
   * @param {string[]} ids
   */
  standing(ids) {
    const present = [...allHeadings(document).map(headingID), ...allHolders(document).map(holderID)];
    return ids.filter((id) => present.includes(id));
  }

  /**
   * The item whose place in its list is the element's place.
   * @param {Element} element
   */
  itemOf(element) {
    const items = itemsAround(element);
    return tellingItem(element) ?? items.find((item) => item.matches(ITEMS)) ?? items[0] ?? null;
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

  /**
   * @param {Element} element
   * @param {boolean} [brief] leaves out all that needs a look at the other items
   */
  listOf(element, brief) {
    const item = this.itemOf(element);
    const container = item && containerOf(item);
    if (!item || !container) return null;
    const own = { shape: this.shapeOf(element), rows: item === tellingItem(element), item: refOf(item) };
    if (brief) return own;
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
      ...own,
      marks: [owner.id && "#" + owner.id, labelOf(owner), ...stableClasses(owner).map((name) => "." + name)].filter(Boolean),
      index: items.indexOf(item),
      count: items.length,
      gapsBefore: before,
      gapsAfter: gaps.length - before,
      peers: peers.filter((peer) => peer !== null).map(nameOf),
      owners: this.ownersOf(element, item),
      form: isFormLayout(members, item, element) || !!item.querySelector("h1"),
      titles: contains(element, parentOf(textsIn(item, 1)[0] ?? item)),
      neighbours: neighboursOnLine(element, item),
      links: peers.map((peer) => peer?.getAttribute("href") ?? "").filter(Boolean),
      sorting: sortingOf(container),
      digest,
    };
  }
}

/**
 * The number of other texts in the block that the element stands in, within its item.
 * @param {Element} element
 * @param {Element} item
 */
function neighboursOnLine(element, item) {
  let block = element;
  while (block !== item && getComputedStyle(block).display.startsWith("inline")) block = parentOf(block) ?? item;
  return textsIn(block, MAX_ROW_TEXTS).filter((text) => !contains(element, parentOf(text))).length;
}

/**
 * Whether a list only lays out a form: the element is the only one of its name, and is for the fields of the other items.
 * @param {Element[]} members
 * @param {Element} item
 * @param {Element} element
 */
function isFormLayout(members, item, element) {
  const others = members.slice(0, MAX_ROW_TEXTS).filter((other) => other !== item);
  const { form, type } = /** @type {HTMLButtonElement} */ (element);
  const sendsAll = type === "submit" && !!form?.contains(item) && !element.matches("[formaction]");
  const hasFields = [item, ...others].some((other) => other.querySelector(`:is(${FIELDS}):not([type=hidden], [type=submit], [type=button], [type=checkbox])`));
  return (hasFields && others.length > 0 || sendsAll && (hasFields || others.length > 0)) && !others.some((other) => hasNamesake(other, element));
}

/**
 * Names an owner, whatever its numbers and its subtitle.
 * @param {string} text
 */
function ownerID(text) {
  return hash(text.split(" · ")[0].toLowerCase().replace(/\P{L}+/gu, ""));
}

/** @type {(heading: Element) => string} */
const headingID = remembered((heading) => ownerID(headingText(heading)));

/** @type {(holder: Element) => string} */
const holderID = remembered((holder) => ownerID(titleTextsOf(holder).join(" ")));

/**
 * A heading that the document's title repeats names the whole page, as an H1 does.
 * @param {Element} heading
 * @returns {Owner}
 */
function headingOwner(heading) {
  const [text, id] = [headingText(heading).slice(0, 300), headingID(heading)];
  const kind = heading.matches("h1") || text && document.title.includes(text) ? "heading" : "section";
  return { kind, id, text, sure: true, numbered: /\d/.test(text) && allHeadings(document).some((other) => other !== heading && headingID(other) === id) };
}

/**
 * @param {Holder} holder
 * @returns {Owner}
 */
function holderOwner({ kind, element, sure }) {
  const [text, id] = [titleTextsOf(element).join(" ").slice(0, 300), holderID(element)];
  const isNamesake = (/** @type {Element} */ other) => other.tagName === element.tagName && other !== element && holderID(other) === id;
  return { kind, id, text, sure, numbered: /\d/.test(text) && allHolders(document).some(isNamesake) };
}

/**
 * The part of the page that a heading heads: the nearest that says more than it and its buttons.
 * @param {Element} heading
 */
function partHeadedBy(heading) {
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

/** @type {(element: Element) => string} */
const regionOf = remembered((element) => {
  let region = "";
  for (let at = parentOf(element); at; at = parentOf(at)) {
    if (!at.matches(LANDMARKS)) continue;
    if (at.matches("main, [role=main], " + DIALOGS)) return "";
    if (at.matches("article, section") && (region === "header" || region === "footer")) region = "";
    if (at.matches("nav, [role=navigation]")) region = "nav";
    if (at.matches("header, [role=banner]")) region = "header";
    if (at.matches("footer, [role=contentinfo]")) region = "footer";
    if (at.matches("aside, [role=complementary]")) region = "aside";
  }
  return region;
});
