// A hero who shoots and pushes a ball, played at a 150 ms round trip with jitter and 10% loss.
import { defineGame, field } from "@rask/server";
import { createTestServer } from "@rask/testing";

const place = field.fixed({ min: -1000, max: 1000, step: 0.125 });
export const FRAME_MS = 1000 / 60;
/** A shot's way, and what it covers in a tick. */
export const [FROM, TO, STRIDE] = [20, 200, 10];

export const game = defineGame({
  entities: {
    hero: { x: place },
    shot: { x: place, lane: field.uint(16) },
    ball: { x: place, speed: field.fixed({ min: -50, max: 50, step: 0.125 }) },
  },
  events: { boom: { lane: field.uint(16) } },
  input: { push: field.int(2), fires: field.uint(16) },
});

export function fly(room, owner) {
  for (const shot of room.entities.shot.values()) {
    if (shot.owner !== owner) continue;
    if (shot.x >= TO) room.despawn(shot);
    else shot.x += STRIDE;
  }
}

export function step(hero, { push, fires }, _, room) {
  hero.x += 4 * push;
  fly(room, hero.owner);
  if (fires) room.spawn("shot", { owner: hero.owner, x: FROM, lane: fires });
  for (const ball of room.entities.ball.values()) {
    if (Math.abs(ball.x - hero.x) < 12) ball.speed = 6 * Math.sign(ball.x - hero.x);
    if (ball.speed === 0) continue;
    ball.x += ball.speed;
    ball.speed -= 0.5 * Math.sign(ball.speed);
    // A goal sends it back to the middle.
    if (Math.abs(ball.x) > 300) ball.x = 0;
  }
}

export const BAD = { delayMs: 75, jitterMs: 15, loss: 0.1 };
export const LANES = ["websocket", "datagram"];
export const SEEDS = Array.from({ length: Number(process.env.RASK_SEEDS ?? 2) }, (_, at) => at + 1);

/** `serverStep` takes the place of `step` there. `input` gives each of the client's inputs. */
export async function shooter({
  lane = "websocket",
  seed = 1,
  network = BAD,
  serverStep = step,
  ...more
} = {}) {
  const onRoom = (room) => {
    room.on("join", ({ id }) => room.spawn("hero", { owner: id }));
    room.on("tick", (seconds) => {
      for (const hero of room.entities.hero.values()) {
        const input = room.players.get(hero.owner).nextInput();
        if (input) serverStep(hero, input, seconds, room);
      }
      fly(room, undefined);
    });
  };
  const options = { game, onRoom, admitOutdated: true };
  const test = await createTestServer(options, {
    seed,
    lane,
    network,
    store: more.store,
    onError: more.onError,
  });
  const client = await test.connect({ room: "r", extrapolateMs: more.extrapolateMs });
  await client.ready();
  await test.until(() => client.lane === lane);
  const [hero] = client.entities.hero.values();
  const play = { test, options, client, hero, room: test.server.rooms.get("r"), input: () => ({}) };
  if (more.sendsInputs !== false)
    client.on("tick", () => client.sendInput({ push: 0, fires: 0, ...play.input() }));
  play.frames = async (durationMs, draw) => {
    for (let ms = 0; ms < durationMs; ms += FRAME_MS) {
      await test.advance(FRAME_MS);
      draw();
    }
  };
  await test.advance(3000);
  return play;
}
