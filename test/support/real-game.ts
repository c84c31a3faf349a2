// Servers and clients on loopback sockets, which end with the test.
import { once } from "node:events";
import { connect } from "@rask/client";
import { createServer } from "@rask/server";
import { WebSocket } from "ws";

export async function serve(context, options = {}) {
  const server = createServer(options);
  context.onTestFinished(() => server.close());
  return { server, ...(await server.listen()) };
}

export async function join(context, url, options = {}) {
  const client = await connect(url, options);
  context.onTestFinished(() => client.close());
  return client;
}

/** A client on bare `ws` that uses none of Rask's code. */
export async function plainClient(context, url, protocols = [], options = {}) {
  const socket = new WebSocket(url, protocols, options);
  context.onTestFinished(() => socket.terminate());
  const client = {
    socket,
    messages: [],
    states: [],
    resources: [],
    closed: new Promise((resolve) => {
      socket.on("close", (code, reason) => resolve({ code, reason: reason.toString() }));
    }),
    sendState(x, y, status) {
      const bytes = Buffer.alloc(16);
      bytes[0] = 128;
      bytes.writeFloatLE(x, 4);
      bytes.writeFloatLE(y, 8);
      bytes.writeUInt32LE(status, 12);
      socket.send(bytes);
    },
  };
  socket.on("message", (bytes) => {
    client.messages.push(bytes);
    if (bytes[0] === 11) {
      client.states.push([bytes.readFloatLE(4), bytes.readFloatLE(8), bytes.readUInt32LE(12)]);
    } else if (bytes[0] === 10) {
      const [type, id] = [bytes.readUInt32LE(4), bytes.readUInt32LE(8)];
      client.resources.push({ type, id, data: bytes.subarray(12) });
    }
  });
  await once(socket, "open");
  socket.on("error", () => {});
  return client;
}
