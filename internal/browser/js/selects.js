// Pairs a hidden <select> with the dropdown that a script draws in its place. What is drawn shows the chosen option, which
// changes, so it is known by the select's label and attributes.
/* global isVisible, textsIn, clean */
/* exported selectBehind, isDrawnElsewhere */

const DRAWN_DROPDOWNS = "a, button, [role=combobox], [role=button]";
const DRAWN_DEPTH = 3; // how far below the select's neighbour the control may be
const MAX_DRAWN_TEXTS = 8;

/** @param {Element} select */
function isPutAway(select) {
  const { width, height } = select.getBoundingClientRect();
  return !isVisible(select) || width <= 2 || height <= 2;
}

/**
 * The select next to a box. In a run of selects and their boxes, the first pair shows on which side that is.
 * @param {Element} box
 */
function selectNextTo(box) {
  const neighbours = [box.previousElementSibling, box.nextElementSibling].filter((other) => other?.localName === "select");
  if (neighbours.length < 2) return neighbours[0] ?? null;
  const beforeFirst = box.parentElement?.querySelector(":scope > select")?.previousElementSibling;
  const boxesLead = beforeFirst?.localName === box.localName && beforeFirst.classList[0] === box.classList[0];
  return neighbours[boxesLead ? 1 : 0];
}

/** @param {Element} element */
function hiddenSelectNear(element) {
  for (let box = /** @type {Element | null} */ (element), up = 0; box && up < DRAWN_DEPTH; box = box.parentElement, up++) {
    const select = selectNextTo(box);
    if (select) return select instanceof HTMLSelectElement && isPutAway(select) ? select : null;
  }
  return null;
}

/**
 * The select that an element is drawn in place of, or null.
 * @param {Element} element
 * @returns {HTMLSelectElement | null}
 */
function selectBehind(element) {
  if (!element.matches(DRAWN_DROPDOWNS) || element.matches("input, select")) return null;
  const isCombobox = element.matches("[role=combobox]");
  const inner = isCombobox ? element.querySelector("select") : null;
  const select = inner ?? hiddenSelectNear(element);
  if (!select || select.multiple) return null;

  const shown = textsIn(element, MAX_DRAWN_TEXTS).map((text) => clean(text.data));
  // With nothing chosen it shows a prompt, and then only its markup tells it from a link or a button beside the select.
  const isBoxedAnchor = element.matches("a:not([href]), a[href^='#'], a[href^='javascript:']") && element.parentElement !== select.parentElement;
  const showsPrompt = select.value === "" && (isCombobox || isBoxedAnchor);
  return showsPrompt || shown.includes(clean(select.selectedOptions[0]?.label)) ? select : null;
}

/**
 * Whether an element is a select that a neighbour is drawn in place of.
 * @param {Element} element
 */
function isDrawnElsewhere(element) {
  if (element.localName !== "select" || !isPutAway(element)) return false;
  return [element.previousElementSibling, element.nextElementSibling]
    .flatMap((box) => box ? [box, ...box.querySelectorAll(DRAWN_DROPDOWNS)] : [])
    .some((drawn) => selectBehind(drawn) === element);
}
