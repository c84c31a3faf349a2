import type { Player, Room, RoomProfile } from "@rask/server";
import { Branch, type Part } from "./branch.ts";

type Fields = Record<string, unknown>;

/** What a room holds, or what of that a player is sent. */
export function branchesOf(room: Room, viewer: Player | undefined, profile: RoomProfile): Part[] {
  const namesOf = (entity: object): string[] | undefined =>
    viewer ? profile.visibleFields(viewer, entity) : Object.keys(entity);
  const entityPart = (entity: Fields): Part => {
    const owner = entity.owner === undefined ? [] : ["owner"];
    const names = new Set([...owner, ...namesOf(entity)!.filter((name) => name !== "id")]);
    return [`#${entity.id}`, Branch.of([...names], (name) => [name, entity[name]])];
  };
  const playerPart = ({ id, user, params, groups, state }: Player): Part => {
    const isSeen = !viewer || id === viewer.id || (state && namesOf(state));
    const secrets = viewer ? {} : { params, user, groups: groups.size > 0 ? groups : undefined };
    const parts = Object.entries({ ...secrets, state: isSeen ? state : undefined });
    return [`#${id}`, Object.fromEntries(parts.filter(([, value]) => value !== undefined))];
  };

  const entities = Object.entries(room.entities).map(([type, all]): Part => {
    const seen = [...all.values()].filter((entity) => !viewer || namesOf(entity));
    const count = viewer ? `${seen.length} of ${all.size}` : `${all.size}`;
    return [type, Branch.of(seen, entityPart, count)];
  });
  const own: Part[] = [
    ["data", room.data],
    ["metadata", room.metadata],
  ];
  return [
    ["state", room.state],
    ...entities,
    ["players", Branch.of([...room.players.values()], playerPart, `${room.players.size}`)],
    ...(viewer ? [] : own),
  ];
}
