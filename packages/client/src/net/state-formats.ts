import { RaskError } from "@rask/connection";
import {
  type Capabilities,
  FIRST_STATE_FORMAT,
  STATE_FORMATS,
  type Wire,
} from "@rask/connection/internal-client";
import {
  type StateDecoder,
  type StateFormat,
  v1Decoding,
  v2Decoding,
} from "@rask/replication/internal-client";

const FORMATS: readonly StateFormat<StateDecoder>[] = [v2Decoding, v1Decoding];

/** The capability of a HELLO that offers this client's formats, if it has more than the first. */
export function offerFormats(wire: Wire): Capabilities {
  const names = FORMATS.map(({ name }) => name).filter((name) => name !== FIRST_STATE_FORMAT);
  return new Map(
    names.length > 0 ? [[STATE_FORMATS.name, wire.bytesOf(STATE_FORMATS, names)]] : [],
  );
}

/** The format that a WELCOME with these capabilities has chosen. */
export function chosenFormat(wire: Wire, capabilities: Capabilities): StateFormat<StateDecoder> {
  const [chosen] = wire.capability(capabilities, STATE_FORMATS) ?? [FIRST_STATE_FORMAT];
  const format = FORMATS.find(({ name }) => name === chosen);
  if (format) return format;
  throw new RaskError("UNSUPPORTED_PROTOCOL", "The server chose a format that was not offered.");
}
