// The decoder against the release's recorded bytes. None of the packages' code runs here.
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { field } from "./decoder/field.ts";
import { fingerprint } from "./decoder/fingerprint.ts";
import { RELEASED_KINDS } from "./decoder/values.ts";
import { checkHeaders } from "./header-rules.ts";
import { SESSIONS } from "./sessions/index.ts";
import { hex, readRecording, readValues } from "./stage/recording.ts";
import { decode, transcript } from "./transcript.ts";
import { RECORDED } from "./versions/releases.ts";

const decoded = (name) => decode(SESSIONS[name], readRecording(name));
const messagesOf = (name) => decoded(name).flatMap(({ messages }) => messages);
const fieldsOf = (messages, name) =>
  messages.filter((message) => message.name === name).map(({ fields }) => fields);

test.for(Object.keys(SESSIONS))("the decoder reads the recording of %s to its values", (name) => {
  expect(transcript(decoded(name))).toEqual(readValues(name));
  decoded(name).forEach(checkHeaders);
});

test.for(Object.keys(SESSIONS).filter((name) => name !== "plain"))(
  "the decoder computes the fingerprint of %s",
  (name) => {
    const [hello] = fieldsOf(messagesOf(name), "HELLO");
    expect(fingerprint(SESSIONS[name].game?.(field))).toBe(hello.fingerprint);
  },
);

test("a manifest gives the size and the SHA-256 of the bytes that come", () => {
  const messages = messagesOf("resources");
  const listed = fieldsOf(messages, "MANIFEST").flatMap(({ resources }) => resources);
  // Each of these resources fits in one piece.
  const came = fieldsOf(messages, "PIECE").map(({ id, piece }) => [
    id,
    piece.length,
    createHash("sha256").update(piece).digest("hex"),
  ]);
  expect(came).toHaveLength(6);
  expect(listed.map(({ id, size, hash }) => [id, size, hex(hash)])).toEqual(came);
});

describe("the recordings cover", () => {
  const messages = Object.keys(SESSIONS).flatMap(messagesOf);
  const states = messages.flatMap(({ state }) => state ?? []);
  const entries = states.flatMap(({ entities }) => entities ?? []);
  const distinct = (items, pick) => new Set(items.map(pick));

  test("every message, from each end that may send it", () => {
    const extensions = { client: [1, 2, 7, 9, 10, 11], server: [1, 3, 4, 5, 6, 8, 10, 11] };
    for (const [end, opcodes] of Object.entries({ client: [128, 255], server: [10, 11, 255] })) {
      const sent = messages.filter(({ from }) => from === end);
      const extended = sent.filter(({ opcode }) => opcode === 255);
      expect(distinct(sent, ({ opcode }) => opcode)).toEqual(new Set(opcodes));
      expect(distinct(extended, ({ extOpcode }) => extOpcode)).toEqual(new Set(extensions[end]));
    }
    const known = fieldsOf(messages, "WELCOME").flatMap(({ knows }) => knows);
    expect(new Set(known)).toEqual(new Set(Object.values(extensions).flat()));
    expect(Math.max(...known)).toBe(RECORDED.lastExtOpcode);
  });

  test("every purpose, step and resource type", () => {
    const listed = fieldsOf(messages, "MANIFEST").flatMap(({ resources }) => resources);
    const [hellos, signals] = [fieldsOf(messages, "HELLO"), fieldsOf(messages, "LANE")];
    expect(distinct(hellos, ({ purpose }) => purpose)).toEqual(new Set([0, 1, 2, 3]));
    expect(distinct(signals, ({ step }) => step)).toEqual(new Set([0, 1, 2, 3]));
    expect(distinct(listed, ({ type }) => type)).toEqual(new Set([2, 3, 4, 256, 257]));
  });

  test("every kind of field, and a private one both shown and hidden", () => {
    const { hero } = SESSIONS.fields.game(field).entities;
    const heroes = entries.filter(({ type, whole }) => type === "hero" && whole);
    const names = heroes.flatMap(({ whole }) => Object.keys(whole).filter((name) => name in hero));
    expect(distinct(names, (name) => hero[name].kind)).toEqual(
      new Set(Object.keys(RELEASED_KINDS)),
    );
    expect(distinct(heroes, ({ whole }) => "gold" in whole)).toEqual(new Set([true, false]));
  });

  test.for([
    ["over 30 fields", ({ whole = {} }) => Object.keys(whole).length > 30],
    ["an owner", ({ type, owner }) => type === "hero" && owner > 0],
    ["a despawn", ({ gone }) => gone],
    ["an entity's teleport", ({ type, changed }) => type === "hero" && changed?.$jumps],
    ["a player's teleport", ({ type, changed }) => type === "$player" && changed?.$jumps],
    ["a correction", ({ type, changed }) => type === "$seat" && changed?.corrections],
    ["a player who is away", ({ changed }) => changed?.away],
  ])("an entry with %s", ([, fits]) => {
    expect(entries.some(fits)).toBe(true);
  });

  test("params, several inputs in a packet, and a surplus on either side of zero", () => {
    const told = states.filter((state) => "surplus" in state);
    expect(fieldsOf(messages, "HELLO").some(({ params }) => params.name)).toBe(true);
    expect(states.some(({ inputs }) => inputs?.length > 1)).toBe(true);
    expect(distinct(told, ({ surplus }) => Math.sign(surplus))).toEqual(new Set([-1, 0, 1]));
  });

  test.for(["client", "server"])("the %s's kinds of event, and a copy that is needed", (end) => {
    const sent = messages.filter(({ from }) => from === end);
    const fragments = fieldsOf(sent, "PACKET").flatMap((packet) => packet.fragments);
    // An unreliable event has no `last`.
    expect(distinct(fragments, ({ last }) => last)).toEqual(new Set([undefined, false, true]));
    expect(sent.some(({ name, state }) => name === "COPY" && state)).toBe(true);
  });
});
