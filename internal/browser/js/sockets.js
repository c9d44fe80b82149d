// Runs in the page's own world, and holds each WebSocket message until Rote lets it go. The DevTools protocol can
// hold a request, but only watch a socket.
(() => {
  const { send, close } = WebSocket.prototype;
  /** @type {{socket: WebSocket, data?: any, closing?: unknown[]}[]} */
  const held = [];

  WebSocket.prototype.send = new Proxy(send, {
    apply(_, socket, [data]) {
      if (socket.readyState !== WebSocket.OPEN) return send.call(socket, data);
      // The page may reuse its buffer as soon as send returns.
      held.push({ socket, data: data instanceof ArrayBuffer || ArrayBuffer.isView(data) ? structuredClone(data) : data });
      return roteSocket(socket.url);
    },
  });
  WebSocket.prototype.close = new Proxy(close, {
    apply(_, socket, closing) {
      if (held.some((message) => message.socket === socket)) held.push({ socket, closing });
      else Reflect.apply(close, socket, closing);
    },
  });

  Object.defineProperty(window, Symbol.for("rote.sockets"), {
    value: {
      /** @param {boolean} allowed whether the oldest held message is sent or dropped */
      release(allowed) {
        const message = held.shift();
        if (message && allowed) send.call(message.socket, message.data);
        for (let next = held[0]; next?.closing; next = held[0]) {
          held.shift();
          Reflect.apply(close, next.socket, next.closing);
        }
      },
    },
  });
})();
