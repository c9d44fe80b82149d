// What a page's origin is, and what it keeps between visits.
/* exported getOrigin, getStorage, setStorage */

function getOrigin() {
  return globalThis.origin;
}

function getStorage() {
  return Object.fromEntries(Array.from({ length: localStorage.length }, (_, i) => localStorage.key(i) ?? "")
    .map((key) => [key, localStorage.getItem(key)]));
}

/** @param {Record<string, string>} items */
function setStorage(items) {
  for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value);
}
