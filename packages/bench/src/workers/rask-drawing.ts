import { getHeapSpaceStatistics } from "node:v8";
import { createTestServer } from "@rask/testing";
import { defineGame, field } from "@rask/replication";
import { answerCalls } from "../harness/calls.ts";

const place = field.fixed({ min: -1000, max: 1000, step: 0.01 });
const game = defineGame({
  entities: { body: { x: place, y: place, turn: field.angle(), kind: field.uint(4) } },
});
const FRAME_MS = 1000 / 60;

export interface DrawingReading {
  /** Both for each entity and frame. */
  readonly bytes: number;
  readonly ns: number;
}

const youngBytes = (): number =>
  getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")!.space_used_size;

const calls = {
  async run(
    way: "drawn" | "interpolated",
    entities: number,
    frames: number,
  ): Promise<DrawingReading[]> {
    const test = await createTestServer({
      game,
      limits: { maxSendBytesPerSecond: 2 ** 22 },
      onRoom(room) {
        const bodies = Array.from({ length: entities }, () => room.spawn("body"));
        room.on("tick", () => {
          for (const body of bodies) {
            const turn = body.id + room.tick / 50;
            Object.assign(body, { x: 900 * Math.cos(turn), y: 900 * Math.sin(turn), turn });
          }
        });
      },
    });
    const client = await test.connect();
    // It stands for the sprites.
    const sprites = new Float64Array(4);
    const put = (body: { x: number; y: number; turn: number; kind: number }): void => {
      sprites[0] = body.x;
      sprites[1] = body.y;
      sprites[2] = body.turn;
      sprites[3] = body.kind;
    };
    const draw = (): void => {
      if (way === "drawn") for (const body of client.drawn.body.values()) put(body);
      else for (const body of client.entities.body.values()) put(client.interpolated(body));
    };
    const readings: DrawingReading[] = [];
    for (let frame = 0; frame < frames; frame++) {
      await test.advance(FRAME_MS);
      const [idle, before, startMs] = [youngBytes(), youngBytes(), performance.now()];
      draw();
      const ns = ((performance.now() - startMs) * 1e6) / entities;
      const bytes = (youngBytes() - before - (before - idle)) / entities;
      // A collection in between shows as a large negative number.
      if (frame > frames / 2 && bytes > -8) readings.push({ bytes: Math.max(0, bytes), ns });
    }
    if (client.drawn.body.size !== entities || sprites[0] === 0)
      throw new Error("Not all was drawn.");
    await test.close();
    return readings;
  },
};

export type DrawingCalls = typeof calls;
answerCalls(calls);
