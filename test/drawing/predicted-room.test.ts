import { describe, expect, test, vi } from "vitest";
import { FROM, LANES, SEEDS, shooter, step, STRIDE, TO } from "./shooter.ts";

const CLEAN = { delayMs: 75 };
const ROOM = { room: true };
const cases = LANES.flatMap((lane) => SEEDS.map((seed) => ({ lane, seed })));

/** Fires every 11 inputs, so that two shots are in the air. `fired` has what was drawn right after each. */
function fireSome(play, count) {
  const { client, test } = play;
  const fired = [];
  let [inputs, fires] = [0, 0];
  play.input = () => ({
    fires: (fires = ++inputs % 11 === 0 && fired.length < count ? fired.length + 1 : 0),
  });
  client.on("tick", () => {
    const shots = [...client.drawn.shot.values()].filter(({ lane }) => lane === fires);
    if (fires) fired.push({ shots, x: shots[0]?.x, atMs: test.clock.now() });
  });
  return fired;
}

describe.for(cases)("on the $lane lane, seed $seed", (options) => {
  test("an own shot is drawn in the frame of its input, and exactly once in each frame after", async () => {
    const play = await shooter(options);
    const { client, hero, frames } = play;
    const prediction = client.predict(hero, step, ROOM);
    const notices = [];
    for (const name of ["appear", "disappear", "spawnRefused", "misprediction"])
      client.on(name, () => notices.push(name));
    const fired = fireSome(play, 40);
    const seen = new Map();
    let frame = 0;
    await frames(20_000, () => {
      frame++;
      for (const [id, shot] of client.drawn.shot)
        seen.set(shot.lane, [...(seen.get(shot.lane) ?? []), { frame, id, shot, x: shot.x }]);
    });

    expect(fired.map(({ shots, x }) => [shots.length, x])).toEqual(Array(40).fill([1, FROM]));
    for (const [lane, sightings] of seen) {
      const steps = sightings
        .slice(1)
        .map(({ frame, x }, at) => [frame - sightings[at].frame, x - sightings[at].x]);
      expect(
        steps.filter(([frames, way]) => frames !== 1 || way < 0 || way > 0.7 * STRIDE),
      ).toEqual([]);
      expect(new Set(sightings.map(({ shot }) => shot))).toEqual(new Set(fired[lane - 1].shots));
      expect(sightings.at(-1).x).toBeGreaterThanOrEqual(TO - 0.7 * STRIDE);
    }
    // The server's id has taken the place of the predicted one.
    expect([...seen.values()].some((sightings) => sightings.at(-1).id < 1000)).toBe(true);
    const count = (name) => notices.filter((each) => each === name).length;
    expect([
      seen.size,
      count("appear"),
      count("disappear"),
      notices.length,
      prediction.corrections,
    ]).toEqual([40, 40, 40, 80, 0]);
  });

  test("a refused shot is gone within a round trip and the interpolation delay", async () => {
    // The hero's place tells when the answer to each shot's input is here.
    function serverStep(hero, input, ...rest) {
      step(hero, { ...input, fires: input.fires % 2 ? 0 : input.fires }, ...rest);
      hero.x = input.fires || hero.x;
    }
    const play = await shooter({ ...options, serverStep });
    const { client, hero, test, room } = play;
    const [refusals, answeredAt] = [[], []];
    client.predict(hero, step, ROOM);
    client.on("change", () => {
      while (answeredAt.length <= hero.x) answeredAt.push(test.clock.now());
    });
    client.on("spawnRefused", (type, shot) => {
      const { lane } = shot;
      const isGone = ![...client.drawn.shot.values()].includes(shot);
      const usualMs = client.stats.roundTripMs + client.interpolationDelayMs;
      const overMs = test.clock.now() - fired[lane - 1].atMs - usualMs;
      refusals.push({
        type,
        lane,
        isGone,
        afterAnswerMs: test.clock.now() - answeredAt[lane],
        overMs,
      });
    });
    const fired = fireSome(play, 40);
    await test.advance(20_000);
    const expected = { type: "shot", isGone: true, afterAnswerMs: 0 };
    expect(refusals).toMatchObject(
      Array.from({ length: 20 }, (_, at) => ({ ...expected, lane: 2 * at + 1 })),
    );
    expect(room.entities.shot.size).toBe(0);
    // On a WebSocket a loss stalls the input or its answer, so that round trip is longer than the usual.
    if (options.lane === "websocket") return;
    const overMs = refusals.map((each) => each.overMs).sort((a, b) => a - b);
    // The input waits for a tick of the server, and a few answers are lost.
    expect(overMs.at(-4)).toBeLessThan(1000 / client.tickRate);
  });

  test("a ball that one player pushes for a minute needs no correction", async () => {
    const play = await shooter(options);
    const { client, hero, room, test, frames } = play;
    const ball = room.spawn("ball", { x: 30 });
    await test.until(() => client.entities.ball.size > 0);
    const prediction = client.predict(hero, step, ROOM);
    const mispredicted = vi.fn();
    client.on("misprediction", mispredicted);
    // It runs at the ball, and then rests while that comes to a stop.
    let [inputs, way, lastX] = [0, 0, ball.x];
    play.input = () => {
      const ahead = client.drawn.ball.get(ball.id)?.x ?? 0;
      return { push: ++inputs % 90 > 40 ? 0 : Math.sign(ahead - prediction.state.x) };
    };
    room.on("tick", () => {
      way += Math.abs(ball.x - lastX);
      lastX = ball.x;
    });
    await frames(60_000, () => {});
    expect([prediction.corrections, mispredicted.mock.calls]).toEqual([0, []]);
    expect(way).toBeGreaterThan(3000);
  });
});

