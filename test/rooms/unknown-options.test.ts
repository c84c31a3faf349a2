import { createServer as createHttpServer } from "node:http";
import { createServer, defineGame } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({ events: { hi: {} } });
const idleSocket = () => ({ send() {}, close() {} });
const state = { x: 0, y: 0, status: 0 };

async function warningsOf(call) {
  const warnings = [];
  const logger = { debug() {}, info() {}, error() {}, warn: (_, text) => warnings.push(text) };
  const { join, server } = await virtualGame({ game, logger });
  const given = { server, ...(await join({ listen: (client) => client.onEvent("hi", () => {}) })) };
  await call(given);
  await call(given);
  await server.close();
  return warnings;
}

test.for([
  ["filtre", ({ room }) => room.setInterest({ radius: 5, filtre: () => true })],
  ["exept", ({ room, player }) => room.broadcast("hi", {}, { exept: player })],
  ["except", ({ room, player }) => room.broadcast("hi", {}, { except: [player] })],
  ["reliable", ({ player }) => player.send("hi", {}, { reliable: false })],
  ["jump", ({ player }) => player.setState(state, { jump: true })],
  ["kind", ({ server }) => server.resources.set("a.txt", Buffer.from("a"), { kind: "file" })],
  ["hostname", ({ server }) => server.listen({ hostname: "127.0.0.1" })],
  ["prefix", ({ server }) => server.attach(createHttpServer(), { prefix: "/play" })],
  ["ip", ({ server }) => server.accept(idleSocket(), { ip: "10.0.0.1" })],
  ["graceMS", ({ server }) => server.close({ graceMS: 5 })],
  ["graceMs", ({ server }) => server.close(5)],
])("one warning names %s", async ([name, call]) => {
  expect(await warningsOf(call)).toEqual([expect.stringContaining(name)]);
});

test("right options get no warning", async () => {
  const warnings = await warningsOf(async ({ server, room, player }) => {
    room.setInterest({ radius: 5, focus: () => state });
    room.setInterest(Object.assign(() => true, { note: 1 }));
    room.broadcast("hi", {}, { except: player });
    room.broadcast("hi", {}, { except: undefined });
    player.setState(state, { teleport: true });
    server.resources.set("a.txt", Buffer.from("a"), { type: "file", id: 9 });
    // As a signal's listener.
    await server.close("SIGTERM");
  });
  expect(warnings).toEqual([]);
});

test.for([
  ["authenticat", { authenticat() {} }],
  ["resumeMS", { limits: { resumeMS: 1 } }],
  ["ignored", { resources: { folder: ".", ignored: [] } }],
])("createServer refuses %s, which could leave a server open", ([name, options]) => {
  const message = expect.stringContaining(`"${name}"`);
  expect(() => createServer(options)).toThrow(
    expect.objectContaining({ code: "BAD_OPTION", message }),
  );
});
