// Makes sure that input reaches the element it is meant for, and says whether it did.
/* global shadowOf, inClosedRoot, contains, clean, refOf, elementOf, nameOf, faceOf, isDisabled, printOf, choose, fillDirectly */
/* global widgetOf, fieldIn, isEditable, editorKindOf, isChosen, hasOpenedPicker, watchLeaving, paneOf, heldBy, movementsOf */
/* exported aim, aimAnd, disarm, withhold, painted, throughFrame, focusOn, focused, bodyRef, activeElement, topmostAt, CHANGED */

/**
 * Why an element cannot be operated. The text is for people, and Rote decides by the kind; see ObstacleKind in errors.go.
 * @typedef {{obstacle: string, kind?: "stale" | "covered" | "disabled" | "chosen" | "moving" | "lacking"}} Obstacle
 */

/** @type {Obstacle} */
const CHANGED = { obstacle: "changed just before the action", kind: "stale" };
const POINTER = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEYBOARD = ["keydown", "keypress", "beforeinput", "keyup"];

/**
 * The input that is on its way. It is confirmed when an event of the type `until` reaches the element, or the face
 * that is drawn in its place.
 * @typedef {object} Input
 * @property {Element} element
 * @property {Element} face
 * @property {Element | null} [focusedBefore] for a click
 * @property {string} print
 * @property {string} until
 * @property {string} token
 * @property {boolean} begun
 * @property {boolean} refused
 */

/** @type {Input | null} */
let armed = null;

/**
 * @param {Event} event
 * @param {Element} element
 */
function reaches(event, element) {
  if (!inClosedRoot(element)) return event.composedPath().includes(element);
  // Seen from the window, an event's path ends at the host of a closed root.
  return contains(element, event instanceof MouseEvent ? topmostAt(event.clientX, event.clientY) : activeElement());
}

/** @param {Event} event */
function guard(event) {
  if (!armed || !event.isTrusted || POINTER.includes(event.type) !== POINTER.includes(armed.until)) return;
  const { element, face, token } = armed;
  const onTarget = [element, face, .../** @type {HTMLInputElement} */ (element).labels ?? []].some((part) => reaches(event, part));
  // A menu item may act on mousedown and be gone by mouseup, and a field may open a picker that slides over it. Each has
  // had its input, and what is now under the pointer must get none.
  const spent = armed.begun && !onTarget && (!faceOf(element) || armed.until === "click" && hasOpenedPicker(element, armed.focusedBefore));
  if (armed.refused || !onTarget || (!armed.begun && armed.print && printOf(element) !== armed.print)) {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!armed.refused) roteArrived(`${token} ${spent ? "ok" : armed.begun ? "half" : "refused"}`);
    armed.refused = true;
    return;
  }
  armed.begun = true;
  if (event.type === armed.until) {
    armed = null;
    roteArrived(`${token} ok`);
  }
}

for (const type of [...POINTER, ...KEYBOARD]) addEventListener(type, guard, { capture: true });

/** Ends the guard, and says whether the input had begun to arrive, and whether the rest of a click went astray. */
function disarm() {
  const begun = armed?.begun ?? false;
  // If a frame moves under the pointer, the release goes to another frame, where no guard sees it.
  const astray = begun && window !== top && armed?.until === "click" && !!faceOf(armed.element) && !isDisabled(armed.element);
  armed = null;
  return { begun, astray };
}

/** Keeps the rest of an input that has begun from the page. */
function withhold() {
  if (armed) armed.refused = true;
}

/** Waits until the page has been drawn. A frame that is out of sight never is. */
function painted() {
  return new Promise((resolve) => {
    setTimeout(resolve, 250);
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(undefined)));
  });
}

/**
 * @param {number} x
 * @param {number} y
 */
function topmostAt(x, y) {
  let top = document.elementFromPoint(x, y);
  while (top) {
    const inner = shadowOf(top)?.elementFromPoint(x, y);
    if (!inner || inner === top) break;
    top = inner;
  }
  return top;
}

/**
 * @param {Element | null} cover what is on top where the element should be, or null outside the window
 * @returns {Obstacle}
 */
function covered(cover) {
  if (!cover) return { obstacle: "outside the window" };
  const name = clean(nameOf(cover.closest("dialog, [role=dialog]") ?? cover)).slice(0, 60);
  return { obstacle: `covered by <${cover.localName}>${name ? ` "${name}"` : ""}`, kind: "covered" };
}

/**
 * Whether a click on a part of an element would go to another control. The link that is all of a tab is no other.
 * @param {Element | null} hit
 * @param {Element} element
 * @param {Element} face
 */
function isStolen(hit, element, face) {
  const inner = hit?.closest("a[href], button, input, select, textarea");
  if (!inner || inner === element || inner === face || !contains(face, inner)) return false;
  const isWhole = clean(inner.textContent) !== "" && clean(inner.textContent) === clean(face.textContent);
  return !(isWhole && element.matches("[role=tab], [role=menuitem], [role=option], [role=treeitem]"));
}

/**
 * Scrolls an element to one place in the window after another, since bars that stay in place may cover any of them.
 * @param {Element} face
 */
function* placements(face) {
  for (const block of /** @type {const} */ (["nearest", "center", "end", "start"])) {
    face.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    yield;
  }
  for (const share of [0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.9, 0.1]) {
    const box = face.getBoundingClientRect();
    paneOf(face).scrollBy({ top: (box.top + box.bottom) / 2 - share * innerHeight, behavior: "instant" });
    yield;
  }
}

