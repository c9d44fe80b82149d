// Knows the controls that a page draws itself around a field that is out of sight, and their states.
/* global CUES, parentOf, elementsIn, contains, isVisible, clean, elementOf, activeElement, topmostAt */
/* exported widgetOf, fieldIn, isEditable, isOutOfSight, isChosen, hasOpenedPicker, sliderOf */

const TYPED = "textarea, [contenteditable], [role=textbox], input:not([type=hidden], [type=checkbox], [type=radio], [type=file], [type=range], [type=submit], [type=button])";
const SLIVER = 24; // px; nobody is meant to read a text in a field that is no wider
const WIDGET_DEPTH = 3; // how far above its field a widget's box may be

/** @param {Element} element */
function isEditable(element) {
  return element.matches(":read-write") || !!Reflect.get(element, "editContext");
}

/**
 * Whether a field only takes the keys, while something else shows its text.
 * @param {Element} field
 */
function isOutOfSight(field) {
  const isSliver = (/** @type {Element} */ part) => {
    const { width, height } = part.getBoundingClientRect();
    return width <= SLIVER || height <= 2;
  };
  const parent = parentOf(field);
  const isClipped = !!parent && getComputedStyle(parent).overflow === "hidden" && isSliver(parent);
  const isUnseen = getComputedStyle(field).opacity === "0" || !!Reflect.get(field, "editContext");
  return isSliver(field) || isClipped || isUnseen || liesUnderItsText(field);
}

/**
 * Whether a text area is too narrow for a word, or lies under a neighbour that shows its text. Any other cover, such as
 * that of a form which is loading, is in the way.
 * @param {Element} field
 */
function liesUnderItsText(field) {
  if (!(field instanceof HTMLTextAreaElement)) return false;
  const box = field.getBoundingClientRect();
  if (box.width <= 2 * SLIVER) return true;
  const cover = topmostAt((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  const layer = [...field.parentElement?.children ?? []].find((neighbour) => neighbour !== field && contains(neighbour, cover));
  if (!layer) return false;
  return getComputedStyle(layer).cursor === "text" || clean(field.value) !== "" && clean(layer.textContent) === clean(field.value);
}

/**
 * The box that is drawn for a field which lies under it, as an editor's and a dropdown's do. Null for any other element.
 * @param {Element} field
 */
function widgetOf(field) {
  if (!field.matches(TYPED) || field.matches("[maxlength='1']")) return null;
  const hidden = isOutOfSight(field);
  const own = field.getBoundingClientRect();
  // The search field of a dropdown starts narrow, under the prompt, and grows as it is typed in.
  const searches = field.matches("[role=combobox]") || own.width <= 2 * SLIVER && field.matches("[autocomplete=off]");
  if (!hidden && !searches) return null;
  let widget = null;
  for (let at = parentOf(field), up = 0; at && up < WIDGET_DEPTH && !at.matches("body, main, form"); at = parentOf(at), up++) {
    const others = elementsIn(at, TYPED).filter((other) => other !== field && isVisible(other) && !isOutOfSight(other));
    if (others.length > 0) break;
    const box = at.getBoundingClientRect();
    // A dropdown shows its choice beside the field's own wrapper, in a box of about the same height.
    if (widget && box.height > widget.getBoundingClientRect().height + 4) break;
    if (box.width > SLIVER && box.height > 8) widget = at;
  }
  const isFree = !hidden && document.elementFromPoint((own.left + own.right) / 2, (own.top + own.bottom) / 2) === field;
  return isFree ? null : widget;
}

/**
 * The field that takes an element's keys: the element itself, or the only one inside a box that stands for it.
 * @param {Element} element
 */
function fieldIn(element) {
  if (element.matches(`${TYPED}, html, body`)) return element;
  const fields = elementsIn(element, TYPED).filter((field) => isEditable(field) && field.checkVisibility({ visibilityProperty: true }));
  return fields.length === 1 ? fields[0] : element;
}

const CURRENT = "[aria-current]:not([aria-current=false]), [role=tab][aria-selected=true], [role=radio][aria-checked=true], [type=radio]:checked";

/**
 * Whether the element is the tab, page or radio button that is chosen now. A switch that is on is not.
 * @param {Element} element
 */
function isChosen(element) {
  const parent = element.parentElement;
  const parts = parent?.matches("li, [role=tab]") ? [element, parent] : [element];
  if (parts.some((part) => part.matches(CURRENT))) return true;
  // A class says so only for one item of a row that leads from page to page.
  const isMarked = (/** @type {Element} */ part) => [...part.classList].some((name) => CUES.current.test(name));
  const leadsElsewhere = element.matches("a, [role=tab]") || /^\d+$/.test(element.textContent?.trim() ?? "");
  return leadsElsewhere && parts.some((part) => {
    const row = [...part.parentElement?.children ?? []].filter((item) => item.localName === part.localName);
    return row.length > 1 && isMarked(part) && row.filter(isMarked).length === 1;
  });
}

/**
 * Whether a press on the element has done all that a click is for: it has the keyboard, says that its list is open, or has
 * given the keyboard to the search field of an open list.
 * @param {Element} element
 * @param {Element | null} [focusedBefore] what had the keyboard before the press
 */
function hasOpenedPicker(element, focusedBefore) {
  const isField = element.matches(`${TYPED}, [role=combobox]`);
  const focused = activeElement();
  const searchesList = focused !== focusedBefore && !!focused?.matches("[role=combobox][aria-expanded=true]");
  return isField && contains(element, focused) || element.matches("[aria-haspopup][aria-expanded=true]") || searchesList;
}

/**
 * The state of a slider that is no <input>. Null if it has gone or does not state its value.
 * @param {number} ref
 */
function sliderOf(ref) {
  const slider = elementOf(ref);
  const stated = (/** @type {string} */ name) => parseFloat(slider?.getAttribute(name) ?? "");
  if (!slider || Number.isNaN(stated("aria-valuenow"))) return null;
  return {
    now: stated("aria-valuenow"),
    least: stated("aria-valuemin"),
    most: stated("aria-valuemax"),
    vertical: slider.getAttribute("aria-orientation") === "vertical",
    reach: Math.max(innerWidth, innerHeight),
  };
}
