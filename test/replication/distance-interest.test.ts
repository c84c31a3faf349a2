// The grid's answers are compared with those of a rule that looks at everything in every frame.
import { createRandom } from "@rask/netsim";
import { field } from "@rask/replication";
import {
  Audience,
  DistanceInterest,
  PLAYER_TYPE,
  Schema,
  SEAT_TYPE,
  World,
} from "@rask/replication/internal-server";
import { describe, expect, test, vi } from "vitest";

const point = { x: field.float64(), y: field.float64() };
const schema = new Schema({
  entities: {
    body: { ...point, hp: field.uint(8), secret: field.groupOnly(field.uint(8)) },
    item: { position: field.optional(field.struct(point)), hp: field.uint(8) },
    rule: { hp: field.uint(8) },
  },
});

function stage(rules) {
  const world = new World(schema, { maxEntities: 20_000, historyTicks: 0 });
  const audience = new Audience(world);
  audience.setInterest(new DistanceInterest(world, rules));
  return { world, audience, publish: () => audience.publish(world.commit(world.openFrame)) };
}

function placeOf({ shape, handle }) {
  return shape.name === "item" ? handle.position : shape.name === "rule" ? null : handle;
}

function shouldSee(world, { radius, focusOf, filter }, player) {
  const all = [...world.records].filter(({ shape }) => shape.index >= PLAYER_TYPE);
  const own = [...world.ownedBy(player)].filter((it) => all.includes(it) && placeOf(it));
  const eye = own.find(({ shape }) => shape.index > PLAYER_TYPE) ?? own[0];
  const focus = focusOf ? focusOf(player) : eye && placeOf(eye);
  return all.filter((entity) => {
    if (entity.owner === player) return entity.shape.index !== PLAYER_TYPE;
    const at = placeOf(entity);
    const near = !at || (focus && (at.x - focus.x) ** 2 + (at.y - focus.y) ** 2 <= radius ** 2);
    return near && (filter?.(player, entity) ?? true);
  });
}

