// Runs after sockets.js, in the pages and workers of a session that holds every request. It shows Rote the data of each
// WebSocket message, and holds the opening of a socket to another host, since an address can carry data too.
(() => {
  const NativeSocket = WebSocket;
  const sockets = Reflect.get(globalThis, Symbol.for("rote.sockets"));
  if (sockets.holdsOpenings) return;
  sockets.holdsOpenings = true;

  // Rote could hold nothing that these send. A page that finds them missing falls back on a WebSocket.
  Reflect.deleteProperty(globalThis, "WebSocketStream");
  Reflect.deleteProperty(globalThis, "WebTransport");

  /**
   * Returns a message's data as text.
   * @param {unknown} data
   * @returns {Promise<string>}
   */
  async function textOf(data) {
    if (data instanceof Blob) return data.text().catch(() => "");
    if (data instanceof ArrayBuffer || ArrayBuffer.isView(data)) return new TextDecoder().decode(data);
    return String(data);
  }

  let lastReport = Promise.resolve();

  /**
   * Tells Rote of a message or an opening. Reading a Blob takes time, and reports must keep their order.
   * @param {string} method "WS" for a message, and "GET" for an opening
   * @param {string} url
   * @param {unknown} data
   */
  function report(method, url, data) {
    lastReport = lastReport.then(async () => roteSocket(`${method} ${url}\n${await textOf(data)}`));
  }
  sockets.report = report.bind(null, "WS");

  const eventTypes = ["open", "message", "error", "close"];
  const abnormalClosure = 1006;

  /**
   * What is known of a socket that connects only when Rote has allowed it. A real WebSocket connects as soon as it is
   * made, so the page gets an EventTarget with a WebSocket's prototype.
   * @typedef {object} Connection
   * @property {Record<string, any>} unopened what answers for the real socket until there is one
   * @property {WebSocket} [real]
   */

  /** @type {WeakMap<object, Connection>} */
  const connections = new WeakMap();

  /**
   * Returns the members of a socket that has not connected yet.
   * @param {string} url
   */
  function unopenedSocket(url) {
    return {
      url,
      /** @type {number} */
      readyState: NativeSocket.CONNECTING,
      protocol: "",
      extensions: "",
      bufferedAmount: 0,
      binaryType: "blob",
      send() {
        if (this.readyState === NativeSocket.CONNECTING) throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
      },
      close() {
        if (this.readyState === NativeSocket.CONNECTING) this.readyState = NativeSocket.CLOSING;
      },
    };
  }

  /**
   * Has a member of WebSocket's prototype serve held sockets too.
   * @param {string} name
   */
  function forwardMember(name) {
    const member = Object.getOwnPropertyDescriptor(NativeSocket.prototype, name) ?? {};
    for (const kind of /** @type {const} */ (["value", "get", "set"])) {
      if (!member[kind]) continue;
      member[kind] = new Proxy(member[kind], {
        apply(native, socket, given) {
          const connection = connections.get(socket);
          if (!connection) return Reflect.apply(native, socket, given);
          // The page's handlers stay with the held socket, which is the target that they expect.
          if (connection.real && !name.startsWith("on")) return Reflect.apply(native, connection.real, given);
          if (kind === "value") return connection.unopened[name]();
          if (kind === "set") connection.unopened[name] = given[0];
          return connection.unopened[name] ?? null;
        },
      });
    }
    Object.defineProperty(NativeSocket.prototype, name, member);
  }
  Object.keys(unopenedSocket("")).forEach(forwardMember);
  eventTypes.forEach((type) => forwardMember(`on${type}`));

  /**
   * Connects a held socket, and reports whether that has begun.
   * @param {EventTarget} socket
   * @param {Connection} connection
   * @param {string[]} protocols
   */
  function connect(socket, connection, protocols) {
    if (connection.unopened.readyState !== NativeSocket.CONNECTING) return false;
    try {
      connection.real = new NativeSocket(connection.unopened.url, protocols);
    } catch {
      return false;
    }
    connection.real.binaryType = connection.unopened.binaryType;
    for (const type of eventTypes) {
      // An event that is being dispatched cannot be dispatched again, so the page gets a copy.
      connection.real.addEventListener(type, (event) => socket.dispatchEvent(Reflect.construct(event.constructor, [type, event])));
    }
    return true;
  }

  /**
   * Returns a socket that connects when Rote allows it, and otherwise fails like one whose host cannot be reached.
   * @param {string} url
   * @param {string[]} protocols
   * @param {Function} pagesClass WebSocket, or a class of the page's that extends it
   */
  function holdSocket(url, protocols, pagesClass) {
    const socket = Reflect.construct(EventTarget, [], pagesClass);
    /** @type {Connection} */
    const connection = { unopened: unopenedSocket(url) };
    connections.set(socket, connection);
    for (const type of eventTypes) {
      socket.addEventListener(type, (/** @type {Event} */ event) => connection.unopened[`on${type}`]?.call(socket, event));
    }
    sockets.hold((/** @type {boolean} */ allowed) => {
      if (allowed && connect(socket, connection, protocols)) return;
      connection.unopened.readyState = NativeSocket.CLOSED;
      socket.dispatchEvent(new Event("error"));
      socket.dispatchEvent(new CloseEvent("close", { code: abnormalClosure }));
    });
    report("GET", url, protocols.join(" "));
    return socket;
  }

  globalThis.WebSocket = new Proxy(NativeSocket, {
    construct(_, [address, protocols = []], pagesClass) {
      const url = new URL(address, globalThis.document?.baseURI ?? location.href);
      // A socket to the page's own host tells that host nothing new.
      if (url.host === location.host) return Reflect.construct(NativeSocket, [url, protocols], pagesClass);
      return holdSocket(url.href.replace(/^http/, "ws"), [protocols].flat(), pagesClass);
    },
  });
  NativeSocket.prototype.constructor = WebSocket;
})();
