// How entities look in a log. Spreading one leaves out `id` and `owner`, but its reader wants them.
import type { Fields } from "./values.ts";

function described(entity: Fields): Fields {
  const isEntity = "id" in entity && "owner" in entity;
  return isEntity ? { id: entity.id, owner: entity.owner, ...entity } : { ...entity };
}

/** Hidden properties for an object of getters, which Node would print as `[Getter/Setter]`. */
export const PRINTABLE: PropertyDescriptorMap = {
  [Symbol.for("nodejs.util.inspect.custom")]: {
    value(this: Fields): Fields {
      return described(this);
    },
  },
};

/** A map of entities by id, which as JSON is a list of them. */
export function entityMap(): Map<number, Fields> {
  const map = new Map<number, Fields>();
  const toJSON = (): Fields[] =>
    Array.from(map, ([id, entity]) => ({ id, owner: entity.owner, ...entity }));
  return Object.defineProperty(map, "toJSON", { value: toJSON, configurable: true });
}
