// All that game code can reach of a room and of a player.
import type { Player, Room } from "./room.ts";

export const SETTING_MEMBERS = {
  metadata: true,
  capacity: true,
  spectatorCapacity: true,
  keepAliveMs: true,
  locked: true,
  hidden: true,
  persistent: true,
} as const;

export const WORLD_MEMBERS = {
  state: true,
  entities: true,
  spawn: true,
  despawn: true,
  teleport: true,
  setPriority: true,
  setGroup: true,
  rewind: true,
} as const;

export type Setting = keyof typeof SETTING_MEMBERS;
export type WorldMember = keyof typeof WORLD_MEMBERS;
export type OwnMember = Exclude<keyof Room, Setting | WorldMember>;

export const ROOM_MEMBERS: Record<OwnMember, true> = {
  name: true,
  kind: true,
  server: true,
  tick: true,
  players: true,
  spectators: true,
  data: true,
  restored: true,
  save: true,
  profile: true,
  reserve: true,
  checkJoin: true,
  on: true,
  onEvent: true,
  onRequest: true,
  after: true,
  every: true,
  setInterest: true,
  broadcast: true,
  checkState: true,
  close: true,
};

export const PLAYER_MEMBERS: Record<keyof Player, true> = {
  id: true,
  user: true,
  params: true,
  state: true,
  plain: true,
  spectator: true,
  away: true,
  lane: true,
  stats: true,
  groups: true,
  send: true,
  setState: true,
  nextInput: true,
  kick: true,
};
