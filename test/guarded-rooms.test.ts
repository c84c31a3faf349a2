// `authenticate` guards rooms by their names, however a client finds them.
import { redisCluster } from "@rask/redis";
import { createServer } from "@rask/server";
import { expect, test, vi } from "vitest";
import { holdPort } from "./support/rask-command.ts";
import { join, serve } from "./support/real-game.ts";
import { startRedis } from "./support/redis.ts";
import { virtualGame } from "./support/virtual-game.ts";

const match = { mode: "duel" };
const onRoom = (room) => (room.metadata = match);
const staffOnly = ({ token, room }) => (token === "staff" || !room?.includes("staff")) && { room };

/** A game with one member of staff in each of these rooms, and the rooms asked about from then on. */
async function gameWith(rooms, guard = staffOnly, options = {}) {
  const authenticate = vi.fn(staffOnly);
  const game = await virtualGame({ authenticate, onRoom, ...options });
  for (const room of rooms) await game.join({ room, token: "staff" });
  authenticate.mockClear().mockImplementation(guard);
  return { ...game, asked: () => authenticate.mock.calls.map(([{ room }]) => room) };
}

test("a match passes over a room that refuses the client", async () => {
  const { join, asked } = await gameWith(["staff", "hall"]);
  const { client, player } = await join({ match });
  expect(client.room).toBe("hall");
  expect(asked()).toEqual([undefined, "staff", "hall"]);
  expect(player.user).toEqual({ room: "hall" });
  expect((await join({ match })).client.room).toMatch(/^~/);
  expect((await join({ match, token: "staff" })).client.room).toBe("staff");
});

test("a throw refuses the room too", async () => {
  const { join } = await gameWith(["staff"], ({ room }) => !room || Promise.reject(new Error()));
  expect((await join({ match })).client.room).toMatch(/^~/);
});

test("nobody is asked about an unnamed room, or one that is full or differs", async () => {
  const { join, asked } = await gameWith(["full", "full", "other"], staffOnly, {
    onRoom: (room) => room.name === "full" && onRoom(room),
  });
  const [first, second] = [await join({ match }), await join({ match })];
  expect(second.room).toBe(first.room);
  expect(asked()).toEqual([undefined, undefined]);
});

test("a name that only starts like an unnamed room's is guarded", async () => {
  const { join } = await gameWith(["~staff"]);
  expect((await join()).client.room).not.toBe("~staff");
});

test("one join asks about a few rooms only", async () => {
  const { join, asked } = await gameWith(Array.from({ length: 20 }, (_, n) => `staff ${n}`));
  expect((await join({ match })).client.room).toMatch(/^~/);
  expect(asked()).toHaveLength(1 + 8);
});

/** A server that answers about a room for the token "slow" only when the test says. */
async function slowlyGuarded(context, rooms) {
  const answers = [];
  const authenticate = ({ token, room }) =>
    token !== "slow" || !room || new Promise((resolve) => answers.push(resolve));
  const { url } = await serve(context, { authenticate, onRoom });
  for (const room of rooms) await join(context, url, { room });
  return { url, answers };
}

test("a burst fills named rooms, with one question for each seat", async (context) => {
  const tables = Array.from({ length: 12 }, (_, n) => `table ${n}`);
  const { url, answers } = await slowlyGuarded(context, tables);
  const joining = Promise.all(tables.map(() => join(context, url, { match, token: "slow" })));
  await expect.poll(() => answers).toHaveLength(12);
  for (const answer of answers) answer(true);
  expect((await joining).map(({ room }) => room).sort()).toEqual(tables.toSorted());
});

test("a slow answer holds up nobody, and its room may fill meanwhile", async (context) => {
  const { url, answers } = await slowlyGuarded(context, ["hall"]);
  const slow = join(context, url, { match, token: "slow" });
  await expect.poll(() => answers).toHaveLength(1);
  expect((await join(context, url, { match })).room).toBe("hall");
  answers[0](true);
  expect((await slow).room).toMatch(/^~/);
});

test("in a cluster, a guest is sent to no guarded room, and staff are", async (context) => {
  const redis = await startRedis(context);
  const [a, b, c] = await Promise.all(
    [0, 1, 2].map(async () => {
      const { port, release } = await holdPort(context);
      await release();
      const publicUrl = `ws://127.0.0.1:${port}`;
      const cluster = redisCluster({ url: redis.url, publicUrl });
      const server = createServer({ cluster, authenticate: staffOnly, onRoom });
      context.onTestFinished(() => server.close());
      return { cluster, ...(await server.listen({ port })) };
    }),
  );
  await join(context, a.url, { room: "staff a", token: "staff" });
  await join(context, b.url, { room: "staff b", token: "staff" });
  await expect.poll(() => c.cluster.list()).toHaveLength(2);

  expect((await join(context, c.url, { match, token: "staff" })).room).toMatch(/^staff/);
  for (const { url } of [a, b, c]) expect((await join(context, url, { match })).room).toMatch(/^~/);
});
