import { createRandom } from "@rask/netsim";
import { defineGame, field } from "@rask/server";
import { describe, expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const coordinate = field.fixed({ min: -50_000, max: 50_000, step: 0.01 });
const game = defineGame({
  entities: {
    hero: { x: coordinate, speed: field.float32(), score: field.uint(16) },
    target: { x: coordinate },
  },
  input: {
    push: field.fixed({ min: -1, max: 1, step: 0.1 }),
    serial: field.uint(16),
    aim: coordinate,
    fire: field.bool(),
  },
});
const IDLE = { push: 0, serial: 0, aim: 0, fire: false };
const FRAME_MS = 1000 / 60;

function step(hero, input, seconds) {
  hero.speed += (200 * input.push - hero.speed) * 10 * seconds;
  hero.x += hero.speed * seconds;
}

// A round trip of 150 ms on average, with jitter and 10% loss each way.
const bad = { delayMs: 60, jitterMs: 30, loss: 0.1 };

async function playing(links, seed = 1, limits = { rewindMs: 500 }) {
  const world = await virtualGame({ game, limits }, seed * 100);
  const { client, room, player, network } = await world.join(links);
  const hero = room.spawn("hero", { owner: player.id });
  const applied = [];
  const onInput = [];
  room.on("tick", (seconds) => {
    for (let input; (input = player.nextInput());) {
      applied.push(input.serial);
      step(hero, input, seconds);
      for (const listener of onInput) listener(input);
    }
  });
  await world.until(
    () => client.entities.hero.size > 0 && (!links.lane || client.lane === "datagram"),
  );
  const mine = client.entities.hero.get(hero.id);
  return {
    ...world,
    client,
    network,
    room,
    player,
    hero,
    mine,
    applied,
    onInput,
    prediction: client.predict(mine, step),
  };
}

describe.for([
  ["the datagram lane", { socket: { delayMs: 75 }, lane: bad }],
  ["the WebSocket", { socket: bad }],
])("on %s", ([, links]) => {
  test("an input moves the local entity in the same frame", async () => {
    const { client, mine, prediction, clock } = await playing(links);
    client.sendInput({ ...IDLE, push: 1 });
    expect(prediction.state.x).toBe(2.22);
    expect(mine.x).toBe(0);
    clock.advance(1);
    expect(client.interpolated(mine).x).toBeGreaterThan(0);
  });

  test.for([1, 2, 3])(
    "a minute of play applies each input once and needs no correction, seed %i",
    async (seed) => {
      const { client, room, hero, applied, prediction, clock } = await playing(links, seed);
      const random = createRandom(seed);
      let serial = 0;
      const stopScoring = room.every(1000, () => hero.score++);
      const stop = client.on("tick", () =>
        client.sendInput({ ...IDLE, push: 2 * random() - 0.9, serial: serial++ }),
      );
      clock.advance(60_000);
      stop();
      stopScoring();
      clock.advance(3000);
      expect(serial).toBeGreaterThan(1700);
      expect(applied).toEqual(Array.from({ length: serial }, (_, at) => at));
      expect(prediction.corrections).toBe(0);
      expect({ ...prediction.state }).toEqual({ ...hero });
    },
  );

  test("a push by the server is taken up smoothly and without overshoot", async () => {
    const { client, hero, mine, prediction, clock } = await playing(links);
    client.on("tick", () => client.sendInput(IDLE));
    clock.advance(2000);
    hero.x += 100;
    const drawn = Array.from({ length: 180 }, () => {
      clock.advance(FRAME_MS);
      return client.interpolated(mine).x;
    });
    const moves = drawn.slice(1).map((x, at) => x - drawn[at]);
    expect(Math.min(...moves)).toBeGreaterThanOrEqual(0);
    expect(Math.max(...moves)).toBeLessThan(20);
    expect(Math.max(...drawn)).toBeLessThanOrEqual(100);
    expect(drawn.at(-1)).toBeCloseTo(100, 2);
    expect(prediction.corrections).toBe(1);
  });

  test("a client that sends at twice the rate gains nothing", async () => {
    const { client, room, applied, clock } = await playing(links);
    client.on("tick", () => [1, 2].forEach(() => client.sendInput({ ...IDLE, push: 1 })));
    const start = room.tick;
    clock.advance(20_000);
    expect(applied.length).toBeGreaterThan(500);
    expect(applied.length).toBeLessThanOrEqual(room.tick - start);
    expect(client.status).toBe("connected");
  });
});

/** The shares of shots that hit a fast target, with and without rewinding. */
async function shoot(links, seed, limits) {
  const { client, room, player, onInput, clock } = await playing(links, seed, limits);
  const target = room.spawn("target");
  room.on("tick", () => (target.x = 400 * Math.sin(room.tick / 40)));
  let drawn;
  client.on("tick", () => client.sendInput({ ...IDLE, aim: drawn?.x ?? 0, fire: !!drawn }));
  clock.advance(3000);
  const hits = { shots: 0, rewound: 0, present: 0 };
  onInput.push(({ aim, fire }) => {
    if (!fire) return;
    const [seen] = room.rewind(player, [target]);
    hits.shots++;
    hits.rewound += Math.abs(seen.x - aim) < 12;
    hits.present += Math.abs(target.x - aim) < 12;
  });
  for (let frame = 0; frame < 3600; frame++) {
    drawn = client.interpolated(client.entities.target.get(target.id));
    clock.advance(FRAME_MS);
  }
  expect(hits.shots).toBeGreaterThan(1700);
  return { rewound: hits.rewound / hits.shots, present: hits.present / hits.shots };
}

test.for([1, 2, 3])(
  "shots at a target as drawn hit with rewind and miss without, seed %i",
  async (seed) => {
    const { rewound, present } = await shoot({ socket: { delayMs: 75 }, lane: bad }, seed);
    expect(rewound).toBeGreaterThanOrEqual(0.99);
    expect(present).toBeLessThan(0.2);
  },
);

test("they hit on a WebSocket that stalls too, given the history for it", async () => {
  const { rewound, present } = await shoot({ socket: bad }, 1, { rewindMs: 1500 });
  expect(rewound).toBeGreaterThanOrEqual(0.99);
  expect(present).toBeLessThan(0.2);
});

test("a claim outside the history is clamped, and the present is not touched", async () => {
  const { client, room, player, clock } = await playing({ socket: { delayMs: 400 } }, 1, {});
  const target = room.spawn("target");
  room.on("tick", () => (target.x = room.tick));
  client.on("tick", () => client.sendInput(IDLE));
  clock.advance(3000);
  const [seen] = room.rewind(player, room.entities.target.values());
  expect(seen).toEqual({ id: target.id, owner: undefined, x: room.tick - 7.5 });
  seen.x = 0;
  expect(target.x).toBe(room.tick);
});

test("the input buffer grows with jitter and drains after a short stall", async () => {
  const waitOf = async (socket) => {
    const { client, applied, clock } = await playing({ socket });
    let serial = 0;
    client.on("tick", () => client.sendInput({ ...IDLE, serial: serial++ }));
    clock.advance(12_000);
    return serial - 1 - applied.at(-1);
  };
  const calm = await waitOf({ delayMs: 100 });
  expect(calm).toBeLessThanOrEqual(6);
  expect(await waitOf({ delayMs: 1, jitterMs: 300 })).toBeGreaterThan(calm + 2);

  const { client, network, applied, clock } = await playing({
    socket: { delayMs: 100, stallMs: 450 },
  });
  let serial = 0;
  client.on("tick", () => client.sendInput({ ...IDLE, serial: serial++ }));
  clock.advance(3000);
  network.websocket.links.outgoing.dropNext();
  clock.advance(1000);
  expect(serial - applied.length).toBeGreaterThan(calm + 8);
  clock.advance(10_000);
  expect(serial - applied.length).toBeLessThanOrEqual(calm + 1);
});

test("a wall that only the server knows stops the prediction, though nothing changes there", async () => {
  const { client, hero, onInput, prediction, clock } = await playing({
    socket: { delayMs: 75 },
    lane: bad,
  });
  onInput.push(() => Object.assign(hero, { x: 0, speed: 0 }));
  const stop = client.on("tick", () => client.sendInput({ ...IDLE, push: 1 }));
  clock.advance(3000);
  stop();
  clock.advance(2000);
  expect(prediction.state.x).toBe(0);
});

test("predicting another's entity is an error that says so", async () => {
  const { client, room, clock } = await playing({ socket: {} });
  const { id } = room.spawn("hero");
  clock.advance(200);
  expect(() => client.predict(client.entities.hero.get(id), step)).toThrow(
    expect.objectContaining({ code: "NOT_OWNER", message: expect.stringContaining("owner") }),
  );
});