/**
 * Scrolls to the element and finds a point at which it is on top.
 * @param {Element} element
 * @param {Element} face
 * @returns {{x: number, y: number} | Obstacle}
 */
function pointOn(element, face) {
  /** @type {Element | null} */
  let cover = null;
  for (const places = placements(face); !places.next().done;) {
    const boxes = [face, ...face.children].flatMap((part) => [...part.getClientRects()]).slice(0, 4);
    for (const box of boxes) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (left > right || top > bottom) continue;
      // A label with no size of its own may still draw a box, just right of where it starts.
      const xs = right > left ? [0.5, 0.1, 0.9].map((share) => left + (right - left) * share) : [left + 8, left - 12];
      for (const x of xs) {
        const y = (top + bottom) / 2;
        const hit = topmostAt(x, y);
        if ((contains(face, hit) || hit === element) && !isStolen(hit, element, face)) return { x, y };
        cover ??= hit;
      }
    }
  }
  return covered(cover);
}

/**
 * Checks that the element is still the one chosen and can take input, and returns the point to send it to.
 * With `until`, it guards the element until an event of that type has reached it.
 * @param {{ref: number, print: string, until: string, token: string, editable: boolean, dismisses: boolean}} request
 * @returns {{x: number, y: number, chosen?: boolean} | Obstacle}
 */
function aim({ ref, print, until, token, editable, dismisses }) {
  armed = null;
  const element = elementOf(ref);
  const face = element && faceOf(element);
  if (!element || !face || printOf(element) !== print) return CHANGED;
  if (element.matches("html, body") || dismisses && contains(element, activeElement())) return { x: innerWidth / 2, y: innerHeight / 2 };
  const chosen = isChosen(element);
  // A pager often lets nobody click the page that is shown.
  if (chosen && (isDisabled(element) || getComputedStyle(face).pointerEvents === "none")) return { obstacle: "chosen already", kind: "chosen" };
  if (isDisabled(element)) return { obstacle: "disabled", kind: "disabled" };
  if (editable && !isEditable(fieldIn(element))) return { obstacle: "not editable; if a click on it opens a picker, choose there" };
  if (movementsOf(face).length > 0) return { obstacle: "still moving", kind: "moving" };
  const drawn = widgetOf(element) ?? face;
  const { top } = drawn.getBoundingClientRect();
  const point = pointOn(element, drawn);
  if (!("x" in point)) return point;
  // A list may draw its options anew once it has scrolled, and a click that falls into that would be lost.
  if (element.matches("[role=option]") && drawn.getBoundingClientRect().top !== top) return { obstacle: "still moving" };
  if (until) armed = { element, face: drawn, focusedBefore: activeElement(), print, until, token, begun: false, refused: false };
  return { ...point, chosen };
}

/**
 * Aims, and unless there is an obstacle goes on with another function.
 * @param {{aim: Parameters<typeof aim>[0], next: "focusOn" | "choose" | "fillDirectly", argument: any}} request
 */
function aimAnd(request) {
  const point = aim(request.aim);
  return "obstacle" in point ? point : { focusOn, choose, fillDirectly }[request.next](request.argument);
}

/**
 * Turns a point in a frame into a point in this document, and checks that the frame is on top there.
 * @param {{ref: number, x: number, y: number}} request
 */
function throughFrame({ ref, x, y }) {
  const frame = elementOf(ref);
  if (!frame) return CHANGED;
  const style = getComputedStyle(frame);
  const locate = () => {
    const box = frame.getBoundingClientRect();
    return {
      x: box.left + frame.clientLeft + parseFloat(style.paddingLeft) + x,
      y: box.top + frame.clientTop + parseFloat(style.paddingTop) + y,
    };
  };
  let point = locate();
  if (topmostAt(point.x, point.y) !== frame) {
    frame.scrollIntoView({ block: "center", behavior: "instant" });
    point = locate();
  }
  const hit = topmostAt(point.x, point.y);
  return hit === frame ? point : covered(hit);
}

function activeElement() {
  let active = document.activeElement;
  for (let inner = active; inner; inner = shadowOf(inner)?.activeElement ?? null) active = inner;
  return active;
}

/**
 * Gives the element the keyboard, guards it as aim does, and says what it was like before.
 * @param {{ref: number, until: string, token: string, selectAll?: boolean, toEnd?: boolean, text?: string}} request
 */
function focusOn({ ref, until, token, selectAll, toEnd, text }) {
  const named = elementOf(ref);
  const element = named && fieldIn(named);
  if (!(element instanceof HTMLElement)) return CHANGED;
  const hadFocus = contains(element, activeElement());
  if (!hadFocus) element.focus({ preventScroll: true });
  if (!contains(element, activeElement())) return { obstacle: "not able to take the keyboard" };
  const editor = editorKindOf(element);
  if (selectAll && !editor && (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) element.select();
  else if (toEnd && !hadFocus && editor !== "code") getSelection()?.modify("move", "forward", "documentboundary");
  if (selectAll || toEnd) watchLeaving(element);
  armed = !until ? null : { element, face: element, print: "", until, token, begun: false, refused: false };
  const held = editor ? null : heldBy(element);
  return { editor, hadFocus, empty: held === "", hadText: held === text, mac: navigator.platform.startsWith("Mac") };
}

/** The reference of the element that has the keyboard, or 0. */
function focused() {
  const active = activeElement();
  return active && active !== document.body && !active.matches("iframe") && document.hasFocus() ? refOf(active) : 0;
}

/** The reference of the page itself, which gets the keys that no control does. */
function bodyRef() {
  return refOf(document.body ?? document.documentElement);
}
