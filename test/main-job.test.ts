import { connect, listRooms } from "@rask/client";
import { LossDetector } from "@rask/loss-detector";
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { join, plainClient, serve } from "./support/real-game.ts";

const coded = (code) => expect.objectContaining({ code });

test("two players see each other come, move and go", async (context) => {
  const { url } = await serve(context);
  const ann = await join(context, url);
  const seen = [];
  for (const name of ["join", "playerState", "leave"]) ann.on(name, (id) => seen.push([name, id]));

  const bob = await join(context, url);
  await expect.poll(() => seen).toEqual([["join", bob.id]]);
  expect(ann.players.size).toBe(0);

  bob.setState({ x: 1.5, y: -2, status: 2 ** 32 - 1 });
  await expect.poll(() => ann.players.get(bob.id)).toEqual({ x: 1.5, y: -2, status: 2 ** 32 - 1 });
  expect(bob.players.size).toBe(0);

  await bob.close();
  await expect.poll(() => seen.map(([name]) => name)).toEqual(["join", "playerState", "leave"]);
  expect(ann.players.size).toBe(0);
});

test("a plain client written from the tables plays against a native one", async (context) => {
  const { url } = await serve(context);
  const native = await join(context, url, { room: "duel" });
  native.setState({ x: 3, y: 4, status: 5 });
  const plain = await plainClient(context, `${url}/duel`, ["tuesday", "Token-abc"]);
  expect(plain.socket.protocol).toBe("tuesday");

  plain.sendState(-1, 0.5, 9);
  await expect.poll(() => [...native.players.values()]).toEqual([{ x: -1, y: 0.5, status: 9 }]);
  native.setState({ x: 6, y: 4, status: 5 });
  await expect
    .poll(() => plain.states)
    .toEqual([
      [3, 4, 5],
      [6, 4, 5],
    ]);
  expect(plain.messages.map((message) => message.length)).toEqual([16, 16]);
});

test("the client speaks the plain protocol to a server that knows no other", async (context) => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  context.onTestFinished(() => server.close());
  const received = [];
  server.on("connection", (socket) => {
    socket.on("message", (bytes) => received.push(bytes.toString("hex")));
    socket.send(Buffer.from("0a000000" + "04000000" + "07000000" + "fffb", "hex"));
    socket.send(Buffer.from("0b000000" + "0000803f" + "00000040" + "03000000", "hex"));
  });
  await expect.poll(() => server.address()).toBeTruthy();

  const client = await join(context, `ws://127.0.0.1:${server.address().port}`, {
    protocol: "plain",
  });
  await client.loaded();
  expect(client.resources.get(7)).toMatchObject({ type: 4, data: Uint8Array.of(0xff, 0xfb) });
  await expect.poll(() => [...client.players.values()]).toEqual([{ x: 1, y: 2, status: 3 }]);
  client.setState({ x: 0, y: 0, status: 1 });
  client.setState({ x: 2, y: 1, status: 0 });
  await expect.poll(() => received).toEqual(["80000000" + "00000040" + "0000803f" + "00000000"]);
});

test("a game is played through another codec and another detector at both ends", async (context) => {
  const flip = (bytes) => Uint8Array.from(bytes, (byte) => byte ^ 0x5a);
  const signed = {
    encodedLength: (message) => codec.encodedLength(message) + 1,
    encode: (message) => Uint8Array.of(0x77, ...flip(codec.encode(message))),
    encodeInto(message, bytes, offset = 0) {
      bytes.set(signed.encode(message), offset);
      return signed.encodedLength(message);
    },
    decode(bytes) {
      if (bytes[0] !== 0x77) throw new Error("Not signed.");
      return codec.decode(flip(bytes.subarray(1)));
    },
  };
  let headersRead = 0;
  class WideDetector extends LossDetector {
    headerBytes = 10;
    addHeaderForPeerId(peer, bytes) {
      bytes.set([0xab, 0xcd]);
      return super.addHeaderForPeerId(peer, bytes, 2);
    }
    readHeaderOfPeerId(peer, bytes) {
      headersRead++;
      return bytes[0] === 0xab && super.readHeaderOfPeerId(peer, bytes, 2);
    }
  }
  const parts = { codec: signed, createLossDetector: (...args) => new WideDetector(...args) };
  const { url, server } = await serve(context, parts);
  server.resources.set("level.txt", Buffer.from("####"));

  const [ann, bob] = [await join(context, url, parts), await join(context, url, parts)];
  ann.setState({ x: 1, y: 2, status: 3 });
  await expect.poll(() => bob.players.get(ann.id)).toEqual({ x: 1, y: 2, status: 3 });
  expect(Buffer.from((await bob.load("level.txt")).data).toString()).toBe("####");
  expect(headersRead).toBeGreaterThan(0);
  await expect(connect(url)).rejects.toEqual(coded("BAD_MESSAGE"));
});