test("a pushed ball is drawn with the hero, never goes back, and returns to the timeline", async () => {
  const play = await shooter({ network: CLEAN });
  const { client, hero, room, test, frames } = play;
  const ball = room.spawn("ball", { x: 30 });
  client.predict(hero, step, ROOM);
  await test.advance(500);
  let inputs = 0;
  play.input = () => ({ push: +(++inputs < 20) });
  const path = [];
  await frames(3000, () =>
    path.push([client.drawn.hero.get(hero.id).x, client.drawn.ball.get(ball.id).x]),
  );
  expect(path.filter(([heroX, x], at) => x - heroX < 4 || x < path[at - 1]?.[1] - 1e-9)).toEqual(
    [],
  );
  expect(path.at(-1)[1]).toBeCloseTo(ball.x);

  ball.x = 500;
  await test.until(() => client.entities.ball.get(ball.id).x === 500);
  expect(client.drawn.ball.get(ball.id).x).toBeCloseTo(path.at(-1)[1]);
  await test.advance(200);
  expect(client.drawn.ball.get(ball.id).x).toBe(500);
});

test("a misprediction names the entity, the field and both values", async () => {
  const play = await shooter({
    network: CLEAN,
    serverStep: (hero, { push }) => (hero.x -= 5 * push),
  });
  const { client, hero, room, test } = play;
  const ball = room.spawn("ball", { x: 14 });
  await test.advance(500);
  const prediction = client.predict(hero, step, ROOM);
  const heard = [];
  client.on("misprediction", (misprediction) => heard.push(misprediction));
  let inputs = 0;
  play.input = () => ({ push: +(++inputs === 1) });
  await test.advance(2000);
  expect(heard[0]).toEqual({ type: "hero", entity: hero, field: "x", predicted: 4, actual: -5 });
  expect(heard.find(({ type, field }) => type === "ball" && field === "x")).toMatchObject({
    entity: client.entities.ball.get(ball.id),
    actual: 14,
  });
  expect([client.drawn.ball.get(ball.id).x, prediction.state.x]).toEqual([14, -5]);
});

test("what a step despawns goes at once, and comes back if the server keeps it", async () => {
  const take = (_, { fires }, __, room) =>
    fires && room.entities.ball.forEach((ball) => ball.x === fires && room.despawn(ball));
  const play = await shooter({
    network: CLEAN,
    serverStep: (hero, input, ...rest) => input.fires === 1 && take(hero, input, ...rest),
  });
  const { client, hero, room, test } = play;
  for (const x of [1, 2]) room.spawn("ball", { x });
  client.predict(hero, take, ROOM);
  await test.advance(500);
  const log = [];
  for (const name of ["appear", "disappear"])
    client.on(name, (_, { x }) => log.push(`${name} ${x}`));
  for (const fires of [1, 2]) client.sendInput({ push: 0, fires });
  expect(log).toEqual(["disappear 1", "disappear 2"]);
  await test.advance(2000);
  expect(log.slice(2)).toEqual(["appear 2"]);
});

test("a step that throws is reported once, and all falls back to the server's values", async () => {
  const errors = [];
  const play = await shooter({ network: CLEAN, onError: (error) => errors.push(error.message) });
  const { client, hero, test } = play;
  const failing = (...args) => {
    step(...args);
    if (args[1].fires === 2) throw new Error("Oops.");
  };
  const { state } = client.predict(hero, failing, ROOM);
  for (const fires of [1, 0, 2, 0]) client.sendInput({ push: 1, fires });
  expect([state.x, client.drawn.shot.size, errors]).toEqual([hero.x, 0, ["Oops."]]);
  await test.advance(3000);
  client.sendInput({ push: 1, fires: 0 });
  expect([hero.x, state.x, errors]).toEqual([16, 20, ["Oops."]]);
});

test("a step gets no room unless it asks, and an unowned spawn is left to the server", async () => {
  const drop = (_, { fires }, __, room) => fires && room.spawn("ball", { x: 500 });
  const { client, hero, test } = await shooter({ network: CLEAN, serverStep: drop });
  const plain = vi.fn();
  client.predict(hero, plain);
  client.sendInput({ push: 0, fires: 0 });
  expect(plain.mock.lastCall).toHaveLength(3);

  const heard = [];
  client.predict(hero, drop, ROOM);
  for (const name of ["appear", "disappear", "spawnRefused"])
    client.on(name, () => heard.push(name));
  client.sendInput({ push: 0, fires: 1 });
  expect(client.drawn.ball.size).toBe(0);
  await test.advance(1000);
  expect([client.drawn.ball.size, heard]).toEqual([1, ["appear"]]);
});
