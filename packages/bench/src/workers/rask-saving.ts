import { createRandom } from "@rask/netsim";
import { createServer, defineGame, field, folderStore, type Room } from "@rask/server";
import { answerCalls } from "../harness/calls.ts";

const point = { x: field.float32(), y: field.float32() };
const facts = { health: field.uint(8), name: field.string({ maxBytes: 16 }) };
const game = defineGame({
  entities: {
    flat: { ...point, ...facts, vx: field.float32(), vy: field.float32() },
    nested: { ...facts, position: field.struct(point), speed: field.struct(point) },
  },
});

export interface SaveReading {
  /** The longest turn of the event loop. */
  readonly holdMs: number;
  readonly totalMs: number;
  readonly writes: number;
}

const random = createRandom(1);
let room: Room<typeof game, undefined>;
let saves: () => number;

const calls = {
  async start(folder: string, type: "flat" | "nested", entities: number): Promise<void> {
    const server = createServer({
      game,
      store: folderStore(folder),
      // Only the saves that are asked for, and few ticks between them.
      tickRate: 1,
      limits: { saveMs: 3_600_000, ticketMs: 3_600_000 },
    });
    room = server.rooms.get((await server.createRoom()).name)!;
    saves = () => server.stats().saves;
    for (let at = 0; at < entities; at++) room.spawn(type, { name: `unit ${at}` });
  },
  async save(changes: boolean): Promise<SaveReading> {
    const somewhere = (): { x: number; y: number } => ({ x: random() * 1000, y: random() * 1000 });
    if (changes) {
      for (const unit of room.entities.flat.values())
        Object.assign(unit, somewhere(), { vx: random(), vy: random() });
      for (const { position, speed } of room.entities.nested.values()) {
        for (const each of [position, speed]) Object.assign(each, somewhere());
      }
    }
    // Just after a tick, which has taken the changes.
    await new Promise<void>((resolve) => room.after(0, () => setImmediate(resolve)));
    const [before, startMs] = [saves(), performance.now()];
    let [turnAt, holdMs, isDone] = [startMs, 0, false];
    const saving = room.save().finally(() => (isDone = true));
    while (!isDone) {
      await new Promise(setImmediate);
      holdMs = Math.max(holdMs, performance.now() - turnAt);
      turnAt = performance.now();
    }
    await saving;
    return { holdMs, totalMs: turnAt - startMs, writes: saves() - before };
  },
};

export type SavingCalls = typeof calls;
answerCalls(calls);
