// `ws` hangs up when 60 of its pongs wait to be written, which on TLS takes a turn.
import { once } from "node:events";
import { createServer } from "@rask/server";
import { expect, test } from "vitest";
import { png } from "../../packages/resource-formats/test/fixtures.ts";
import { loopbackCertificate } from "../support/certificate.ts";
import { plainClient } from "../support/real-game.ts";

async function serveSixMegabytes(context, tls) {
  const server = createServer({ roomCapacity: 10 });
  context.onTestFinished(() => server.close());
  server.resources.set("map.png", Buffer.concat([png(), Buffer.alloc(6e6)]));
  return (await server.listen({ tls })).url;
}

test("a plain ws client downloads 6 MB over wss:", async (context) => {
  const { cert, key } = loopbackCertificate(context);
  const url = await serveSixMegabytes(context, { cert, key });
  for (let count = 0; count < 3; count++) {
    const { socket, closed } = await plainClient(context, url, [], { ca: cert });
    // The server's pings pile up while a client is busy.
    socket.pause();
    setTimeout(() => socket.resume(), 50);
    expect(await Promise.race([closed, once(socket, "message").then(() => "whole")])).toBe("whole");
  }
});

test("few pings are unanswered, also if a client answers only the newest", async (context) => {
  const url = await serveSixMegabytes(context);
  const { socket } = await plainClient(context, url, [], { autoPong: false });
  const unanswered = [];
  let most = 0;
  socket.on("ping", (data) => (most = Math.max(most, unanswered.push(data))));
  const timer = setInterval(
    () => unanswered.length && socket.pong(unanswered.splice(0).at(-1)),
    20,
  );
  context.onTestFinished(() => clearInterval(timer));
  await once(socket, "message");
  expect(most).toBeLessThanOrEqual(16);
});
