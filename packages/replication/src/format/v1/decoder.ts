import type { StateDecoder, StateFormat } from "../state-format.ts";
import { NAME, readDownlink } from "./layout.ts";

export const v1Decoding: StateFormat<StateDecoder> = {
  name: NAME,
  create: (schema) => ({ read: (reader) => readDownlink(reader, schema) }),
};
