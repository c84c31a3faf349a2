import { expect } from "vitest";
import { DELAY_MS } from "./stage/network.ts";
import { hex } from "./stage/recording.ts";

const isProbe = ({ body }) => body?.length === 1 && body[0] === 0;
const hasBody = ({ name, fields }) => name === "COPY" || fields.body.length > 0;

/**
 * Holds the headers of a decoded connection to what happened on it. Their values depend on when
 * an end chooses to answer, so they are not compared with the recorded ones.
 */
export function checkHeaders({ messages }) {
  const tracked = messages.filter(({ name }) => name === "PACKET" || name === "COPY");
  for (const end of ["client", "server"]) {
    const own = tracked.filter(({ from }) => from === end);
    const others = tracked.filter(({ from, lost }) => from !== end && !lost);
    const sequences = [...new Set(own.map(({ fields }) => fields.sequence))];
    expect(sequences).toEqual(sequences.map((_, at) => at + 1));

    own.forEach((message, at) => {
      const where = `the ${end}'s packet at ${message.atMs} ms`;
      checkAnswer(message, others, where);
      if (isProbe(message.fields)) expect(message.fields.urgent, where).toBe(true);
      if (message.name !== "COPY") return;
      expect(hex(message.bytes.subarray(13)), where).toBe(hex(own[at - 1].bytes.subarray(4)));
    });
  }
}

function checkAnswer({ atMs, fields: { newest, mask, held, heard } }, others, where) {
  const arrived = others.filter(({ fields }) => fields.sequence <= newest);
  const overdue = others.filter((other) => other.atMs + DELAY_MS + 1 < atMs);
  expect(newest, where).toBe(arrived.at(-1)?.fields.sequence ?? 0);
  expect(newest, where).toBeGreaterThanOrEqual(overdue.at(-1)?.fields.sequence ?? 0);

  let expectedMask = 0;
  for (const { fields } of arrived) {
    // A copy stands in for the packet inside it.
    for (const { sequence } of fields.inner ? [fields, fields.inner] : [fields]) {
      const behind = newest - sequence;
      if (behind >= 1 && behind <= 32) expectedMask |= 1 << (behind - 1);
    }
  }
  expect(mask, where).toBe(expectedMask >>> 0);

  const heldMs = atMs - DELAY_MS - (arrived.findLast(hasBody)?.atMs ?? -Infinity);
  expect(Math.abs(held - Math.min(63, heldMs / 2)), where).toBeLessThan(1);
  if (!arrived.some(({ lane }) => lane === "datagram")) expect(heard, where).toBe(false);
}
