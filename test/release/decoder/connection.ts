import { numberDefinition } from "./definition.ts";
import { EventStream } from "./events.ts";
import { readMessage } from "./message.ts";

/**
 * Reads the messages of one connection, given as `{ from, bytes }` in the order of their sending.
 * A PACKET or COPY that its receiver would apply also gets the `state` and `events` that it delivers.
 */
export function readConnection(messages, game) {
  const definition = numberDefinition(game);
  const streams = {};
  const newest = { client: 0, server: 0 };

  function accept(from, { sequence }) {
    const ahead = (sequence - newest[from]) & 0xffff;
    if (ahead === 0 || ahead >= 0x8000) return false;
    newest[from] = sequence;
    return true;
  }

  function deliver(from, packet) {
    if (!accept(from, packet)) return {};
    const events = packet.fragments.flatMap((fragment) => streams[from].add(fragment));
    return { state: packet.state, events };
  }

  return messages.map((sent) => {
    const { from } = sent;
    const message = { ...sent, ...readMessage(sent.bytes, from, definition) };
    const { name, fields } = message;
    if (name === "WELCOME") {
      streams.server = new EventStream(definition, "server", fields.firstFragment);
      streams.client = new EventStream(definition, "client", fields.received);
    }
    if (sent.lost) return message;
    if (name === "PACKET") Object.assign(message, deliver(from, fields));
    if (name === "COPY") {
      Object.assign(message, deliver(from, fields.inner));
      accept(from, fields);
    }
    return message;
  });
}
