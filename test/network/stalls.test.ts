// Node runs a due timer before it reads its sockets, so a stall must not use a timeout up.
import { once } from "node:events";
import { connect as connectTcp } from "node:net";
import { expect, test } from "vitest";
import { join, serve } from "../support/real-game.ts";

const limits = { handshakeMs: 400 };
const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 420);

test("a stall of the server does not time out a socket whose request is waiting", async (context) => {
  const { port, url } = await serve(context, { limits });
  const socket = connectTcp(port, "127.0.0.1");
  context.onTestFinished(() => void socket.destroy());
  // Sockets are accepted in order.
  await join(context, url);
  await new Promise(setImmediate);
  socket.write("GET / HTTP/1.1\r\nHost: loopback\r\n\r\n");
  stall();
  expect(`${await once(socket, "data")}`).toMatch(/^HTTP/);
});

test("nor a client whose `authenticate` has its answer waiting", async (context) => {
  const authenticate = async () => {
    stall();
    await new Promise((resolve) => setTimeout(resolve, 1));
    return true;
  };
  const { url } = await serve(context, { limits, authenticate });
  expect((await join(context, url)).status).toBe("connected");
});
