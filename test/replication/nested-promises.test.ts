// Random definitions and edits over bad links, with teams, views and requests. After each tick the
// server notes what each player may hold, and every notice is checked against that.
import { createRandom } from "@rask/netsim";
import { defineGame, field, Refusal } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { formatsOf, LINKS as links } from "./support/links.ts";
import { plain, randomState, textOf } from "./support/random-state.ts";

const seeds = Array.from({ length: Number(process.env.RASK_SEEDS ?? 1) }, (_, at) => at);
const cases = Object.keys(links).flatMap((name, at) =>
  seeds.map((seed) => ({ name, seed: 1 + at * seeds.length + seed })),
);

const TEAMS = ["red", "blue"];
const number = field.uint(24);

/** The numbers of the marks in these messages, at whatever bit they start. */
function marksIn(messages) {
  const marks = new Set();
  const all = Buffer.concat(messages);
  for (let shift = 0; shift < 8; shift++) {
    const shifted = all.map((byte, at) => (byte >> shift) | (all[at + 1] << (8 - shift)));
    for (const [mark] of shifted.toString("latin1").matchAll(/MARK\d+;/g)) marks.add(mark);
  }
  return marks;
}

function randomGame({ spec, pick }) {
  const part = (room) => field.struct({ data: spec(room), mark: field.string({ maxBytes: 16 }) });
  // The ballast makes each whole entity, and some changes, span packets.
  const ballast = field.array(number, { maxLength: 900 });
  return defineGame({
    state: { open: part(pick([8, 300])), stamp: number },
    entities: {
      thing: {
        open: part(pick([8, 40, 300])),
        own: field.private(part(20)),
        team: field.groupOnly(part(20)),
        ballast,
        stamp: number,
      },
    },
    events: { said: { number }, stamped: { stamp: number } },
    requests: { stamp: { args: { number }, result: { number, stamp: number } } },
  });
}

