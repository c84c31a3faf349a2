import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const at = (x) => ({ x, y: 0, status: 0 });

async function watched() {
  const { join, clock } = await virtualGame();
  const [ann, bob] = [await join(), await join()];
  ann.client.setState(at(0));
  clock.advance(500);
  /** The places at which Bob draws Ann in so many frames. */
  const film = (frames = 30) =>
    Array.from({ length: frames }, () => {
      clock.advance(1000 / 60);
      return bob.client.interpolated(bob.client.players.get(ann.client.id)).x;
    });
  film(1);
  return { ...ann, bob, clock, film, places: () => new Set(film()).size };
}

test.for([undefined, true, false, at(7)])(
  "setState inside checkState stands, whatever the check returns (%j)",
  async (verdict) => {
    const { room, client, player, bob, clock } = await watched();
    room.checkState((state) => (state.x > 1000 ? (player.setState(at(5)), verdict) : true));
    const told = [];
    client.on("correction", ({ x }) => told.push(x));
    client.setState(at(2000));
    clock.advance(300);
    expect([told, player.state.x, bob.client.players.get(client.id).x]).toEqual([[5], 5, 5]);
    client.setState(at(6));
    clock.advance(300);
    expect(player.state.x).toBe(6);
  },
);

test("others see a respawn as one jump, and the player's own moves and jumps as before", async () => {
  const { client, player, places } = await watched();
  player.setState(at(1000));
  expect(places()).toBe(2);
  client.setState(at(1100));
  expect(places()).toBeGreaterThan(2);
  player.setState(at(0));
  places();
  client.setState(at(500), { teleport: true });
  expect(places()).toBe(2);
});

test("a player whom the server carries along moves smoothly, unless told to jump", async () => {
  const { room, player, film, places } = await watched();
  const stop = room.on("tick", () => player.setState(at(player.state.x + 2)));
  film();
  expect(places()).toBe(30);
  stop();
  player.setState(at(1000), { teleport: true });
  expect(film().filter((x) => x > 100 && x < 1000)).toEqual([]);
  player.setState(at(0), { teleport: false });
  expect(places()).toBeGreaterThan(2);
});
