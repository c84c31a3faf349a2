/** What goes from one server to another over pub/sub. */
export interface CallMessage {
  /** `gone` and `failed` stand in for an answer. */
  readonly type: "question" | "answer" | "gone" | "failed";
  /** The process that asks, and its number for this call. */
  readonly caller: string;
  readonly id: number;
  readonly bytes?: Uint8Array;
}

/**
 * The header is padded to keep the bytes out of logs. Redis's slow log and errors repeat the first
 * 128 bytes of an argument, and the client's debug output the first 200.
 */
const HEADER_BYTES = 200;
const HEADER = /^(question|answer|gone|failed) ([\da-f-]+) (\d+) /;

export function writeMessage({ type, caller, id, bytes = new Uint8Array() }: CallMessage): Buffer {
  return Buffer.concat([Buffer.from(`${type} ${caller} ${id}`.padEnd(HEADER_BYTES)), bytes]);
}

/** Undefined if it is none of ours. */
export function readMessage(message: Buffer): Required<CallMessage> | undefined {
  const [, type, caller, id] = HEADER.exec(message.toString("latin1", 0, HEADER_BYTES)) ?? [];
  if (!caller || message.length < HEADER_BYTES) return undefined;
  // A copy, since the buffer behind a message holds other messages too.
  const bytes = new Uint8Array(message.subarray(HEADER_BYTES));
  return { type: type as CallMessage["type"], caller, id: Number(id), bytes };
}
