import { RaskError } from "@rask/connection";
import {
  checkRoomName,
  knownExtensions,
  pathOfRoom,
  PLAIN_PROTOCOL,
  PLAIN_TOKEN_PREFIX,
  publicFace,
  SAVED,
  TO_RESTART,
  unknownOptions,
  WELCOME,
} from "@rask/connection/internal-client";
import type { Game } from "@rask/replication";
import { Schema } from "@rask/replication/internal-client";
import { type Client, CLIENT_MEMBERS } from "./client.ts";
import { GameClient } from "./game-client.ts";
import { abortable } from "./net/abortable.ts";
import { adapt } from "./net/adapt.ts";
import { handshake, type Hello, open } from "./net/handshake.ts";
import { onTerms, termsOf } from "./net/join-terms.ts";
import { partsOf } from "./net/socket.ts";
import { offerFormats } from "./net/state-formats.ts";
import { CONNECT_OPTIONS, type ConnectOptions } from "./options.ts";
import { PLAIN_WELCOME } from "./sessions/plain-session.ts";

/** Joins a room. No notice or event comes before the caller's next `await`. */
export async function connect<const G extends Game = Record<never, never>>(
  url: string,
  options: ConnectOptions<G> = {},
): Promise<Client<G>> {
  const { game, room, token, resumeToken, signal, params = {}, extrapolateMs = {} } = options;
  const parts = partsOf(options);
  const ownSchema = new Schema(game, parts.warn);
  parts.warn(unknownOptions("connect", options, Object.keys(CONNECT_OPTIONS)));
  parts.warn(unknownOptions("params", params, Object.keys(game?.params ?? {})));
  parts.warn(unknownOptions("extrapolateMs", extrapolateMs, Object.keys(game?.entities ?? {})));
  if (!Object.values<number | undefined>(extrapolateMs).every((ms = 0) => ms >= 0 && ms <= 1000)) {
    throw new RaskError(
      "BAD_OPTION",
      "extrapolateMs must have a number from 0 to 1000 for each type.",
    );
  }
  const address = room === undefined ? `${url}` : pathOfRoom(`${url}`, checkRoomName(room));
  const isPlain = options.protocol === "plain";
  // A WebSocket's own error would quote the token.
  if (isPlain && /[^\w!#$%&'*+.^`|~-]/.test(token ?? "")) {
    throw new RaskError("BAD_OPTION", "A plain client's token must be fit for an HTTP header.");
  }

  const terms = termsOf(parts.wire, options);

  let schema = ownSchema;
  let hello: Hello = {};
  const helloFor = (definition?: string): Hello => {
    const { writer } = parts.wire;
    schema = definition ? adapt(ownSchema, definition) : ownSchema;
    writer.reset();
    schema.params.write(writer, schema.params.store(params, false));
    hello = {
      knows: knownExtensions(!!options.datagrams, "DecompressionStream" in globalThis),
      fingerprint: schema.fingerprint,
      params: writer.finish().slice(),
      capabilities: new Map(offerFormats(parts.wire)).set(SAVED.name, new Uint8Array()),
      ...(resumeToken ? seatOf(resumeToken) : {}),
    };
    // Resumes build on `hello`, and a seat that is held has no terms.
    return resumeToken ? hello : onTerms(hello, terms);
  };
  const offered = token ? [PLAIN_PROTOCOL, PLAIN_TOKEN_PREFIX + token] : [];
  const plainWelcome = { ...PLAIN_WELCOME, room: room ?? "" };

  return abortable(
    signal,
    (observe) =>
      isPlain
        ? open(parts, address, offered, () => plainWelcome, undefined, observe)
        : handshake(parts, address, helloFor, WELCOME, observe),
    ([socket, welcome]) => {
      const settings = {
        ...parts,
        options: options as ConnectOptions,
        schema,
        ownSchema,
        address,
        hello,
        welcome,
      };
      const client = new GameClient(settings, socket);
      if (signal) closeOnAbort(client, signal);
      return publicFace<Client>(client, CLIENT_MEMBERS) as unknown as Client<G>;
    },
  );
}

function closeOnAbort(client: GameClient, signal: AbortSignal): void {
  const close = (): void => void client.close();
  signal.addEventListener("abort", close);
  client.on("close", () => signal.removeEventListener("abort", close));
}

function seatOf(resumeToken: string): Hello {
  const [, secret, received, room] = /^([\w-]+)\.(\d{1,15})\.(.+)$/s.exec(resumeToken) ?? [];
  if (room) return { purpose: TO_RESTART, secret, received: Number(received), room };
  throw new RaskError("SEAT_GONE", "That is no resume token.");
}
