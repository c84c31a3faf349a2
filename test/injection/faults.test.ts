// Whose fault an exception is that comes while a message is read.
import * as codec from "@rask/protocol-codec";
import { InputBuffer } from "@rask/replication/internal-server";
import { expect, test, vi } from "vitest";
import { PeerView } from "../../packages/replication/src/send/peer-view.ts";
import { closeOf, coded, game } from "../network/support.ts";
import { virtualGame } from "../support/virtual-game.ts";
import { createOwnDetector } from "./own-detector.ts";

const fail = (error) => () => {
  throw error;
};
const SECRET = "the key is 1234";

/** Parts whose members a test can replace in mid-game. */
function replaceable() {
  const detectors = [];
  const createLossDetector = (...args) => detectors[detectors.push(createOwnDetector(...args)) - 1];
  return { detectors, parts: { codec: { ...codec }, createLossDetector } };
}

async function playUntilClosed(breakServer) {
  const { detectors, parts } = replaceable();
  const world = await virtualGame({ game, expectsErrors: true, ...parts });
  const { client, room } = await world.join({ codec, createLossDetector: createOwnDetector });
  await world.advance(200);
  breakServer({ codec: parts.codec, detector: detectors[0] });
  room.state.score++;
  client.sendInput({ jump: true });
  return { closed: await world.until(closeOf(client)), errors: world.errors };
}

test.for([
  ["taking an input", (error) => vi.spyOn(InputBuffer.prototype, "add").mockImplementation(error)],
  ["a verdict", (error) => vi.spyOn(PeerView.prototype, "settle").mockImplementationOnce(error)],
  ["the detector", (error, { detector }) => (detector.needsAck = error)],
  [
    "sending",
    (error, { detector }) => (detector.executeLostPackets = vi.fn().mockImplementationOnce(error)),
  ],
])("an exception in %s is reported, and its text stays on the server", async ([, plant]) => {
  // Bad bytes can cause this code too, but not here.
  const fault = new codec.ProtocolError("OUT_OF_RANGE", SECRET);
  const { closed, errors } = await playUntilClosed((parts) => plant(fail(fault), parts));
  expect(closed.code).toBe("SERVER_ERROR");
  expect(closed.message).not.toContain(SECRET);
  expect(errors).toEqual([fault]);
});

test.for([
  ["codec", "decode"],
  ["detector", "readHeaderOfPeerId"],
])("a %s refuses bytes by throwing, but its TypeError is a fault", async ([part, member]) => {
  for (const refusal of [new Error(SECRET), new RangeError(SECRET), SECRET]) {
    const refused = await playUntilClosed((parts) => (parts[part][member] = fail(refusal)));
    expect(refused).toEqual({ closed: coded("BAD_MESSAGE"), errors: [] });
    expect(refused.closed.message).not.toContain(SECRET);
  }
  const slip = new TypeError(SECRET);
  const slipped = await playUntilClosed((parts) => (parts[part][member] = fail(slip)));
  expect(slipped).toEqual({ closed: coded("SERVER_ERROR"), errors: [slip] });
});

test("another copy's error for bad bytes is told by its code", async () => {
  const foreign = Object.assign(new Error("The message ends too early."), { code: "TRUNCATED" });
  const { closed, errors } = await playUntilClosed(() =>
    vi.spyOn(codec.BitReader.prototype, "varInt").mockImplementationOnce(fail(foreign)),
  );
  expect([closed, errors]).toEqual([coded("BAD_MESSAGE", "too early"), []]);
});

test("an exception while the join parameters are read is the server's", async () => {
  const { join, errors } = await virtualGame({ game, expectsErrors: true });
  const fault = new Error(SECRET);
  vi.spyOn(codec.BitReader.prototype, "end").mockImplementationOnce(fail(fault));
  await expect(join()).rejects.toEqual(coded("SERVER_ERROR"));
  expect(errors).toEqual([fault]);
});

test("a codec that throws in the middle of a download ends only that connection", async () => {
  const fault = new Error(SECRET);
  let pieces = 0;
  const encode = (message) =>
    message.extOpcode === 8 && ++pieces === 2 ? fail(fault)() : codec.encode(message);
  const world = await virtualGame({ codec: { ...codec, encode }, expectsErrors: true });
  world.resources.set("level.bin", crypto.getRandomValues(new Uint8Array(20_000)));
  const { client } = await world.join();
  expect(await world.until(closeOf(client))).toEqual(coded("SERVER_ERROR"));
  expect(world.errors).toEqual([fault]);
});

test("a client's own exception is not blamed on the server", async () => {
  const { detectors, parts } = replaceable();
  const { join, until } = await virtualGame({ game, createLossDetector: createOwnDetector });
  const { client, room } = await join(parts);
  const left = new Promise((resolve) => room.on("leave", (_, cause) => resolve(cause)));
  const fault = new Error(SECRET);
  detectors[0].update = fail(fault);
  expect(await until(closeOf(client))).toMatchObject({ code: "CLIENT_ERROR", cause: fault });
  expect(await until(left)).toBe("CLIENT_ERROR");
});