test.for(cases)("nested state keeps every promise over $name, seed $seed", async (given) => {
  const { name, seed } = given;
  const random = createRandom(seed);
  const dice = randomState(random);
  const { pick, below, value, edit } = dice;
  const game = randomGame(dice);
  const hides = seed % 2 === 0;
  const broken = [];
  /** By player: the texts that it may hold, the marks that it may be sent, and what it has asked. */
  const books = new Map();
  const hidden = new Set();
  const teams = new Map();
  let [changing, noting, counter, answeredWhileChanging] = [false, true, 0, 0];

  const sees = (player, { id, owner }) => owner === player.id || !hidden.has(`${player.id} ${id}`);
  function partsFor(player, thing) {
    const isOwner = thing.owner === player.id;
    const isTeam = isOwner || player.groups.has(teams.get(thing.id));
    return [thing.open, isOwner ? thing.own : undefined, isTeam ? thing.team : undefined];
  }
  const textWith = ({ id = 0, stamp, ballast = [] }, parts) =>
    `${id} ${stamp} ${parts.map(textOf)} ${ballast.reduce((sum, one, at) => sum + one * (at + 1), 0)}`;

  function onRoom(room) {
    const things = () => [...room.entities.thing.values()];
    const someone = () => pick([...room.players.values()]);
    const newPart = ({ fields }) => ({ data: value(fields.data), mark: `MARK${++counter};` });
    const change = (holder, specs, name) => {
      const part = holder[name];
      edit(specs[name].fields.data, "data", part, { data: plain(part.data) });
      if (random() < 0.5) part.mark = `MARK${++counter};`;
    };
    const toggle = (set, member) => set.delete(member) || set.add(member);
    const spawn = () => {
      const { open, own, team } = game.entities.thing;
      const parts = { open: newPart(open), own: newPart(own), team: newPart(team) };
      const ballast = new Array(pick([0, 900])).fill(1);
      room.spawn("thing", { ...parts, ballast, stamp: room.state.stamp, owner: someone().id });
    };
    const edits = [
      ...["open", "open", "own", "team"].map(
        (name) => (thing) => change(thing, game.entities.thing, name),
      ),
      () => change(room.state, game.state, "open"),
    ];
    const upheavals = [
      (thing) => things().length > 2 && room.despawn(thing),
      () => things().length < 4 && spawn(),
      (thing) => thing.ballast.fill(++counter, below(500)),
      (thing) => (thing.owner = someone().id),
      (thing) =>
        room.setGroup(thing, teams.set(thing.id, pick([...TEAMS, undefined])).get(thing.id)),
      () => toggle(someone().groups, pick(TEAMS)),
      (thing) => hides && toggle(hidden, `${someone().id} ${thing.id}`),
    ];
    const stampAll = () => {
      counter++;
      for (const each of [room.state, ...things()]) each.stamp = counter;
      return counter;
    };

    if (hides) room.setInterest((player, _, entity) => sees(player, entity));
    room.on("join", ({ id }) => books.set(id, { texts: new Set(), marks: new Set(), heard: [] }));
    room.onEvent("said", ({ number }, { id }) => books.get(id).heard.push(number));
    room.onRequest("stamp", ({ number }, { id }) => {
      books.get(id).heard.push(number);
      const answer = () => {
        const stamp = stampAll();
        if (number % 7 === 0) throw new Refusal("SEVEN", `${stamp}`);
        return { number, stamp };
      };
      return number % 3 ? answer() : new Promise((go) => room.after(below(200), go)).then(answer);
    });
    room.on("tick", () => {
      if (changing && things().length === 0) spawn();
      if (changing) pick(edits)(pick(things()));
      if (changing && random() < 0.25) pick(upheavals)(pick(things()));
      if (changing && random() < 0.02) {
        room.broadcast("stamped", { stamp: stampAll() }, { afterState: true });
      }
      for (const player of noting ? room.players.values() : []) {
        const { texts, marks } = books.get(player.id);
        const allow = (entity, parts) => {
          texts.add(textWith(entity, parts));
          for (const part of parts) marks.add(part?.mark);
        };
        allow(room.state, [room.state.open]);
        for (const thing of things())
          if (sees(player, thing)) allow(thing, partsFor(player, thing));
      }
    });
  }

  const world = await virtualGame({ game, onRoom }, seed * 1000);
  const heldText = (held) =>
    textWith(held, held.id ? [held.open, held.own, held.team] : [held.open]);

  function checkStamp(client, stamp, what) {
    const held = [client.state, ...client.entities.thing.values()];
    if (held.some((each) => each.stamp < stamp)) broken.push(`${what} came before its state`);
  }
  function listen(client) {
    const check = (held) => {
      if (!books.get(client.id).texts.has(heldText(held))) broken.push(`${held.id} is of no tick`);
    };
    client.on("state", () => check(client.state));
    for (const notice of ["spawn", "change"]) client.on(notice, (_, thing) => check(thing));
    client.onEvent("stamped", ({ stamp }) => checkStamp(client, stamp, "an event"));
  }

  const players = [];
  for (const format of formatsOf(seed)) {
    players.push({ sent: [], open: 0, ...(await world.join({ ...links[name], listen, format })) });
  }
  function ask(player, number) {
    const { client } = player;
    const answered = (stamp) => {
      player.open--;
      if (changing) answeredWhileChanging++;
      checkStamp(client, stamp, "an answer");
    };
    player.open++;
    client.request("stamp", { number }, { timeoutMs: 120_000 }).then(
      (result) =>
        result.number === number ? answered(result.stamp) : broken.push("another's answer"),
      (error) => (error.reason === "SEVEN" ? answered(+error.message) : broken.push(error.code)),
    );
  }

  changing = true;
  for (let step = 1; step <= 100; step++) {
    const player = pick(players);
    const { client, network } = player;
    player.sent.push(step);
    if (random() < 0.5) ask(player, step);
    else client.send("said", { number: step });
    if (step % 45 === 0) network.websocket.cut();
    if (step % 40 === 20) network.datagrams.set({ loss: 1 }, pick(["outgoing", "incoming"]));
    if (step % 40 === 33) {
      for (const each of players) each.network.datagrams.set(links[name].lane ?? {});
    }
    await world.advance(100);
  }
  changing = false;
  await world.until(() => players.every(({ open }) => open === 0));
  noting = false;
  await world.advance(20_000);

  expect(broken).toEqual([]);
  expect(answeredWhileChanging).toBeGreaterThan(3);
  for (const { client, room, player, received, sent } of players) {
    const { marks, heard } = books.get(client.id);
    const shown = [...room.entities.thing.values()].filter((thing) => sees(player, thing));
    expect([...client.entities.thing.values()].map(heldText).sort()).toEqual(
      shown.map((thing) => textWith(thing, partsFor(player, thing))).sort(),
    );
    expect(heldText(client.state)).toBe(textWith(room.state, [room.state.open]));
    expect(heard).toEqual(sent);
    const found = [...marksIn(received)];
    expect(found.length).toBeGreaterThan(10);
    expect(found.filter((mark) => !marks.has(mark))).toEqual([]);
  }
});
