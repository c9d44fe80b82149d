// Runs in the page's own world, and holds each WebSocket message until Rote lets it go. The DevTools protocol can
// hold a request, but only watch a socket.
(() => {
  const { send, close } = WebSocket.prototype;
  /** @type {{socket?: WebSocket, decided?: (allowed: boolean) => void, closing?: unknown[]}[]} */
  const held = [];

  const sockets = {
    /**
     * Tells Rote of a message. openings.js replaces this by a function that shows the data too.
     * @type {(url: string, data: unknown) => void}
     */
    report: (url) => roteSocket(`WS ${url}`),
    /** @param {(allowed: boolean) => void} decided gets Rote's answer to the next report that has none yet */
    hold(decided) {
      held.push({ decided });
    },
    /** @param {boolean} allowed whether the oldest held message is sent or dropped */
    release(allowed) {
      held.shift()?.decided?.(allowed);
      for (let next = held[0]; next?.closing; next = held[0]) {
        held.shift();
        Reflect.apply(close, next.socket, next.closing);
      }
    },
  };
  Object.defineProperty(globalThis, Symbol.for("rote.sockets"), { value: sockets });

  WebSocket.prototype.send = new Proxy(send, {
    apply(_, socket, [given]) {
      if (socket.readyState !== WebSocket.OPEN) return send.call(socket, given);
      // The page may reuse its buffer as soon as send returns.
      const data = given instanceof ArrayBuffer || ArrayBuffer.isView(given) ? structuredClone(given) : given;
      held.push({ socket, decided: (allowed) => allowed && send.call(socket, data) });
      return sockets.report(socket.url, data);
    },
  });
  WebSocket.prototype.close = new Proxy(close, {
    apply(_, socket, closing) {
      if (held.some((message) => message.socket === socket)) held.push({ socket, closing });
      else Reflect.apply(close, socket, closing);
    },
  });
})();
