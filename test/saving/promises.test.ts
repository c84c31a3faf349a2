// A busy room is stopped and restored at seeded moments, in virtual time.
import { createRandom } from "@rask/netsim";
import { createTestServer } from "@rask/testing";
import { expect, test } from "vitest";
import { move, optionsOf } from "./busy-game.ts";

const SEEDS = Array.from({ length: Number(process.env.RASK_SEEDS ?? 6) }, (_, at) => at + 1);
const NOISE = ((random) => Uint8Array.from({ length: 400_000 }, () => random() * 256))(
  createRandom(1),
);
const upTo = (count) => Array.from({ length: count }, (_, at) => at + 1);
const rises = (numbers) => numbers.every((n, at) => at === 0 || n > numbers[at - 1]);
const plain = (entities) =>
  [...entities.values()].map((each) => ({ ...each, id: each.id })).sort((a, b) => a.id - b.id);

async function play(seed, lane, restartOf) {
  const random = createRandom(seed);
  const network = { delayMs: 30, jitterMs: 10, bytesPerSecond: 200_000 };
  const datagramNetwork = { delayMs: 30, jitterMs: 10, loss: 0.1 };
  const test = await createTestServer(optionsOf(), {
    seed,
    store: true,
    lane,
    network,
    datagramNetwork,
  });
  const serveNoise = () => test.server.resources.set("noise.bin", NOISE);
  serveNoise();
  let isOver = false;
  const players = [];
  for (let count = 0; count < 3; count++) {
    const client = await test.connect({ room: "r" });
    const own = {
      client,
      up: 0,
      down: [],
      asked: 0,
      answers: new Map(),
      inputs: 0,
      notices: [],
      ids: new Map(),
    };
    players.push(own);
    for (const name of ["rollback", "close", "error"])
      client.on(name, (why) => own.notices.push(why?.code ?? name));
    client.onEvent("down", ({ n }) => own.down.push(n));
    client.each(
      "hero",
      (hero) => void (hero.owner === client.id && (own.prediction = client.predict(hero, move))),
    );
    client.on("spawn", (type, { id, born }) =>
      own.ids.set(id, [...(own.ids.get(id) ?? []), `${type} ${born}`]),
    );
    client.on("tick", () => {
      if (isOver) return;
      if (client.status === "connected") client.sendInput({ n: ++own.inputs });
      if (random() < 0.3)
        client.send("up", { n: ++own.up, pad: "z".repeat(random() < 0.1 ? 2500 : 0) });
      if (random() > 0.15) return;
      const [n, saves] = [++own.asked, random() < 0.5];
      const note = (outcome) => own.answers.set(n, { saves, outcome });
      client.request("earn", { n, saves }).then(
        ({ n: same }) => note(same === n),
        ({ code }) => note(code),
      );
    });
  }
  await test.advance(300);

  // The last player is away through the first two restarts.
  const away = test.networkOf(players[2].client);
  away.offline = true;
  test.cut(players[2].client);
  for (let round = 0; round < 5; round++) {
    await test.advance(random() < 0.4 ? random() * 200 : random() * 1500);
    if (round === 2) away.offline = false;
    await test.restart({ downMs: random() * 300, ...restartOf(round, random) });
    serveNoise();
  }
  await test.until(() => players.every(({ client }) => client.status === "connected"));
  await test.advance(1000);
  const room = test.server.rooms.get("r");
  room.data.isOver = isOver = true;
  await test.advance(6000);

  for (const { client, prediction, ids, asked, answers } of players) {
    const hero = [...client.entities.hero.values()].find(({ owner }) => owner === client.id);
    const real = room.entities.hero.get(hero.id);
    expect([client.status, client.lane, client.seats.size]).toEqual(["connected", lane, 3]);
    expect([client.state.ticks, client.state.log]).toEqual([room.state.ticks, [...room.state.log]]);
    expect(plain(client.entities.spark)).toEqual(
      plain(room.entities.spark).map(({ id, born }) => ({ id, born })),
    );
    expect([hero.x, hero.gold, prediction.state.x]).toEqual([real.x, real.gold, real.x]);
    expect([...hero.bag]).toEqual([...real.bag].map(([key, { n }]) => [key, { n }]));
    expect(client.interpolated(hero).x).toBe(real.x);
    expect(Math.abs(client.tick - room.tick)).toBeLessThan(10);
    expect(Buffer.from(client.resource("noise.bin").data).equals(NOISE)).toBe(true);
    // An id that comes twice is the same entity, back from a save.
    expect([...ids.values()].filter((spawns) => new Set(spawns).size > 1)).toEqual([]);
    expect(answers.size).toBe(asked);
  }
  const accounts = players.map((own) => [own, room.data.accounts.get(own.client.id)]);
  await test.close();
  return accounts;
}

const cases = ["websocket", "datagram"].flatMap((lane) => SEEDS.map((seed) => [lane, seed]));

test.for(cases)(
  "a shutdown loses and repeats nothing (%s, seed %i)",
  async ([lane, seed]) => {
    // Every other seed has the definition grow and shrink as well.
    const restartOf = (round) => ({ serverOptions: optionsOf(seed % 2 === 0 && round % 2 === 0) });
    for (const [own, account] of await play(seed, lane, restartOf)) {
      expect(own.notices).toEqual(["CLOSED"]);
      expect(own.down).toEqual(upTo(account.down));
      expect(account.up).toEqual(upTo(own.up));
      expect(account.earned).toEqual(upTo(own.asked));
      expect([...own.answers.values()].filter(({ outcome }) => outcome !== true)).toEqual([]);
      expect(account.inputs).toEqual(upTo(own.inputs));
    }
  },
  60_000,
);

test.for(cases)(
  "a crash goes back to a save, and says so (%s, seed %i)",
  async ([lane, seed]) => {
    const restartOf = (round, random) => ({ crash: round === 0 || random() < 0.6 });
    for (const [own, account] of await play(seed, lane, restartOf)) {
      expect(new Set(own.notices)).toEqual(new Set(["rollback", "CLOSED"]));
      expect([account.up, account.earned, account.inputs].map(rises)).toEqual([true, true, true]);
      expect([account.up.at(-1), own.down.at(-1)]).toEqual([own.up, account.down]);
      for (const [n, { saves, outcome }] of own.answers) {
        expect([true, "OUTCOME_UNKNOWN"]).toContain(outcome);
        if (saves && outcome === true) expect(account.earned).toContain(n);
      }
    }
  },
  60_000,
);
