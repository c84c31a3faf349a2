// Today's server and client play the recorded scripts. A change made to both ends fails here.
import { describe, expect, test } from "vitest";
import { numberDefinition } from "./decoder/definition.ts";
import { field } from "./decoder/field.ts";
import { checkHeaders } from "./header-rules.ts";
import { SESSIONS } from "./sessions/index.ts";
import { play } from "./stage/play.ts";
import { hex, readRecording, readValues } from "./stage/recording.ts";
import { releasedHandshake } from "./stage/released-handshake.ts";
import { decode, inAnyFormat, transcript } from "./transcript.ts";
import { requireRelease } from "./versions/bundle.ts";
import { RECORDED } from "./versions/releases.ts";
import { today } from "./versions/today.ts";

/** The bytes of a message that the script alone decides, if it has any. */
function settledBytes({ name, fields, bytes, state, events }) {
  if (name === "PIECE" || name === "CREDIT") return [];
  if (name === "PACKET" || name === "COPY") {
    const { body, fragments } = fields.inner ?? fields;
    const isDelivered = state || (events && fragments.length > 0);
    return isDelivered ? [`${name} body ${hex(body)}`] : [];
  }
  const secret = fields.secret && hex(Buffer.from(fields.secret));
  return [`${name} ${secret ? hex(bytes).replace(secret, "(secret)") : hex(bytes)}`];
}

const pinned = (connections) =>
  connections.map(({ messages }) =>
    ["client", "server"].map((end) =>
      messages.filter(({ from }) => from === end).flatMap(settledBytes),
    ),
  );

describe.for(Object.keys(SESSIONS))("%s", (name) => {
  const session = SESSIONS[name];
  const recorded = () => pinned(decode(session, readRecording(name)));

  test("today's ends send the recorded bytes to one that knows only the release", async () => {
    const rewrite = releasedHandshake(numberDefinition(session.game?.(field)));
    const connections = decode(session, await play(session, today, rewrite));

    expect(transcript(connections)).toEqual(readValues(name));
    expect(pinned(connections)).toEqual(recorded());
    connections.forEach(checkHeaders);
  });

  // Among themselves, today's ends may agree on other messages for resources.
  if (name !== "resources") {
    test("the decoder reads the same values in what today's ends send each other in v2", async () => {
      // PING takes the place of the lane's keepalive, and CATALOG that of MANIFEST.
      const isCompared = (line) => !/^server MANIFEST|^\w+ LANE .*step: 3/.test(line);
      const linesOf = (decoded) => transcript(inAnyFormat(decoded)).filter(isCompared);
      const connections = decode(session, await play(session, today));
      const welcomes = connections
        .flatMap(({ messages }) => messages)
        .filter((message) => message.name === "WELCOME");

      expect(linesOf(connections)).toEqual(linesOf(decode(session, readRecording(name))));
      for (const { capabilities } of welcomes) expect(capabilities.formats).toEqual(["v2"]);
    });
  }

  test("the recording is what the release sends for the script", async (context) => {
    const release = await requireRelease(context, RECORDED.commit);

    expect(pinned(decode(session, await play(session, release)))).toEqual(recorded());
  });
});
