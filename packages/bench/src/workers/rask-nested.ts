// Rask's counterpart of @colyseus/schema: its replication, driven as a server's room drives it.
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { Replica, v2Decoding } from "@rask/replication/internal-client";
import {
  Audience,
  type PeerView,
  Schema,
  v2Encoding,
  type ViewReceipt,
  World,
} from "@rask/replication/internal-server";
import type { Contents } from "../workload/nested/contents.ts";
import { game } from "../workload/nested/rask-game.ts";
import { runLibrary } from "../workload/nested/run-library.ts";
import { PLAIN } from "../workload/nested/works.ts";

const PACKET_BITS = 8 * 1100;
const TIME = { viewTick: 0, ticksPerFrame: 1 };

interface Peer {
  readonly view: PeerView;
  readonly send: (packet: Uint8Array) => void;
  unsettled: ViewReceipt[];
}

runLibrary((start) => {
  const schema = new Schema(game);
  const world = new World(schema, { maxEntities: 1000, historyTicks: 0 });
  const audience = new Audience(world);
  const [encoder, writer] = [audience.encoderOf(v2Encoding), new BitWriter()];
  const state = Object.assign(world.state.handle, { board: start.board, chat: start.chat });
  const heroes = start.heroes.map((hero) => world.spawn("hero", { ...hero }).handle);
  const peers: Peer[] = [];
  let tick = 0;

  return {
    contents: { ...state, heroes } as unknown as Contents,
    make: PLAIN,

    join(send) {
      peers.push({ view: audience.add(world.newId()), send, unsettled: [] });
      const [decoder, replica] = [v2Decoding.create(schema), new Replica(schema)];
      return {
        receive: (packet) => replica.apply(decoder.read(new BitReader(packet)), TIME),
        contents: () =>
          ({
            ...replica.state,
            heroes: [...replica.handles.at(-1)!.values()],
          }) as unknown as Contents,
      };
    },

    flush() {
      // Each packet is acknowledged a tick later.
      for (const peer of peers) {
        for (const receipt of peer.unsettled) peer.view.settle(receipt, true);
        peer.unsettled = [];
      }
      audience.publish(world.commit(++tick));
      for (const { view, send, unsettled } of peers) {
        view.plan(encoder, Infinity);
        while (view.pending) {
          writer.reset();
          unsettled.push(view.write(encoder, writer, PACKET_BITS, false));
          send(writer.finish());
        }
      }
    },
  };
});
