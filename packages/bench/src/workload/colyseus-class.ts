import { type DefinitionType, Schema, type } from "@colyseus/schema";

/** A class with `@type` decorators. Its instances are made faster than those of `schema()`. */
export function classOf<Fields>(fields: Record<keyof Fields, unknown>): new () => Fields & Schema {
  class Decorated extends Schema {}
  for (const [name, kind] of Object.entries(fields)) {
    type(kind as DefinitionType)(Decorated.prototype, name);
  }
  return Decorated as never;
}
