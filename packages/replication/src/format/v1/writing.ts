// The bits of the first state format. docs/protocol.md describes them under "The server's state".
import type { BitWriter } from "@rask/protocol-codec";
import { clamp } from "../../definition/field-codec.ts";
import type { InputNews } from "../downlink.ts";

/** The most that an entity's id and the end of the state can take. */
export const FRAMING_BITS = 2 + 64 + 1 + 64 + 7;

export function writeId(writer: BitWriter, id: number, previousId: number): void {
  // The low bit says that an entity follows, the high bit that its id is the next one.
  if (id === previousId + 1) return writer.uint(0b11, 2);
  writer.uint(0b01, 2);
  writer.varInt(id - previousId);
}

export function writeInputNews(writer: BitWriter, news: InputNews): void {
  writer.varUint(news.applied);
  writer.uint(clamp(news.surplus + 2, 0, 63), 6);
  writer.bool(news.ownAreCurrent);
}