test.for(["up", "down"])(
  "the last state is repaired when its packet is dropped going %s",
  async (direction, context) => {
    const { url } = await serve(context);
    // A relay that drops the first packet with state that goes one way once it is armed.
    const relay = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    context.onTestFinished(() => relay.close());
    let [isArmed, dropped] = [false, 0];
    const forward = (to, way) => (bytes) => {
      const isLast = isArmed && bytes[1] === 1 && bytes[13] & 1;
      if (way === direction && isLast && dropped === 0) dropped++;
      else to.send(bytes);
    };
    relay.on("connection", (near) => {
      const far = new WebSocket(url, near.protocol);
      near.pause();
      far.on("open", () => near.resume());
      far.on("message", forward(near, "down")).on("close", () => near.close());
      near.on("message", forward(far, "up")).on("close", () => far.close(1000));
    });
    await expect.poll(() => relay.address()).toBeTruthy();
    const relayUrl = `ws://127.0.0.1:${relay.address().port}`;
    const [ann, bob] = [await join(context, relayUrl), await join(context, relayUrl)];

    ann.setState({ x: 1, y: 1, status: 0 });
    await expect.poll(() => bob.players.get(ann.id)?.x).toBe(1);
    isArmed = true;
    ann.setState({ x: 2, y: 1, status: 0xffffffff });
    await expect.poll(() => bob.players.get(ann.id)).toEqual({ x: 2, y: 1, status: 0xffffffff });
    expect(dropped).toBe(1);
  },
);

test("a full room and an unreachable server each have their own code", async (context) => {
  const { url, server } = await serve(context, { roomCapacity: 1 });
  await join(context, url, { room: "solo" });
  await expect(connect(url, { room: "solo" })).rejects.toEqual(coded("ROOM_FULL"));
  await server.close();
  await expect(connect(url)).rejects.toEqual(coded("UNREACHABLE"));
});

test("entities, the room's state, events and the list of rooms work over a real socket", async (context) => {
  const game = defineGame({
    state: { secondsLeft: field.uint(10) },
    entities: { coin: { x: field.float32(), value: field.uint(8) } },
    events: { chat: { text: field.string({ maxBytes: 200 }) } },
    params: { name: field.string({ maxBytes: 40 }) },
  });
  const { url } = await serve(context, {
    game,
    onRoom(room) {
      room.metadata = { map: "cave" };
      room.state.secondsLeft = 60;
      const coin = room.spawn("coin", { value: 1 });
      room.on("tick", () => (coin.x = Math.min(3, coin.x + 1)));
      room.onEvent("chat", ({ text }, { params }) =>
        room.broadcast("chat", { text: `${params.name}: ${text}` }),
      );
    },
  });
  const client = await join(context, url, { game, room: "Höhle 1", params: { name: "Zoë" } });
  const chat = [];
  client.onEvent("chat", ({ text }) => chat.push(text));
  client.send("chat", { text: "hi 👋" });

  await expect.poll(() => chat).toEqual(["Zoë: hi 👋"]);
  await expect.poll(() => [...client.entities.coin.values()]).toEqual([{ x: 3, value: 1 }]);
  expect(client.state).toEqual({ secondsLeft: 60 });
  expect(await listRooms(url)).toEqual([
    { name: "Höhle 1", players: 1, capacity: 2, locked: false, metadata: { map: "cave" } },
  ]);
});
