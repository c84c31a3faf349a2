import { type Emitter, guarded } from "@rask/connection/internal-client";
import type { ClientNotices } from "../client.ts";

/** Calls `listener` once for each of `entities`, present or future. Returns a function that stops. */
export function eachEntity(
  entities: ReadonlyMap<number, object>,
  type: string,
  isDrawn: boolean,
  listener: (entity: object) => unknown,
  notices: Emitter<ClientNotices>,
  report: (error: unknown) => void,
): () => void {
  /** What the listener returned, for each entity that it has seen and that is still there. */
  const results = new Map<object, unknown>();
  let isStopped = false;

  const end = (entity: object): void => {
    const cleanUp = results.get(entity);
    results.delete(entity);
    if (typeof cleanUp === "function") guarded(report, cleanUp as () => unknown);
  };
  // A packet is applied before it is announced, so an entity can be found first and spawn later.
  const begin = (entity: object): void => {
    if (isStopped || results.has(entity)) return;
    results.set(entity, guarded(report, listener, entity));
    // The listener itself may have stopped this.
    if (isStopped) end(entity);
  };
  const removers = [
    notices.on(isDrawn ? "appear" : "spawn", (name, entity) => name === type && begin(entity)),
    notices.on(isDrawn ? "disappear" : "despawn", (_, entity) => end(entity)),
  ];
  entities.forEach(begin);

  return () => {
    isStopped = true;
    for (const remove of removers) remove();
    for (const entity of results.keys()) end(entity);
  };
}
