import { type Client, type Game, RaskError } from "@rask/client";
import { useMemo } from "react";
import { keep, type Source, useSelection } from "./selection.ts";

type TypeName<G extends Game> = keyof Client<G>["entities"] & string;
type EntityOf<G extends Game, Name extends TypeName<G>> =
  Client<G>["entities"][Name] extends ReadonlyMap<number, infer Entity> ? Entity : never;

interface Identified {
  readonly id: number;
  readonly owner?: number;
}

const ENTITY_NOTICES = ["spawn", "change", "despawn"] as const;

const whole = <Value>(value: Value): never => value as never;

/** A client changes its objects in place, and React needs a new one for each change. */
function copyOf<Value extends Identified>(live: Value, old: Value | undefined): Value {
  // A spread leaves out an entity's `id` and `owner`.
  return keep(old, Object.freeze({ ...live, id: live.id, owner: live.owner }) as Value);
}

function entitiesOf(client: Client, type: string): ReadonlyMap<number, Identified> {
  if (Object.hasOwn(client.entities, type)) return client.entities[type] as never;
  throw new RaskError("BAD_CALL", `The game has no entity type "${type}".`);
}

/** A packet's changes are all applied before its first notice, so one look serves them all. */
function followEntities(client: Client, type: string, id?: number): Source<unknown>["subscribe"] {
  return (notify) => {
    let isDue = false;
    function changed(name: string, entity: Identified): void {
      if (isDue || name !== type || (id !== undefined && entity.id !== id)) return;
      isDue = true;
      queueMicrotask(() => {
        isDue = false;
        notify();
      });
    }
    const stops = ENTITY_NOTICES.map((notice) => client.on(notice, changed as never));
    return () => stops.forEach((stop) => stop());
  };
}

/** The room's own state, or what `select` makes of it. */
export function useRoomState<G extends Game, Selected = Client<G>["state"]>(
  client: Client<G>,
  select: (state: Client<G>["state"]) => Selected = whole,
): Selected {
  const source = useMemo((): Source<Client<G>["state"]> => {
    let copy: Client<G>["state"] | undefined;
    return {
      subscribe: (notify) => client.on("state", () => notify()),
      read: () => (copy = keep(copy, Object.freeze({ ...client.state }) as typeof client.state)),
    };
  }, [client]);
  return useSelection(source, select);
}

/** One entity, or what `select` makes of it. Undefined while the client does not have it. */
export function useEntity<G extends Game, Name extends TypeName<G>, Selected = EntityOf<G, Name>>(
  client: Client<G>,
  type: Name,
  id: number | undefined,
  select: (entity: EntityOf<G, Name>) => Selected = whole,
): Selected | undefined {
  const source = useMemo((): Source<object | undefined> => {
    const entities = entitiesOf(client as unknown as Client, type);
    let copy: Identified | undefined;
    return {
      subscribe: followEntities(client as unknown as Client, type, id ?? 0),
      read() {
        const live = entities.get(id ?? 0);
        return (copy = live && copyOf(live, copy));
      },
    };
  }, [client, type, id]);
  return useSelection(source, (entity) => entity && select(entity as EntityOf<G, Name>));
}

/** A type's entities in the order of their ids, or what `select` makes of them. */
export function useEntities<
  G extends Game,
  Name extends TypeName<G>,
  Selected = readonly EntityOf<G, Name>[],
>(
  client: Client<G>,
  type: Name,
  select: (entities: readonly EntityOf<G, Name>[]) => Selected = whole,
): Selected {
  const source = useMemo((): Source<readonly object[]> => {
    const entities = entitiesOf(client as unknown as Client, type);
    let copies: readonly Identified[] = Object.freeze([]);
    return {
      subscribe: followEntities(client as unknown as Client, type),
      read() {
        const old = new Map(copies.map((copy) => [copy.id, copy]));
        const next = Array.from(entities, ([id, live]) => copyOf(live, old.get(id)));
        next.sort((a, b) => a.id - b.id);
        const isSame = next.length === copies.length && next.every((one, at) => one === copies[at]);
        return isSame ? copies : (copies = Object.freeze(next));
      },
    };
  }, [client, type]);
  return useSelection(source, select as (entities: readonly object[]) => Selected);
}
