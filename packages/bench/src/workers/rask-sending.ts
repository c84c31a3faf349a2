// Rask's replication, driven as a server's room drives it, with no connections and no clients.
import { createRandom } from "@rask/netsim";
import { BitWriter } from "@rask/protocol-codec";
import { defineGame, field } from "@rask/replication";
import {
  Audience,
  DistanceInterest,
  type PeerView,
  Schema,
  v2Encoding,
  type ViewReceipt,
  World,
} from "@rask/replication/internal-server";
import { answerCalls } from "../harness/calls.ts";
import type { Point } from "../workload/setup.ts";

const PACKET_BITS = 8 * 1100;
const AREA = 1000;
const RADIUS = 50;
const MAX_DRAINING_TICKS = 100;

const game = defineGame({ entities: { body: { x: field.float32(), y: field.float32() } } });

export interface SendingLoad {
  readonly players: number;
  /** With these, the players stand far off, under a radius interest. Without, they move themselves. */
  readonly unseenEntities?: number;
}

export interface SendingReading {
  /** For each tick, without the game's own assignments. */
  readonly cpuMs: number;
  /** For each player and tick. */
  readonly bytes: number;
}

const world = new World(new Schema(game), { maxEntities: 2 ** 16, historyTicks: 0 });
const audience = new Audience(world);
const [encoder, writer] = [audience.encoderOf(v2Encoding), new BitWriter()];
const random = createRandom(1);
const peers: { view: PeerView; unsettled: ViewReceipt[] }[] = [];
const movers: Point[] = [];
let tick = 0;

function spawn(x: number, y: number, owner?: number): Point {
  return world.spawn("body", { x, y, ...(owner && { owner }) }).handle as unknown as Point;
}

/** Returns the bytes sent. Each packet is acknowledged a tick later. */
function send(budgetBytes: number): number {
  let bytes = 0;
  for (const { view, unsettled } of peers) {
    for (const receipt of unsettled.splice(0)) view.settle(receipt, true);
  }
  audience.publish(world.commit(++tick));
  for (const { view, unsettled } of peers) {
    let sent = 0;
    view.plan(encoder, budgetBytes);
    while (view.pending && sent < budgetBytes) {
      writer.reset();
      unsettled.push(view.write(encoder, writer, PACKET_BITS, false));
      sent += writer.finish().length;
    }
    bytes += sent;
  }
  return bytes;
}

const calls = {
  start({ players, unseenEntities = 0 }: SendingLoad): void {
    while (movers.length < unseenEntities) movers.push(spawn(AREA * random(), AREA * random()));
    if (unseenEntities) audience.setInterest(new DistanceInterest(world, { radius: RADIUS }));
    for (let seat = 0; seat < players; seat++) {
      const player = world.newId();
      if (unseenEntities) spawn(2 * AREA + 2 * RADIUS * seat, 0, player);
      else movers.push(spawn(AREA * random(), AREA * random(), player));
      peers.push({ view: audience.add(player), unsettled: [] });
    }
    send(Infinity);
  },

  /** A budget of null is none. */
  run(ticks: number, budgetBytes: number | null): SendingReading {
    let [cpuUs, bytes] = [0, 0];
    for (let count = 0; count < ticks; count++) {
      for (const mover of movers) {
        mover.x += random() - 0.5;
        mover.y += random() - 0.5;
      }
      const before = process.cpuUsage();
      bytes += send(budgetBytes ?? Infinity);
      const { user, system } = process.cpuUsage(before);
      cpuUs += user + system;
    }
    return { cpuMs: cpuUs / 1000 / ticks, bytes: bytes / ticks / peers.length };
  },

  /** Throws unless all that waits is sent once nothing moves. */
  drain(budgetBytes: number | null): void {
    for (let left = MAX_DRAINING_TICKS; send(budgetBytes ?? Infinity) > 0; left--) {
      if (left === 0) throw new Error("The players never caught up.");
    }
  },
};

export type SendingCalls = typeof calls;
answerCalls(calls);
