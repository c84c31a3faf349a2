import {
  type Capabilities,
  FIRST_STATE_FORMAT,
  STATE_FORMATS,
  type Wire,
} from "@rask/connection/internal-server";
import {
  type StateEncoder,
  type StateFormat,
  v1Encoding,
  v2Encoding,
} from "@rask/replication/internal-server";

type Format = StateFormat<StateEncoder>;

/** The best comes first. */
const FORMATS: readonly Format[] = [v2Encoding, v1Encoding];

/** The format for a client whose HELLO has these capabilities, and those that tell it so. */
export function chooseFormat(wire: Wire, offered: Capabilities): [Format, Capabilities] {
  const offer = wire.capability(offered, STATE_FORMATS);
  if (!offer) return [v1Encoding, new Map()];
  const names = [...offer, FIRST_STATE_FORMAT];
  const format = FORMATS.find(({ name }) => names.includes(name))!;
  return [format, new Map([[STATE_FORMATS.name, wire.bytesOf(STATE_FORMATS, [format.name])]])];
}
