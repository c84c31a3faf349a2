import { defineGame, field } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { describe, expect, test, vi } from "vitest";
import { FRAME_MS, FROM, LANES, SEEDS, shooter, STRIDE, TO } from "./shooter.ts";

const CLEAN = { delayMs: 75 };

/** The server fires twice a second. Gives where each shot was drawn, frame by frame. */
async function watchShots({ room, client, frames }, count) {
  const paths = new Map();
  let fired = 0;
  room.every(500, () => fired < count && room.spawn("shot", { x: FROM - STRIDE, lane: ++fired }));
  await frames(500 * count + 3000, () => {
    for (const shot of client.drawn.shot.values())
      paths.set(shot, [...(paths.get(shot) ?? []), shot.x]);
  });
  return [...paths.values()];
}

describe.for(LANES)("on the %s lane", (lane) => {
  test.for(SEEDS)(
    "a shot is drawn from its first position to its last, and never waits at its start (seed %i)",
    async (seed) => {
      const play = await shooter({ lane, seed });
      const received = [];
      play.client.each("shot", (shot) => {
        const ends = (received[shot.lane - 1] = [shot.x]);
        return () => ends.push(shot.x);
      });
      const paths = await watchShots(play, 40);
      // A frame is half a tick, and a picture that catches up goes twice as fast.
      const covers = (path, [first, last]) =>
        path[0] <= first + 1.1 * STRIDE && path.at(-1) >= last - STRIDE;
      expect(paths).toHaveLength(40);
      expect(
        paths.flatMap((path, at) => (covers(path, received[at]) ? [] : [[path, received[at]]])),
      ).toEqual([]);
      // A place that is lost, or overtaken in a long stall, is never sent again.
      expect(paths.filter((path) => covers(path, [FROM, TO])).length).toBeGreaterThanOrEqual(36);
      expect(paths.filter((path) => path[1] <= path[0])).toEqual([]);
      expect(paths.filter((path) => path.some((x, at) => x < path[at - 1]))).toEqual([]);
    },
  );
});

test("on a clean link a shot moves evenly, and its event comes as it disappears", async () => {
  const play = await shooter({ network: CLEAN });
  const { room, client, test } = play;
  const log = [];
  const note = (what) => log.push([what, Math.round(test.clock.now())]);
  for (const name of ["spawn", "appear", "despawn", "disappear"])
    client.on(name, (type) => type === "shot" && note(name));
  client.onEvent("boom", () => note("boom"));
  client.onEvent("boom", () => note("drawn boom"), { drawn: true });
  client.onEvent("boom", () => note("removed"), { drawn: true })();
  let had = 0;
  room.on("tick", () => {
    if (had > (had = room.entities.shot.size)) room.broadcast("boom", { lane: 1 });
  });

  const [path] = await watchShots(play, 1);
  const steps = path
    .slice(1)
    .map((x, at) => x - path[at])
    .slice(0, -3);
  expect([path[0] < FROM + STRIDE / 2, path.at(-1)]).toEqual([true, TO]);
  for (const step of steps) expect(step).toBeCloseTo(STRIDE / 2, 0);
  const at = Object.fromEntries(log);
  expect(log.map(([what]) => what)).toEqual([
    "spawn",
    "appear",
    "despawn",
    "boom",
    "drawn boom",
    "disappear",
  ]);
  expect(Math.abs(at.appear - at.spawn - client.interpolationDelayMs)).toBeLessThan(5);
  expect(at["drawn boom"]).toBe(at.disappear);
});

test("in a room that stands still, entities and events come after the delay", async () => {
  const { room, client, test } = await shooter({ network: CLEAN, sendsInputs: false });
  const log = [];
  const note = (what) => () => void log.push([what, test.clock.now()]);
  const stop = client.each("ball", () => (note("appear")(), note("disappear")), { drawn: true });
  client.onEvent("boom", note("boom"), { drawn: true });
  let ball;
  for (const act of [
    () => (ball = room.spawn("ball")),
    () => room.broadcast("boom", { lane: 0 }),
    () => room.despawn(ball),
  ]) {
    const startMs = test.clock.now();
    act();
    await test.advance(2000);
    expect(log.at(-1)[1] - startMs - 75).toSatisfy((ms) => ms > 60 && ms < 110);
  }
  expect(log.map(([what]) => what)).toEqual(["appear", "boom", "disappear"]);
  stop();
});

