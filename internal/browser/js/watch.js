// Runs in the page's own world, and follows the timers that a step sets off, so that the step can end exactly when
// the page has finished reacting. A timer is known across runs by its code and its delay.
/* global followContent, followCounters, followReplies */
(() => {
  const LONGEST = 5000; // ms; a longer timer is not a reaction to the step
  const PROMPT = 1000; // ms; a shorter timer may be a debounce, so it is awaited even if it once did nothing
  const BLAME = 100; // ms; a change this soon after a timer is the timer's doing
  const WORTH_HURRYING = 50; // ms
  const FIRST_REPORT = { id: "intersections", delay: 0, setAt: 0, slow: false, repeats: false };
  const native = {
    setTimeout: setTimeout.bind(window),
    clearTimeout: clearTimeout.bind(window),
    requestAnimationFrame: requestAnimationFrame.bind(window),
    now: performance.now.bind(performance),
    listen: addEventListener.bind(window),
    MessageChannel,
  };
  const counters = followCounters(native.now);
  const replies = followReplies();

  /**
   * @typedef {object} Timer
   * @property {string} id
   * @property {number} delay
   * @property {boolean} slow
   * @property {boolean} repeats
   * @property {number} setAt
   * @property {() => void} [runNow] runs a timeout in place of the browser
   */
  /** @type {Map<string, Timer>} */
  const pending = new Map();
  /**
   * The timers that have run out, and the slow ones that were cancelled. One has stirred if it was followed by another timer,
   * or by a change that showed nothing new. It is needed if anything more has followed.
   * @type {Map<string, {at: number, slow: boolean, isFrame: boolean, stirred: boolean, needed: boolean}>}
   */
  const fired = new Map();
  /** @type {Set<string>} The ids of the timeouts that have run out before the step had asked the site, or a worker, for anything. */
  const early = new Set();
  /** @type {Map<string, number>} When each timeout was first run early, by its id. */
  const hurried = new Map();
  /** @type {Set<string>} The keys of all timers that are still to run, whoever has set them. */
  const live = new Set();
  let hasAsked = true; // A new document has come from the site.
  let blamedAt = 0;
  /** @type {ReturnType<typeof followContent> | null} It is null unless the step is being learned. */
  let content = null;
  /** @type {WeakSet<Node>} */
  let added = new WeakSet();
  let inBackground = false;
  let changed = true; // A new document is a change.
  let rewritten = true;
  let changedSincePoll = false;
  let wake = () => {};
  /** @type {Set<Element>} */
  let busyBefore = new Set();
  let awaitsBusy = false;

  /** The elements that say that they are being updated. */
  function busyElements() {
    return [...document.querySelectorAll('[aria-busy="true"]')].filter((element) => element.checkVisibility());
  }

  /** An element that has become busy during the step is awaited as a timer is. */
  function busyIds() {
    awaitsBusy = busyElements().some((element) => !busyBefore.has(element));
    return awaitsBusy ? ["busy"] : [];
  }

  /** @param {MutationRecord[]} records */
  function note(records) {
    counters.noteChanges(records);
    let mayShowMore = false;
    for (const record of records) {
      changed = changedSincePoll = true;
      rewritten ||= record.type !== "attributes";
      const isNew = (/** @type {Node | null} */ node) => {
        while (node && !added.has(node)) node = node.parentNode;
        return node !== null;
      };
      // Fading or removing what the step itself put up, such as a toast, is nothing to wait for.
      const tidies = record.addedNodes.length === 0 && record.type !== "characterData"
        && (record.type === "attributes" ? isNew(record.target) && isFading(record.target) : [...record.removedNodes].every(isNew));
      if (document.readyState !== "loading") record.addedNodes.forEach((node) => added.add(node));
      if (tidies) continue;
      // A new class may enable a control, or an element that was there before, without showing anything new.
      const restyles = ["class", "style"].includes(record.attributeName ?? "") && isNew(record.target) && !isControl(record.target);
      // A text that is written anew counts even if it is the same, since it may differ for another value.
      const addsNoText = record.type === "childList" && [...record.addedNodes].every(isBlank);
      if (content && (restyles || addsNoText)) mayShowMore = true;
      else blame();
    }
    if (mayShowMore && content?.hasChanged()) blame();
    else if (mayShowMore) stir();
    if (awaitsBusy && records.length > 0) wake();
  }

  /** @param {Node} node */
  function isFading(node) {
    return node instanceof Element && !node.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  }

  /** @param {Node} node */
  function isBlank(node) {
    return node instanceof HTMLStyleElement || node instanceof Element && node.textContent?.trim() === "";
  }

  /** @param {Node} node */
  function isControl(node) {
    return node instanceof Element && node.matches("a, button, input, select, textarea, [role=button], [tabindex]");
  }

  function stir() {
    for (const timer of fired.values()) {
      timer.stirred ||= native.now() - timer.at < BLAME;
      // A frame is soon awaited, and what it sets off would otherwise fall into the next step.
      timer.needed ||= timer.stirred && timer.isFrame;
    }
  }

  function blame() {
    stir();
    for (const timer of fired.values()) timer.needed ||= timer.stirred;
    blamedAt = native.now();
  }

  function noteRequest() {
    hasAsked = true;
    blame();
  }

  /**
   * @param {Timer} timer
   * @param {boolean} needed
   */
  function noteEnd(timer, needed) {
    const before = fired.get(timer.id);
    fired.set(timer.id, {
      at: native.now(),
      slow: timer.slow,
      isFrame: timer.slow && timer.delay === 0,
      stirred: before?.stirred ?? false,
      needed: needed || (before?.needed ?? false),
    });
  }

  /**
   * Runs the timeout that is due first, if it may be hurried. One that is set again, as by a page that polls, then takes its time.
   * @param {string[]} ids
   * @param {Timer[]} awaited
   */
  function hurryNext(ids, awaited) {
    const [next] = awaited.toSorted((a, b) => a.setAt + a.delay - (b.setAt + b.delay));
    if (hasAsked || !next?.runNow || !ids.includes(next.id)) return false;
    const firstHurried = hurried.get(next.id) ?? native.now();
    if (hurried.has(next.id) && next.setAt >= firstHurried) return false;
    hurried.set(next.id, firstHurried);
    try {
      next.runNow();
    } catch (error) {
      reportError(error);
    }
    return true;
  }

  const observer = new MutationObserver(note);
  const observe = () => observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  // Until a timer is set, what the parser adds is of no interest, and a long page has much of it.
  let observing = false;
  const startObserving = () => {
    if (!observing) observe();
    observing = true;
  };
  document.addEventListener("readystatechange", startObserving, { once: true });

  /**
   * @param {Function} callback
   * @param {number} delay
   */
  function idOf(callback, delay) {
    const code = Function.prototype.toString.call(callback).slice(0, 2000);
    let sum = 0;
    for (let i = 0; i < code.length; i++) sum = (Math.imul(sum, 31) + code.charCodeAt(i)) | 0;
    return `${(sum >>> 0).toString(36)}@${delay}`;
  }

  /**
   * Wraps a function that sets timers, and those that clear them.
   * @param {string} setter
   * @param {string[]} clearers
   */
  function follow(setter, clearers) {
    const scope = /** @type {Record<string, any>} */ (/** @type {unknown} */ (window));
    const isFrame = setter === "requestAnimationFrame";
    const keyOf = (/** @type {unknown} */ handle) => (isFrame ? "frame " : "timer ") + handle;
    scope[setter] = new Proxy(scope[setter], {
      apply(set, _, [callback, ...rest]) {
        if (typeof callback !== "function") {
          live.add("unseen");
          return Reflect.apply(set, window, [callback, ...rest]);
        }
        const delay = isFrame ? 0 : Math.round(Number(rest[0]) || 0);
        const followed = !inBackground && delay <= LONGEST;
        /** @type {Timer | null} */
        const timer = !followed ? null : {
          id: idOf(callback, delay),
          delay,
          setAt: native.now(),
          slow: isFrame || delay > PROMPT,
          repeats: setter === "setInterval",
        };
        if (timer) stir();
        startObserving();
        const run = (/** @type {unknown[]} */ ...args) => {
          const ours = timer !== null && pending.has(keyOf(handle));
          if (setter !== "setInterval") {
            pending.delete(keyOf(handle));
            live.delete(keyOf(handle));
          }
          note(observer.takeRecords());
          if (setter !== "setInterval") counters.timerGone(keyOf(handle));
          counters.callbackBegins(delay);
          if (ours) noteEnd(timer, false);
          if (ours && timer.runNow && !hasAsked && delay >= WORTH_HURRYING) early.add(timer.id);
          if (ours) native.listen("beforeunload", blame); // A page with such a listener takes longer to leave.
          inBackground = !ours;
          try {
            return Reflect.apply(callback, window, args);
          } finally {
            if (inBackground) counters.noteChanges(observer.takeRecords()); // A clock's tick is no effect of the step.
            inBackground = false;
            counters.callbackEnds();
            if (ours) wake();
          }
        };
        const handle = Reflect.apply(set, window, [run, ...rest]);
        if (timer && setter === "setTimeout") {
          timer.runNow = () => {
            native.clearTimeout(/** @type {number} */ (handle));
            run(...rest.slice(1));
          };
        }
        if (timer) pending.set(keyOf(handle), timer);
        live.add(keyOf(handle));
        counters.timerSet(keyOf(handle), delay, setter === "setInterval");
        return handle;
      },
    });
    for (const clearer of clearers) {
      scope[clearer] = new Proxy(scope[clearer], {
        apply(clear, _, args) {
          live.delete(keyOf(args[0]));
          counters.timerGone(keyOf(args[0]));
          const timer = pending.get(keyOf(args[0]));
          // A deadline is cancelled when its work is done. Waiting for that matters only if the work shows something.
          if (content && timer && timer.delay > PROMPT && !timer.repeats) noteEnd(timer, native.now() - blamedAt < BLAME);
          if (pending.delete(keyOf(args[0]))) wake();
          return Reflect.apply(clear, window, args);
        },
      });
    }
  }
  follow("setTimeout", ["clearTimeout", "clearInterval"]);
  follow("setInterval", []);
  follow("requestAnimationFrame", ["cancelAnimationFrame"]);
  // An observer first reports after the next frame, and a feed may load its items only then.
  IntersectionObserver.prototype.observe = new Proxy(IntersectionObserver.prototype.observe, {
    apply(start, intersections, args) {
      if (!inBackground && !pending.has(FIRST_REPORT.id) && !document.hidden) {
        pending.set(FIRST_REPORT.id, FIRST_REPORT);
        native.requestAnimationFrame(() => native.setTimeout(() => pending.delete(FIRST_REPORT.id) && wake()));
      }
      return Reflect.apply(start, intersections, args);
    },
  });
  window.fetch = new Proxy(fetch, {
    apply(send, _, args) {
      noteRequest();
      const answer = Reflect.apply(send, window, args);
      const method = args[1]?.method ?? args[0]?.method ?? "GET";
      return String(method).toUpperCase() === "GET" ? answer : answer.then(replies.readCopy);
    },
  });
  XMLHttpRequest.prototype.send = new Proxy(XMLHttpRequest.prototype.send, {
    apply: (send, request, args) => (noteRequest(), Reflect.apply(send, request, args)),
  });

  /**
   * A timer may count on work that is done meanwhile outside the page's own thread. That cannot be hurried with it.
   * @param {Function} start
   */
  const asking = (start) => new Proxy(start, { apply: (_, target, args) => (hasAsked = true, Reflect.apply(start, target, args)) });
  for (const [owner, names] of /** @type {[any, string[]][]} */ ([
    [Worker.prototype, ["postMessage"]],
    [BroadcastChannel.prototype, ["postMessage"]],
    [IDBDatabase.prototype, ["transaction"]],
    [IDBFactory.prototype, ["open"]],
    [FileReader.prototype, ["readAsText", "readAsDataURL", "readAsArrayBuffer"]],
  ])) {
    for (const name of names) owner[name] = asking(owner[name]);
  }
  // Frameworks schedule their own work through other ports, so only that of a shared worker counts.
  if (window.SharedWorker) {
    window.SharedWorker = new Proxy(SharedWorker, {
      construct(make, args, kind) {
        const worker = Reflect.construct(make, args, kind);
        worker.port.postMessage = asking(worker.port.postMessage);
        return worker;
      },
    });
  }
  native.listen("message", () => (hasAsked = true)); // A frame has answered.

  /** @type {MessageChannel | undefined} */
  let channel;
  /** @type {((value: unknown) => void)[]} */
  const yielding = [];

  /** Lets the tasks that are already queued run, such as a framework's rendering. */
  function yieldToPage() {
    if (!channel) {
      channel = new native.MessageChannel();
      channel.port1.onmessage = () => yielding.shift()?.(0);
    }
    channel.port2.postMessage(0);
    return new Promise((resolve) => yielding.push(resolve));
  }

  Object.defineProperty(window, Symbol.for("rote.watch"), {
    value: {
      /**
       * Starts a step. Timers from before it are the page's own business, unless it continues the step that set them.
       * @param {{continues: boolean, learning: boolean}} request
       */
      begin({ continues, learning }) {
        if (!continues) pending.clear();
        fired.clear();
        early.clear();
        hurried.clear();
        hasAsked = false;
        content = learning ? followContent() : null;
        observer.disconnect();
        observe();
        added = new WeakSet();
        busyBefore = new Set(busyElements());
        changed = changedSincePoll = continues && changedSincePoll;
        rewritten = false;
      },

      /** Whether the page has nothing of its own under way. See inert.go. */
      isInert() {
        const moves = document.getAnimations().some((animation) => animation.playState === "running");
        const plays = [...document.querySelectorAll("audio, video")].some((media) => !Reflect.get(media, "paused"));
        const refreshes = document.querySelector("meta[http-equiv=refresh i]") !== null;
        return document.readyState === "complete" && live.size === 0 && !moves && !plays && !refreshes;
      },

      /**
       * Waits a little for the step's timers, and reports on them.
       * @param {{ignore: string[] | null, hurry: string[] | null, wait: number, once: boolean, prompt: boolean}} request
       * once leaves out timers that repeat, and prompt those that are long too
       */
      async poll({ ignore, hurry, wait, once, prompt }) {
        const awaitedTimers = () => [...pending.values()].filter((timer) => !once || !timer.repeats && !fired.has(timer.id))
          .filter((timer) => !prompt || !timer.repeats && timer.delay <= PROMPT)
          .filter((timer) => !ignore?.includes(timer.id));
        const awaited = () => awaitedTimers().map((timer) => timer.id).concat(busyIds().filter((id) => !ignore?.includes(id)));
        const until = native.now() + wait;
        await yieldToPage();
        while (awaited().length > 0 && native.now() < until) {
          if (hurry && hurryNext(hurry, awaitedTimers())) {
            await yieldToPage();
            continue;
          }
          await new Promise((resolve) => {
            wake = () => resolve(0);
            native.setTimeout(resolve, until - native.now());
          });
        }
        await yieldToPage();
        await yieldToPage();
        const spare = [...fired].filter(([, timer]) => timer.slow && !timer.needed).map(([id]) => id);
        changedSincePoll = false;
        return { pending: awaited(), spare, early: [...early], hurried: hurried.size > 0, changed, rewritten, reading: replies.isReading() };
      },
    },
  });
})();
