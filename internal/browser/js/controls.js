// Describes the controls in a snapshot.
/* global clean, roleOf, nameOf, selectBehind, isDrawnElsewhere, hintOf, faceOf, isDisabled, isChecked */
/* exported controlOf, fieldValue */

/** @param {Element} element */
function fieldValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => clean(option.label)).join(", ");
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element.matches("[contenteditable]")) return clean(element.textContent);
  if (!(element instanceof HTMLInputElement)) return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
  if (element.type === "password") return element.value && "••••";
  if (element.type === "file") return [...element.files ?? []].map((file) => file.name).join(", ");
  return ["checkbox", "radio", "submit", "button", "reset", "image"].includes(element.type) ? "" : element.value;
}

/** @type {Record<string, string>} */
const INPUT_FORMATS = {
  date: "YYYY-MM-DD", time: "HH:MM", "datetime-local": "YYYY-MM-DDTHH:MM", month: "YYYY-MM", week: "YYYY-Www", color: "#rrggbb",
};

/**
 * Says what a field takes: its format, its range, and whether it can be typed into.
 * @param {Element} element
 */
function constraintsOf(element) {
  const least = element.getAttribute("min") ?? element.getAttribute("aria-valuemin");
  const most = element.getAttribute("max") ?? element.getAttribute("aria-valuemax");
  const format = element instanceof HTMLInputElement ? INPUT_FORMATS[element.type] : undefined;
  const placeholder = clean(element.getAttribute("placeholder"));
  const select = selectBehind(element);
  return [
    select && `a dropdown that holds ${fieldValue(select)}`,
    format && `format ${format}`,
    least && `from ${least}`,
    most && `to ${most}`,
    placeholder && placeholder !== nameOf(element) && `placeholder ${placeholder}`,
    element.hasAttribute("multiple") && "takes several",
    element.hasAttribute("readonly") && "read-only",
  ].filter(Boolean);
}

/**
 * @param {Element} element
 * @param {boolean} named whether to describe all controls, or only read the fields' values
 */
function controlOf(element, named) {
  if (!named && !element.matches("input, select, textarea")) return undefined;
  const role = roleOf(element);
  if (!role || !faceOf(element) || named && isDrawnElsewhere(element)) return undefined;
  const name = nameOf(element);
  return {
    role,
    name,
    hint: name ? "" : hintOf(element),
    value: fieldValue(element),
    options: element instanceof HTMLSelectElement ? [...element.options].map((option) => clean(option.label)) : undefined,
    constraints: named ? constraintsOf(element) : undefined,
    checked: isChecked(element),
    disabled: isDisabled(element),
    problem: element.matches(":user-invalid") ? /** @type {HTMLInputElement} */ (element).validationMessage : undefined,
  };
}