test("a drawn entity is one object with the values that interpolated gives, of every kind", async () => {
  const point = field.struct({ x: field.float32(), name: field.string({ maxBytes: 8 }) });
  const game = defineGame({
    entities: {
      thing: {
        x: field.float64(),
        turn: field.angle(),
        count: field.uint(16),
        at: point,
        maybe: field.optional(point),
        items: field.array(field.uint(8), { maxLength: 2 }),
        raw: field.bytes({ maxBytes: 1 }),
        hidden: field.private(field.float32()),
      },
    },
  });
  const onRoom = (room) => {
    const thing = room.spawn("thing", { owner: 99 });
    room.on("tick", () => {
      const { tick: n } = room;
      const at = { x: n, name: `${n}` };
      Object.assign(thing, {
        x: n * n,
        turn: n,
        count: n,
        at,
        maybe: n % 9 < 5 ? at : null,
        items: [n],
        raw: Uint8Array.of(n),
        hidden: n,
      });
      if (n % 13 === 0) room.teleport(thing);
    });
  };
  const test = await createTestServer({ game, onRoom });
  const client = await test.connect();
  await test.until(() => client.drawn.thing.size > 0);
  const [[drawn], [received]] = [client.drawn.thing.values(), client.entities.thing.values()];
  const { at } = drawn;
  for (let frame = 0; frame < 100; frame++) {
    await test.advance(FRAME_MS);
    expect({ ...drawn, id: drawn.id, owner: drawn.owner }).toEqual(client.interpolated(received));
  }
  expect([client.drawn.thing.get(received.id) === drawn, drawn.at === at]).toEqual([true, true]);
});

describe("when news is late", () => {
  /** Where a rolling ball is drawn before, in and after an outage of 400 ms. */
  async function throughOutage(extrapolateMs) {
    const { room, client, test, frames } = await shooter({
      lane: "datagram",
      network: CLEAN,
      extrapolateMs,
    });
    const ball = room.spawn("ball", { x: 100 });
    room.on("tick", () => (ball.x += 3));
    const path = [];
    const draw = () => path.push(client.drawn.ball.get(ball.id)?.x);
    await frames(500, draw);
    test.networkOf(client).datagrams.set({ ...CLEAN, loss: 1 });
    await frames(400, () => {});
    const [received, drawn] = [
      client.entities.ball.get(ball.id).x,
      client.drawn.ball.get(ball.id).x,
    ];
    test.networkOf(client).datagrams.set(CLEAN);
    path.length = 0;
    await frames(1000, draw);
    return { beyond: drawn - received, goesBack: path.some((x, at) => x < path[at - 1]) };
  }

  test("an entity stands still, unless its type asks to go on for a while", async () => {
    expect(await throughOutage({ shot: 100 })).toEqual({ beyond: 0, goesBack: false });
    expect(await throughOutage({ ball: 100 })).toEqual({
      beyond: expect.closeTo(9),
      goesBack: false,
    });
  });

  test("one that has only stopped comes back to its place", async () => {
    const { room, client, test } = await shooter({
      network: CLEAN,
      sendsInputs: false,
      extrapolateMs: { ball: 100 },
    });
    const ball = room.spawn("ball");
    room.after(
      500,
      room.on("tick", () => (ball.x += 3)),
    );
    void client.drawn;
    await test.advance(1000);
    expect(client.drawn.ball.get(ball.id).x).toBe(ball.x);
  });

  test("a bad limit is refused, and an unknown type is warned of", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    await expect(shooter({ extrapolateMs: { ball: Infinity } })).rejects.toMatchObject({
      code: "BAD_OPTION",
    });
    await shooter({ extrapolateMs: { bal: 100 }, network: CLEAN });
    expect(warn.mock.calls).toEqual([[expect.stringContaining('"bal"')]]);
  });
});
