import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { game, shooter, step } from "./shooter.ts";

const wider = (type) =>
  defineGame({
    ...game,
    entities: { ...game.entities, [type]: { a: field.float32(), ...game.entities[type] } },
  });

test.for([
  ["a shutdown", {}, undefined],
  ["a crash", { crash: true }, undefined],
  ["a wider ball", {}, "ball"],
  ["a wider shot", {}, "shot"],
  ["a wider hero", {}, "hero"],
])("the picture goes on through %s, and ends as the server has it", async ([, how, type]) => {
  const play = await shooter({ network: { delayMs: 75 }, store: true });
  const { client, hero, test, frames, options } = play;
  play.room.spawn("ball", { x: 30 });
  await test.until(play.room.save());
  client.predict(hero, step, { room: true });
  const shown = new Set();
  for (const name of ["hero", "ball", "shot"])
    client.each(name, (it) => (shown.add(it), () => shown.delete(it)), { drawn: true });
  let inputs = 0;
  play.input = () =>
    ++inputs < 150 ? { push: +(inputs % 20 < 10), fires: inputs % 7 ? 0 : inputs } : {};
  const all = () => Object.values(client.drawn).flatMap((map) => [...map.values()]);
  const draw = () => {
    expect(new Set(all())).toEqual(shown);
    expect(all().filter(({ x }) => !Number.isFinite(x))).toEqual([]);
  };
  await frames(1000, draw);
  const [drawnHero] = client.drawn.hero.values();
  await test.restart({ ...how, serverOptions: { ...options, game: type ? wider(type) : game } });
  await frames(8000, draw);

  const { entities } = test.server.rooms.get("r");
  const real = [...entities.hero.values(), ...entities.ball.values()];
  expect(
    all()
      .map(({ id, x }) => [id, x])
      .sort(),
  ).toEqual(real.map(({ id, x }) => [id, expect.closeTo(x)]));
  expect([client.drawn.hero.get(hero.id) === drawnHero, real[0].x > 100]).toEqual([true, true]);
});
