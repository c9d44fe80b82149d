// Notes an element's attributes and states, which package match knows as its marks.
/* global parentOf, contains, textsIn, clean, hash, FIELDS, kindOf, titleOf, isChecked, isSmallField, stableClasses, hasBorrowedName */
/* global CONTROLS, roleOf, nameOf, refOf, iconOf, pictureQueriesOf, isFloating, allHeadings, selectBehind */
/* exported marksOf, pictureMarks */

// A page with no more texts than this around its heading says little else.
const FEW_TEXTS = 12;

/**
 * What an element that has no name shows. A box with content has no picture of its own.
 * @param {Element} element
 * @returns {Record<string, string>}
 */
function pictureMarks(element) {
  const hasContent = titleOf(element) || kindOf(element) === "box" && (element.childElementCount > 1 || textsIn(element, 1).length);
  if (hasContent) return {};
  return { icon: iconOf(element), hovered: element.matches(":hover") ? "true" : "", ...pictureQueriesOf(element) };
}

/**
 * Names what a script may go by when a link is clicked.
 * @param {Element} link
 */
function handlerOf(link) {
  const own = link.getAttributeNames().filter((key) => /^(onclick|data-(id|method|confirm|action|url)|hx-)/.test(key));
  return own.length ? hash(own.map((key) => link.getAttribute(key)).join()) : "";
}

/**
 * Whether the element posts a form that has nothing to fill in.
 * @param {Element} element
 */
function onlyPosts(element) {
  const { form, type } = /** @type {HTMLButtonElement} */ (element);
  return type === "submit" && form?.getAttribute("method")?.toLowerCase() === "post"
    && !form.querySelector(`:is(${FIELDS}):not([type=hidden], [type=submit])`);
}

/**
 * Whether the page's heading is nearly all that says what the element is for.
 * @param {Element} element
 */
function restsOnHeading(element) {
  const headings = allHeadings(document);
  const heading = headings.find((each) => each.matches("h1")) ?? headings[0];
  let box = heading && parentOf(element);
  while (box && !contains(box, heading)) box = parentOf(box);
  return !!box && textsIn(box, FEW_TEXTS + 1, (part) => part.matches("nav, header, footer, aside")).length <= FEW_TEXTS;
}

/**
 * The proper name with which a field's placeholder ends, if the page shows it as data too: "Ada" in "Reply to Ada".
 * @param {Element} element
 */
function addresseeOf(element) {
  const placeholder = clean(element.getAttribute("placeholder"));
  const name = placeholder && placeholder === nameOf(element) && /\s\p{Ll}+ (\p{Lu}[\p{L}'’-]*(?: \p{Lu}[\p{L}'’-]*)*)[.…]*$/u.exec(placeholder)?.[1];
  if (!name) return "";
  const isData = (/** @type {Element} */ part) => !part.matches("nav, button, label, legend, [role=button], [role=tab]");
  return textsIn(document.body, Infinity, (part) => !isData(part)).some((text) => text.data.includes(name)) ? name : "";
}

/**
 * The state that a click on the element would reverse, or "".
 * @param {Element} element
 * @param {string} role
 */
function toggleStateOf(element, role) {
  if (role === "checkbox" || role === "switch" || element.matches("[role=menuitemcheckbox]")) return isChecked(element) ? "checked" : "unchecked";
  if (element.matches("[aria-pressed]")) return element.matches("[aria-pressed=true]") ? "pressed" : "unpressed";
  if (element.matches("details > summary")) return element.matches("[open] > *") ? "expanded" : "collapsed";
  if (!element.matches("[aria-expanded]") || element.matches(`${FIELDS}, [role=tab], [data-toggle=tab]`)) return "";
  return element.matches("[aria-expanded=true]") ? "expanded" : "collapsed";
}

/**
 * The reference of the one control that makes up all of an element, or "".
 * @param {Element} element
 */
function wrappedIn(element) {
  const inner = [...element.querySelectorAll(CONTROLS)].filter(roleOf);
  return inner.length === 1 && nameOf(inner[0]) === nameOf(element) ? String(refOf(inner[0])) : "";
}

/**
 * Names how the parts just around an element are built.
 * @param {Element} element
 */
function placeOf(element) {
  const parts = [];
  for (let at = parentOf(element); at && parts.length < 3; at = parentOf(at)) parts.push(at.localName + stableClasses(at));
  return hash(parts.join(">")).slice(-5);
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {boolean} [brief] leaves out what only learning needs
 */
function marksOf(element, role, brief) {
  /** @type {Record<string, string | null>} */
  const marks = {
    ...pictureMarks(element),
    handler: role === "link" ? handlerOf(element) : null,
    wraps: role === "clickable" ? wrappedIn(element) : null,
    place: placeOf(element),
    address: hash(location.href).slice(-5),
    state: toggleStateOf(element, role),
    opens: element.matches("[aria-haspopup], [aria-expanded]") ? "true" : null,
    popup: element.matches("[aria-haspopup=menu], [aria-haspopup=true], [aria-haspopup=listbox]") ? "true" : null,
    addressee: addresseeOf(element),
    borrowed: hasBorrowedName(element) ? "true" : null,
    posts: !brief && onlyPosts(element) ? "true" : null,
    sparse: !brief && restsOnHeading(element) ? "true" : null,
    floats: !brief && isFloating(element) ? "true" : null,
    sponsored: element.matches("[rel~=sponsored]") ? "true" : null,
    testid: element.getAttribute("data-testid") ?? element.getAttribute("data-test"),
    class: stableClasses(element).join(" "),
    type: element instanceof HTMLInputElement ? element.type : null,
    site: role === "frame" && element instanceof HTMLIFrameElement ? URL.parse(element.src)?.hostname ?? null : null,
    readonly: element.matches("input:read-only") ? "true" : null,
    checked: isChecked(element) ? "true" : null,
    small: isSmallField(element) ? "true" : null,
  };
  const field = selectBehind(element) ?? element;
  for (const key of ["name", "id", "href", "autocomplete"]) marks[key] = field.getAttribute(key);
  return Object.fromEntries(Object.entries(marks).filter(([, value]) => value));
}
