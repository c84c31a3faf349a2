import { Bits } from "./decoder/bits.ts";
import { readConnection } from "./decoder/connection.ts";
import { field } from "./decoder/field.ts";
import { readResource } from "./decoder/layouts.ts";
import { hex } from "./stage/recording.ts";
import { RECORDED } from "./versions/releases.ts";

export function decode(session, connections) {
  const seats = new Map();
  return connections.map((connection) => ({
    ...connection,
    messages: readConnection(connection.messages, session.game?.(field), seats),
  }));
}

/** Puts what a client then holds in place of each packet's entries, whose order and masks are a format's own. */
export const inAnyFormat = (connections) =>
  connections.map((connection) => ({
    ...connection,
    messages: connection.messages.map((message) => {
      const entities = message.versions
        ?.map(({ type, id, gone, owner, values }) => ({ type, id, gone, owner, values }))
        .sort((a, b) => a.id - b.id || a.type.localeCompare(b.type));
      return entities ? { ...message, state: { ...message.state, entities } } : message;
    }),
  }));

/**
 * What decoded connections say, as lines of text. It leaves out what an end is free to choose:
 * acknowledgements, credits, the size of pieces, and messages that the release does not have.
 */
export function transcript(connections) {
  const secrets = [""];
  return connections.flatMap(({ url, protocols, messages, closeCode }) => [
    ["open", url, ...protocols].join(" "),
    ...["client", "server"].flatMap((end) => {
      const sent = messages.filter(({ from }) => from === end);
      const lines = [...sent.flatMap((message) => linesOf(message, secrets)), ...downloads(sent)];
      return lines.map((line) => `${end} ${line}`);
    }),
    ...(closeCode ? [`close ${closeCode}`] : []),
  ]);
}

function linesOf({ name, extOpcode, fields, state, events = [] }, secrets) {
  if (extOpcode > RECORDED.lastExtOpcode || name === "CREDIT" || name === "PIECE") return [];
  if (name === "PACKET" || name === "COPY") {
    return [...stateLines(state), ...events.map(show)].map((line) => `${name} ${line}`);
  }
  if (name === "HELLO" || name === "WELCOME") {
    if (!secrets.includes(fields.secret)) secrets.push(fields.secret);
    const secret = fields.secret && `#${secrets.indexOf(fields.secret)}`;
    const knows = fields.knows.filter((known) => known <= RECORDED.lastExtOpcode);
    return [`${name} ${show({ ...fields, knows, secret })}`];
  }
  return [`${name} ${show(fields)}`];
}

function stateLines(state) {
  if (!state) return [];
  const { entities = [], inputs = [], ...rest } = state;
  return [show(rest), ...[...entities, ...inputs].map((part) => `  ${show(part)}`)];
}

/** Joins the pieces of each resource, and reads it as the type that the manifest gave it. */
function downloads(messages) {
  const types = new Map();
  const resources = [];
  for (const { name, fields } of messages) {
    if (name === "MANIFEST") for (const { id, type } of fields.resources) types.set(id, type);
    if (name !== "PIECE") continue;
    if (fields.offset === 0) resources.push({ id: fields.id, bytes: [] });
    const { bytes } = resources.findLast(({ id }) => id === fields.id);
    if (fields.offset !== bytes.length) throw new Error(`A piece of ${fields.id} is out of place.`);
    bytes.push(...fields.piece);
  }
  return resources.map(({ id, bytes }) => {
    const content = readResource(types.get(id), new Bits(Uint8Array.from(bytes)));
    return `PIECE ${show({ id, content })}`;
  });
}

function show(value) {
  if (value instanceof Uint8Array) {
    const isText = value.every((byte) => byte === 10 || (byte >= 32 && byte < 127));
    return isText ? `<${show(Buffer.from(value).toString())}>` : `<${hex(value)}>`;
  }
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (typeof value === "number") return String(Number(value.toFixed(6)));
  if (typeof value === "string") {
    return JSON.stringify(value).replace(/(.)\1{19,}/g, (run, unit) => `${unit}×${run.length}`);
  }
  if (typeof value !== "object" || value === null) return String(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${key}: ${show(inner)}`);
  return `{${pairs.join(", ")}}`;
}
