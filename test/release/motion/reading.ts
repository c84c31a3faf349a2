import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { checkState, read } from "../shapes/reading.ts";
import { game } from "./game.ts";

const MAX_PACKET_BYTES = 1100;

export const readMotion = (connections) => read(connections, [game]);

/** Throws unless the decoder found exactly what the ledger has. */
export function checkMotion({ ledger, lastTick }, clients) {
  strictEqual(clients.length, 2);
  for (const client of clients) {
    const { player, log, messages } = client;
    deepStrictEqual(checkState(client, ledger), ledger.ticks.get(`${player} ${lastTick}`).seen);
    for (const { number, values } of log.filter((line) => "viewTick" in line)) {
      deepStrictEqual(values, ledger.inputs.get(`${player} ${number}`));
    }
    const packets = messages.filter(({ name }) => name === "PACKET");
    ok(packets.every(({ bytes }) => bytes.length <= MAX_PACKET_BYTES));
    for (const packet of packets.filter((it) => it.lacksBaseline)) checkRefused(packet, messages);
  }
}

/** The real client, too, has left the packet unacknowledged. */
function checkRefused(packet, messages) {
  const { sequence } = packet.fields;
  for (const { from, name, fields } of messages.slice(messages.indexOf(packet))) {
    // Sequences start afresh.
    if (name === "HELLO") return;
    if (from !== "client" || name !== "PACKET") continue;
    const behind = fields.newest - sequence;
    const isAcked =
      behind === 0 || (behind > 0 && behind <= 32 && (fields.mask >>> (behind - 1)) & 1);
    ok(!isAcked, `Packet ${sequence} lacks its baseline, and was acknowledged.`);
  }
}
