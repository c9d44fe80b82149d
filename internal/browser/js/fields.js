// Sets and reads the fields that take no keys, reads the hidden ones, and finds the boxes of a split code.
/* global parentOf, elementsIn, clean, refOf, elementOf, faceOf, isChecked, CHANGED */
/* exported fillDirectly, choose, stateOf, isSmallField, boxesOf, hiddenFields */

/** @param {Element} element */
function announce(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Sets an input that takes no typed text: a date, a colour, a range.
 * @param {{ref: number, text: string}} request
 */
function fillDirectly({ ref, text }) {
  const input = elementOf(ref);
  if (!(input instanceof HTMLInputElement)) return CHANGED;
  const before = input.value;
  input.value = text;
  if (input.value.toLowerCase() !== text.toLowerCase()) {
    input.value = before;
    return { obstacle: `a ${input.type} field, which does not take "${text}"` };
  }
  announce(input);
  return {};
}

/**
 * Chooses the option of a <select> that has this label, or else this value.
 * @param {{ref: number, text: string}} request
 */
function choose({ ref, text }) {
  const select = elementOf(ref);
  if (!(select instanceof HTMLSelectElement)) return { obstacle: "not a dropdown" };
  const options = [...select.options].filter((option) => !option.matches(":disabled"));
  const found = [
    options.filter((option) => clean(option.label) === clean(text)),
    options.filter((option) => clean(option.label).toLowerCase() === clean(text).toLowerCase()),
    options.filter((option) => option.value === text),
  ].find((some) => some.length > 0);
  if (!found) return { obstacle: `without the option "${text}"` };
  if (found.some((option) => option.value !== found[0].value)) return { obstacle: `offering "${text}" ${found.length} times` };
  select.focus({ preventScroll: true });
  found[0].selected = true;
  announce(select);
  return { undone: !found[0].selected && select.contains(found[0]) };
}

/** @param {number} ref */
function stateOf(ref) {
  const element = elementOf(ref);
  if (!element) return null;
  const value = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : element.textContent;
  return { checked: isChecked(element), value };
}

/**
 * Whether the element is a field for one character, by its limit or else by its looks.
 * @param {Element} element
 */
function isSmallField(element) {
  if (!(element instanceof HTMLInputElement) || !["text", "tel", "number", "password"].includes(element.type)) return false;
  const { width, height } = element.getBoundingClientRect();
  return element.maxLength === 1 || (element.maxLength === -1 && width <= 1.5 * height);
}

/**
 * The row of one-character boxes that starts with this field, as for a one-time code. Otherwise none.
 * @param {{ref: number, count: number}} request count is the length of the code
 */
function boxesOf({ ref, count }) {
  const first = elementOf(ref);
  if (!(first instanceof HTMLInputElement)) return [];
  const { width } = first.getBoundingClientRect();
  for (let at = parentOf(first), up = 0; at && up < 4; at = parentOf(at), up++) {
    const boxes = elementsIn(at, "input").filter((box) => box instanceof HTMLInputElement && faceOf(box)
      && box.type === first.type && box.maxLength === first.maxLength && Math.abs(box.getBoundingClientRect().width - width) < 2);
    if (boxes.length >= count) return count > 2 && boxes.length === count && boxes[0] === first ? boxes.map(refOf) : [];
  }
  return [];
}

/** The values of the hidden fields that have a name. */
function hiddenFields() {
  const fields = /** @type {HTMLInputElement[]} */ (elementsIn(document, "input[type=hidden][name]"));
  return Object.fromEntries(fields.map((field) => [field.name, field.value]));
}
