// Sets and reads the fields that take no keys, reads the hidden ones, and finds the boxes of a split code.
/* global parentOf, elementsIn, clean, refOf, elementOf, faceOf, isChecked, contains, printOf, fieldIn, activeElement, painted, CHANGED */
/* exported fillDirectly, choose, heldBy, stateOf, watchLeaving, leftField, leave, attributeOf, isSmallField, boxesOf, hiddenFields */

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
 * Names a few options of which a label is only a part, as the end of a sentence.
 * @param {HTMLOptionElement[]} options
 * @param {string} label
 */
function nearOptions(options, label) {
  const MOST_NAMED = 3;
  const part = clean(label).toLowerCase();
  const near = options.map((option) => clean(option.label)).filter((other) => part && other.toLowerCase().includes(part));
  return near.length ? `, only "${near.slice(0, MOST_NAMED).join('", "')}"` : "";
}

/**
 * Chooses the options of a <select> that have these labels. If one cannot be chosen, none is.
 * @param {{ref: number, labels: string[], only?: boolean}} request
 */
function choose({ ref, labels, only }) {
  const select = elementOf(ref);
  if (!(select instanceof HTMLSelectElement)) return { obstacle: "not a dropdown" };
  if (labels.length > 1 && !select.multiple) return { obstacle: `a dropdown for one option, and ${labels.length} were given` };
  const options = [...select.options].filter((option) => !option.matches(":disabled"));
  /** @type {HTMLOptionElement[]} */
  const wanted = [];
  for (const label of labels) {
    const found = [
      options.filter((option) => clean(option.label) === clean(label)),
      options.filter((option) => clean(option.label).toLowerCase() === clean(label).toLowerCase()),
    ].find((some) => some.length > 0);
    if (!found) return { obstacle: `option "${label}"${nearOptions(options, label)}`, kind: "lacking" };
    if (found.some((option) => option.value !== found[0].value)) return { obstacle: `offering "${label}" ${found.length} times` };
    wanted.push(found[0]);
  }
  const unwanted = only && select.multiple ? options.filter((option) => !wanted.includes(option)) : [];
  const locked = only && select.multiple && [...select.selectedOptions].find((option) => option.value && !options.includes(option));
  if (locked) return { obstacle: `holding the option "${clean(locked.label)}", which cannot be taken away` };
  const chosen = wanted.every((option) => option.selected) && !unwanted.some((option) => option.selected);
  select.focus({ preventScroll: true });
  for (const option of unwanted) option.selected = false;
  for (const option of wanted) option.selected = true;
  announce(select);
  if (unwanted.some((option) => option.selected && select.contains(option))) return { chosen, undone: true };
  return { chosen, undone: wanted.some((option) => !option.selected && select.contains(option)) };
}

/** @param {Element} field */
function heldBy(field) {
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : field.textContent ?? "";
}

/** @param {number} ref */
function stateOf(ref) {
  const element = elementOf(ref);
  return element && { checked: isChecked(element), value: heldBy(fieldIn(element)) };
}

/**
 * The field that was last typed in, and its value just before the page heard that the typing was over.
 * @type {{field: Element, before: string | null} | null}
 */
let typedIn = null;

/** @param {Element} field */
function watchLeaving(field) {
  if (typedIn?.field !== field && typedIn?.before != null) lastLeft = typedIn;
  typedIn = { field, before: null };
}

/**
 * The one before that, if it has been left.
 * @type {{field: Element, before: string | null} | null}
 */
let lastLeft = null;

for (const type of ["change", "blur"]) {
  addEventListener(type, (event) => {
    if (typedIn && event.isTrusted && event.target instanceof Element && contains(event.target, typedIn.field)) typedIn.before ??= heldBy(typedIn.field);
  }, { capture: true });
}

/**
 * What a field that was typed in held before it lost the focus, and holds now. Null while it has the focus, or if it has gone.
 * @param {number} ref
 */
function leftField(ref) {
  const named = elementOf(ref);
  const field = named && fieldIn(named);
  const before = [typedIn, lastLeft].find((each) => each?.field === field)?.before;
  if (!field || before == null || !faceOf(field) || field === activeElement()) return null;
  let around = field;
  for (let up = 0; up < 3 && !around.matches("form, body"); up++) around = parentOf(around) ?? around;
  // A field for tags, or a dropdown's, hands its text on to something beside it.
  const handedOn = heldBy(field) === "" && clean(around.textContent).toLowerCase().includes(clean(before).toLowerCase());
  return { before, after: handedOn ? before : heldBy(field), suggests: field.matches(SUGGESTS) };
}

const SUGGESTS = "[role=combobox], [aria-autocomplete], [list], [type=search], [role=searchbox]";

/**
 * Takes the focus from a field for a moment, and answers as leftField does. A field that suggests keeps it.
 * @param {number} ref
 */
async function leave(ref) {
  const field = elementOf(ref);
  if (!(field instanceof HTMLInputElement) || field !== activeElement() || field.matches(SUGGESTS)) return null;
  field.blur();
  await painted();
  const left = leftField(ref);
  if (activeElement() === document.body) field.focus({ preventScroll: true });
  return left;
}

/**
 * An attribute's value, with an address made absolute. Null if the element has changed.
 * @param {{ref: number, print: string, name: string}} request
 */
function attributeOf({ ref, print, name }) {
  const element = elementOf(ref);
  if (!element || printOf(element) !== print) return null;
  // A field's attribute has only what it held at first.
  const isField = element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement && element.type !== "password";
  const value = isField && name.toLowerCase() === "value" ? element.value : element.getAttribute(name);
  // An empty address would become the page's own.
  const isAddress = !!value && ["href", "src"].includes(name.toLowerCase());
  return { value: isAddress ? URL.parse(value, element.baseURI)?.href ?? value : value };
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
