import { RaskError } from "@rask/connection";
import {
  asRaskError,
  type Control,
  DEFINITION,
  HELLO,
  NATIVE_PROTOCOL,
  pathOfRoom,
  type Payload,
  REDIRECT,
  REFUSAL,
  TICKET,
  WELCOME,
  type Wire,
} from "@rask/connection/internal-client";
import type { Message } from "@rask/protocol-codec";
import { type Parts, Socket } from "./socket.ts";
import { chosenFormat } from "./state-formats.ts";

export type Hello = Partial<Payload<typeof HELLO>>;
/** Told of each socket that is opened, so that a client which closes can stop the attempt. */
export type SocketObserver = (socket: Socket) => void;

/** Odd, so that the last refusal is that of the room and not a redirect. */
const MAX_HOPS = 15;

/** Opens a socket and waits until `opened` or `receive` gives a result. Later messages are held. */
export function open<Result>(
  parts: Parts,
  url: string,
  protocols: string[],
  opened: (socket: Socket) => Result | undefined,
  receive?: (message: Message) => Result | undefined,
  observe?: SocketObserver,
): Promise<[Socket, Result]> {
  const { timeoutMs = 10_000 } = parts.options;
  return new Promise((resolve, reject) => {
    const settle = (result: Result | undefined): void => {
      if (!result) return;
      cancel();
      socket.listen(undefined);
      resolve([socket, result]);
    };
    let socket: Socket;
    try {
      socket = new Socket(parts, url, protocols, () => settle(opened(socket)));
    } catch (error) {
      throw asRaskError(error, "BAD_OPTION");
    }
    const cancel = parts.clock.schedule(timeoutMs, () => {
      socket.close(new RaskError("UNREACHABLE", `${url} gave no answer in ${timeoutMs} ms.`));
    });
    socket.listen({
      receive: (message) => settle(receive?.(message)),
      ended: (error) => {
        cancel();
        reject(error);
      },
    });
    observe?.(socket);
  });
}

/** Gives the HELLO for a server, which may have sent its own definition of the game. */
export type Greeter = (definition?: string) => Hello;

/** Says hello, follows the servers' redirects, and returns the answer of the right one. */
export async function handshake<Answer extends Control>(
  parts: Parts,
  firstUrl: string,
  helloFor: Greeter,
  answer: Answer,
  observe?: SocketObserver,
): Promise<[Socket, Payload<Answer>]> {
  const { wire, options } = parts;
  const blank = {
    knows: [],
    purpose: 0,
    fingerprint: 0,
    token: options.token ?? "",
    params: new Uint8Array(),
    match: JSON.stringify(options.match) ?? "",
    room: "",
    secret: "",
    received: 0,
    attempt: 0,
    capabilities: new Map(),
  };
  let wantsAnySeat = false;
  for (let hop = 0, url = firstUrl, definition: string | undefined; ; hop++) {
    const hello = { ...blank, ...helloFor(definition) };
    const greeting = wire.pack(HELLO, hello);
    const hasAdapted = !!definition;
    let redirect: string | undefined;
    let refusal: RaskError | undefined;
    definition = undefined;
    const receive = (message: Message): Payload<Answer> | undefined => {
      if (message.opcode !== 255) {
        throw new RaskError("UNSUPPORTED_PROTOCOL", 'The server needs protocol: "plain".');
      }
      if (message.extOpcode === REDIRECT.extOpcode) {
        const [place] = wire.unpack(REDIRECT, message.payload);
        redirect = pathOfRoom(place.url, place.room);
        wantsAnySeat =
          !hello.secret && !hello.capabilities.has(TICKET.name) && !names(firstUrl, place.room);
      }
      if (message.extOpcode === REFUSAL.extOpcode) {
        const [{ reason, message: text }] = wire.unpack(REFUSAL, message.payload);
        refusal = Object.assign(new RaskError("REFUSED", text), reason && { reason });
      }
      if (message.extOpcode === DEFINITION.extOpcode && !hasAdapted) {
        [definition] = wire.unpack(DEFINITION, message.payload);
        redirect = url;
      }
      if (message.extOpcode !== answer.extOpcode) return undefined;
      const [fields] = wire.unpack(answer, message.payload);
      if (answer === (WELCOME as Control)) checkWelcome(wire, fields as Payload<typeof WELCOME>);
      return fields;
    };
    try {
      const greet = (socket: Socket): undefined => void socket.send(greeting);
      return await open(parts, url, [NATIVE_PROTOCOL], greet, receive, observe);
    } catch (error) {
      const { code } = error as RaskError;
      // The free seat that the first server pointed to may have gone meanwhile.
      const again = wantsAnySeat && url !== firstUrl && /^ROOM_(?!NOT_FOUND)/.test(code);
      if (code === "ABORTED") throw error;
      if (hop === MAX_HOPS || !(redirect || again)) throw refusal ?? error;
      url = redirect ?? firstUrl;
    }
  }
}

/** Whether a URL's path ends in this room's name, escaped or not. */
function names(url: string, room: string): boolean {
  const path = `${url}`.replace(/\/?([?#].*)?$/s, "");
  return [room, encodeURIComponent(room)].some((name) => path.endsWith(`/${name}`));
}

function checkWelcome(wire: Wire, welcome: Payload<typeof WELCOME>): void {
  const { sendRate, tickRate, silenceMs, capabilities } = welcome;
  if (sendRate < 1 || tickRate < sendRate || tickRate > 1000 || silenceMs < 1) {
    throw new RaskError("BAD_MESSAGE", "The server's WELCOME is malformed.");
  }
  chosenFormat(wire, capabilities);
}
