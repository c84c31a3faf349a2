import * as events from "./events.ts";
import * as fields from "./fields.ts";
import * as inputs from "./inputs.ts";
import * as lane from "./lane.ts";
import * as lobby from "./lobby.ts";
import * as plain from "./plain.ts";
import * as players from "./players.ts";
import * as resources from "./resources.ts";
import * as resume from "./resume.ts";
import * as wide from "./wide.ts";

/** Each has a `script`, and perhaps a `game` that is made with any version's `field`. */
export const SESSIONS = {
  plain,
  lobby,
  resources,
  fields,
  wide,
  players,
  inputs,
  events,
  resume,
  lane,
};