function play(seed, hasFocus, hasFilter) {
  const random = createRandom(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  // Whole numbers land on the rim and on the edges of cells. Far away, the cells wrap around.
  const far = () => pick([10 * 2 ** 15 + below(20), -10 * 2 ** 15, 1e300, -1e-20]);
  const coordinate = () => (random() < 0.05 ? far() : below(50) - 25);
  const anywhere = () => ({ x: coordinate(), y: coordinate() });
  const step = ({ x, y }) => ({ x: x + below(7) - 3, y: y + below(7) - 3 });
  const cameras = new Map();
  const newRules = (radius) => ({
    radius,
    focusOf: hasFocus ? (player) => cameras.get(player) : undefined,
    filter: hasFilter
      ? (player, { id }) => (player + id + (world.openFrame >> 2)) % 3 > 0
      : undefined,
  });
  let rules = newRules(10);
  const { world, audience, publish } = stage(rules);
  const players = [];
  const someone = () => (random() < 0.4 ? pick(players)?.id : undefined);
  const some = (change) => () => {
    const entity = pick([...world.records].filter(({ shape }) => shape.index > PLAYER_TYPE));
    if (entity) change(entity);
  };
  const moveTo = ({ shape, handle }, at) => {
    if (shape.name === "item") handle.position = at;
    else if (shape.name !== "rule") Object.assign(handle, at);
  };
  const walk = (entity) => placeOf(entity) && moveTo(entity, step(placeOf(entity)));
  const join = () => {
    const player = { id: world.newId(), groups: new Set() };
    world.create(SEAT_TYPE, player.id, {}, player.id);
    players.push(
      Object.assign(player, { view: audience.add(player.id, undefined, () => player.groups) }),
    );
  };
  const withPlayer = (act) => () => players.length > 0 && act(pick(players));
  const weighted = [
    [4, () => world.spawn("body", { ...anywhere(), owner: someone() })],
    [2, () => world.spawn("item", { position: pick([null, anywhere()]), owner: someone() })],
    [1, () => world.spawn("rule", { owner: someone() })],
    [5, some((entity) => world.despawn(entity))],
    [20, some(walk)],
    [3, some((entity) => (moveTo(entity, anywhere()), entity.teleport()))],
    [3, some(({ shape, handle }) => shape.name === "item" && (handle.position = null))],
    [3, some(({ handle }) => (handle.hp = below(256)))],
    [4, some((entity) => entity.setOwner(someone()))],
    [2, some((entity) => entity.setGroup(pick(["red", undefined])))],
    [2, withPlayer(({ groups }) => groups.delete("red") || groups.add("red"))],
    [5, withPlayer(({ id }) => cameras.set(id, step(cameras.get(id) ?? anywhere())))],
    [2, withPlayer(({ id }) => cameras.set(id, pick([anywhere(), undefined, { x: NaN, y: 0 }])))],
    [
      3,
      withPlayer((player) => {
        player.state ??= world.create(PLAYER_TYPE, player.id, {}, player.id);
        walk(player.state);
      }),
    ],
    [
      1,
      withPlayer((player) => {
        if (random() < 0.3) {
          audience.remove(...players.splice(players.indexOf(player), 1).map(({ view }) => view));
          world.dismiss(player.id);
          join();
        } else if (below(3) === 0) {
          audience.setInterest(new DistanceInterest(world, (rules = newRules(pick([5, 10, 13])))));
        }
      }),
    ],
  ];
  const actions = weighted.flatMap(([weight, action]) => Array(weight).fill(action));

  for (let count = 0; count < 4; count++) join();
  let sightings = 0;
  for (let frame = 1; frame <= 150; frame++) {
    for (let count = below(25); count > 0; count--) pick(actions)();
    publish();
    for (const { id, view } of players) {
      const seen = [...view.shown()].filter((it) => view.sees(it) && it.shape.index >= PLAYER_TYPE);
      const ids = (entities) => entities.map((it) => it.id).sort((a, b) => a - b);
      expect(ids(seen), `seed ${seed}, frame ${frame}`).toEqual(ids(shouldSee(world, rules, id)));
      sightings += seen.length;
    }
  }
  expect(sightings).toBeGreaterThan(500);
}

test.for([
  ["a radius", false, false],
  ["a focus", true, false],
  ["a filter", false, true],
  ["a focus and a filter", true, true],
])("with %s, each player sees just what the rule says", ([, hasFocus, hasFilter]) => {
  for (let seed = 1; seed <= 15; seed++) play(seed, hasFocus, hasFilter);
});

test("a filter may despawn, spawn and take what it is asked about", () => {
  const filter = (player, entity) => {
    if (entity === taken) entity.setOwner(player);
    if (entity !== doomed) return true;
    world.despawn(doomed);
    heir = world.spawn("body", { x: 500 });
    return true;
  };
  const { world, audience, publish } = stage({
    radius: 10,
    focusOf: () => ({ x: 0, y: 0 }),
    filter,
  });
  const view = audience.add(world.newId());
  const [taken, doomed] = [world.spawn("body"), world.spawn("body")];
  let heir;
  for (let frame = 0; frame < 3; frame++) {
    publish();
    expect([taken, doomed, heir].map((it) => view.sees(it))).toEqual([true, false, false]);
  }
  expect(heir.slot).toBe(doomed.slot);
});

test("what comes into view in one frame is shown in the order of its ids", () => {
  const focus = { x: 100, y: 0 };
  const { world, audience, publish } = stage({ radius: 10, focusOf: () => focus });
  const view = audience.add(world.newId());
  const bodies = [5, -5, 4, -4].map((x) => world.spawn("body", { x }));
  publish();
  focus.x = 0;
  publish();
  expect([...view.shown()].slice(1).map(({ id }) => id)).toEqual(bodies.map(({ id }) => id));
});

describe("the cost of a frame", () => {
  /** Moves 1,000 bodies in a row by one. Counts the calls of `show`, and the reads of the bodies. */
  function cost(players, focusOf) {
    const { world, audience, publish } = stage({
      radius: 10,
      focusOf: () => focusOf(world.openFrame),
    });
    const views = Array.from({ length: players }, () => audience.add(world.newId()));
    const bodies = Array.from({ length: 1000 }, (_, x) => world.spawn("body", { x }));
    publish();
    for (const { handle } of bodies) handle.x++;
    const spies = views.map((view) => vi.spyOn(view, "show"));
    let reads = 0;
    for (const body of bodies) {
      for (const key of ["slot", "alive", "owner", "shape", "values"]) {
        const value = body[key];
        Object.defineProperty(body, key, { get: () => (reads++, value) });
      }
    }
    publish();
    return { reads, shows: spies.flatMap(({ mock }) => mock.calls).length };
  }

  test.for([
    ["stand", () => ({ x: 500, y: 100 })],
    ["walk", (frame) => ({ x: 500 + frame, y: 100 })],
  ])("players who %s and see nothing add no work for any entity", ([, focusOf]) => {
    const alone = cost(1, focusOf);
    expect(alone.reads).toBeGreaterThan(1000);
    expect(cost(50, focusOf)).toEqual({ reads: alone.reads, shows: 0 });
  });

  test("a view is told only of what comes and goes", () => {
    expect(cost(5, () => ({ x: 500, y: 0 })).shows).toBe(5 * 2);
    expect(cost(5, (frame) => ({ x: 500 + frame, y: 0 })).shows).toBe(0);
    expect(cost(5, (frame) => ({ x: 500 - frame, y: 0 })).shows).toBe(5 * 4);
  });
});
