import type { Player, Room, RoomProfile } from "@rask/server";
import { Branch, type Part } from "./tree.ts";

type Fields = Record<string, unknown>;

/** What a room holds, or what of that a player is sent. */
export function branchesOf(room: Room, viewer: Player | undefined, profile: RoomProfile): Part[] {
  const namesOf = (entity: object): string[] | undefined =>
    viewer ? profile.visibleFields(viewer, entity) : Object.keys(entity);
  const partsOf = (entity: object): Part[] =>
    [...new Set(["owner", ...namesOf(entity)!])]
      .map((name): Part => [name, (entity as Fields)[name]])
      .filter(([name, value]) => name !== "id" && (name !== "owner" || value !== undefined));

  const entities = Object.entries(room.entities).map(([type, all]): Part => {
    const seen = [...all.values()].filter((entity) => !viewer || namesOf(entity));
    const parts = seen.map((entity): Part => [`#${entity.id}`, new Branch(() => partsOf(entity))]);
    const count = viewer ? `${seen.length} of ${all.size}` : `${all.size}`;
    return [type, new Branch(() => parts, count)];
  });
  const players = Array.from(room.players.values(), ({ id, user, params, groups, state }): Part => {
    const isSeen = !viewer || id === viewer.id || (state && namesOf(state));
    const secrets = viewer ? {} : { params, user, groups: groups.size > 0 ? groups : undefined };
    const parts = Object.entries({ ...secrets, state: isSeen ? state : undefined });
    return [`#${id}`, new Branch(() => parts.filter(([, value]) => value !== undefined))];
  });
  const own: Part[] = [
    ["data", room.data],
    ["metadata", room.metadata],
  ];
  return [
    ["state", room.state],
    ...entities,
    ["players", new Branch(() => players, `${players.length}`)],
    ...(viewer ? [] : own),
  ];
}
