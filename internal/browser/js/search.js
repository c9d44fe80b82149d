// Finds and describes the candidates for a target. Package match decides among them.
/* global elementsIn, parentOf, clean, hash, refOf, elementOf, CONTROLS, roleOf, nameOf, hintOf, iconOf, faceOf, stableClasses, Surroundings, regionOf */
/* exported search, describeRef, printOf */

/** @typedef {{roles: string[], name: string | null, part: boolean, shape: string, nearby: string[] | null}} Query */

/** @param {string} text */
function lettersOf(text) {
  return text.toLowerCase().replace(/\P{L}+/gu, "");
}

/**
 * The role of an element that may be plain text, which a person can still point at.
 * @param {Element} element
 */
function roleOrText(element) {
  return roleOf(element) || "text";
}

/**
 * Changes when the page reuses the element for another row, as virtual lists do. A countdown in the row does not
 * count.
 * @param {Element} element
 * @param {Surroundings} [around]
 */
function printOf(element, around = new Surroundings()) {
  const row = clean(around.itemOf(element)?.textContent);
  return hash(nameOf(element) + "\n" + row.replace(/\b\d+:\d\d(:\d\d)?(\.\d+)?\b/g, ""));
}

/**
 * @param {Element} element
 * @param {Surroundings} around
 */
function describe(element, around) {
  const name = nameOf(element);
  /** @type {Record<string, string | null>} */
  const marks = {
    icon: name ? null : iconOf(element),
    testid: element.getAttribute("data-testid") ?? element.getAttribute("data-test"),
    class: stableClasses(element).join(" "),
    type: element instanceof HTMLInputElement ? element.type : null,
  };
  for (const key of ["name", "id", "href", "autocomplete"]) marks[key] = element.getAttribute(key);
  return {
    r: refOf(element),
    role: roleOrText(element),
    name,
    hint: name ? "" : hintOf(element),
    marks: Object.fromEntries(Object.entries(marks).filter(([, value]) => value)),
    region: regionOf(element),
    facts: around.factsOf(element),
    list: around.listOf(element),
    print: printOf(element, around),
  };
}

/** @param {number} ref */
function describeRef(ref) {
  const element = elementOf(ref);
  return element && faceOf(element) && describe(element, new Surroundings());
}

/**
 * The elements that hold a text of their own with these letters, and the wrappers that add nothing to them.
 * Asking every element for its style would cost far more than this.
 * @param {string} letters
 */
function showing(letters) {
  const found = new Set();
  for (const element of elementsIn(document, "*")) {
    const first = [...element.childNodes].find((node) => node instanceof Text && lettersOf(node.data));
    if (!first || !letters.includes(lettersOf(first.textContent ?? ""))) continue;
    for (let at = /** @type {Element | null} */ (element), up = 0; at && up < 6; at = parentOf(at), up++) found.add(at);
  }
  return /** @type {Set<Element>} */ (found);
}

/** @param {Query} query */
function search(query) {
  const around = new Surroundings();
  const letters = query.name === null ? null : lettersOf(query.name);
  const nearby = (query.nearby ?? []).map(lettersOf);
  const plain = query.roles.includes("clickable") || query.roles.includes("text");
  const shown = plain && letters && !query.part ? showing(letters) : null;
  const described = "[aria-label], [aria-labelledby], [title], [alt], :has(> [alt], > svg)";
  return elementsIn(document, plain ? "*" : CONTROLS).filter((element) => {
    if (shown && !shown.has(element) && !element.matches(`${CONTROLS}, ${described}`)) return false;
    const role = roleOrText(element);
    if (!query.roles.includes(role)) return false;
    if (role === "text" && ![...element.childNodes].some((node) => node instanceof Text && node.data.trim())) return false;
    if (letters !== null) {
      const own = lettersOf(nameOf(element));
      if (query.part ? !own.includes(letters) : own !== letters) return false;
    }
    if (!faceOf(element) || (query.shape && around.shapeOf(element) !== query.shape)) return false;
    if (!nearby.length) return true;
    const row = lettersOf(around.rowFactsOf(element).map((fact) => fact.text).join(""));
    return nearby.every((text) => row.includes(text));
  }).map((element) => describe(element, around));
}
