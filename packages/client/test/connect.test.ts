import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { connect } from "../src/node.ts";

const coded = (code) => expect.objectContaining({ name: "RaskError", code });

test("a server that never answers is unreachable after timeoutMs", async (context) => {
  const server = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  context.onTestFinished(() => server.close());
  await once(server, "listening");
  const url = `ws://127.0.0.1:${server.address().port}`;
  await expect(connect(url, { timeoutMs: 50 })).rejects.toEqual(coded("UNREACHABLE"));
});

test.for([
  ["no URL", {}, "BAD_OPTION"],
  ["ws://127.0.0.1:1", { room: ".." }, "BAD_ROOM_NAME"],
  ["ws://127.0.0.1:1", { resumeToken: "stale" }, "SEAT_GONE"],
  ["ws://127.0.0.1:1", { protocol: "plain", token: "two words" }, "BAD_OPTION"],
])("%s with %o is refused before anything is sent", async ([url, options, code]) => {
  await expect(connect(url, options)).rejects.toEqual(coded(code));
});
