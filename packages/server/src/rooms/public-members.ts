// All that game code can reach of a room and of a player.
import type { Player, Room } from "./room.ts";

export const ROOM_MEMBERS: Record<keyof Room, true> = {
  name: true,
  tick: true,
  players: true,
  state: true,
  entities: true,
  metadata: true,
  capacity: true,
  locked: true,
  hidden: true,
  on: true,
  onEvent: true,
  after: true,
  every: true,
  spawn: true,
  despawn: true,
  teleport: true,
  setPriority: true,
  setInterest: true,
  broadcast: true,
  checkState: true,
  rewind: true,
  close: true,
};

export const PLAYER_MEMBERS: Record<keyof Player, true> = {
  id: true,
  user: true,
  params: true,
  state: true,
  plain: true,
  away: true,
  lane: true,
  stats: true,
  send: true,
  setState: true,
  nextInput: true,
  kick: true,
};
