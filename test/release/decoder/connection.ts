import { numberDefinition } from "./definition.ts";
import { EventStream } from "./events.ts";
import { readMessage } from "./message.ts";
import { readBody } from "./packet.ts";
import { FirstFormat } from "./state.ts";
import { SecondFormat } from "./v2/format.ts";
import { View } from "./view.ts";

const FORMATS = { v1: FirstFormat, v2: SecondFormat };

/**
 * Reads the messages of one connection, given as `{ from, bytes }` in the order of their sending.
 * A PACKET or COPY that its receiver would apply also gets the `state` and `events` that it delivers, and
 * the `versions` of entities that follow. `seats` holds what clients keep over a resume.
 */
export function readConnection(messages, game, seats, note = () => {}) {
  const definition = numberDefinition(game);
  const streams = {};
  const newest = { client: 0, server: 0 };
  let hello, seat;

  function isNewer(from, { sequence }) {
    const ahead = (sequence - newest[from]) & 0xffff;
    return ahead > 0 && ahead < 0x8000;
  }

  function deliver(from, packet) {
    if (!isNewer(from, packet)) return {};
    const content = readBody(packet.body, from, seat.format);
    if (!content) {
      note("missing baseline");
      return { lacksBaseline: true };
    }
    newest[from] = packet.sequence;
    const { state, versions, fragments } = content;
    packet.fragments = fragments;
    return { state, versions, events: fragments.flatMap((it) => streams[from].add(it)) };
  }

  function welcome({ fields, capabilities }) {
    streams.server = new EventStream(definition, "server", fields.firstFragment);
    streams.client = new EventStream(definition, "client", fields.received);
    const [name] = capabilities.formats ?? ["v1"];
    if (name !== "v1" && !hello.capabilities.formats.includes(name)) {
      throw new Error(`The client did not offer ${name}.`);
    }
    const key = `${fields.room} ${fields.player}`;
    if (hello.fields.purpose !== 1) {
      const view = new View(definition, note);
      seats.set(key, { view, format: new FORMATS[name](definition, view, note) });
    }
    seat = seats.get(key);
    seat.format.resume?.();
    if (seat.view.isCollecting) note("resume amid pieces");
  }

  return messages.map((sent) => {
    const { from } = sent;
    const message = { ...sent, ...readMessage(sent.bytes, from, definition) };
    const { name, fields } = message;
    if (name === "HELLO") hello = message;
    if (name === "WELCOME") welcome(message);
    if (sent.lost) return message;
    if (name === "PACKET") Object.assign(message, deliver(from, fields));
    if (name === "COPY") {
      Object.assign(message, deliver(from, fields.inner));
      if (isNewer(from, fields)) newest[from] = fields.sequence;
    }
    return message;
  });
}
