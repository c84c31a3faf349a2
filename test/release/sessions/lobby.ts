/** A directory by which the room "far away" is on another server. */
function directory() {
  const rooms = new Map();
  const placeOf = (name) => (name === "far away" ? { url: "ws://other.test" } : {});
  return {
    open: async () => {},
    claim: async (name) => placeOf(name),
    find: async (name) => (rooms.has(name) ? {} : undefined),
    list: async () => [...rooms.values()],
    publish: (room) => rooms.set(room.name, room),
    release: (name) => rooms.delete(name),
    drain: () => {},
    close: async () => {},
  };
}

export async function script({ serve, join, list, step, settle }) {
  const server = await serve({ cluster: directory(), roomCapacity: 5, sendRate: 10 });
  await serve({}, "other.test");
  await join({ token: "sésame" });
  const bob = await join({ room: "hall" });
  await step(() => {
    server.rooms.get("arena").metadata = { mode: "duel", level: 3 };
    server.rooms.get("hall").locked = true;
  });
  await list({ token: "sésame" });
  await list({ match: { mode: "duel" } });
  await join({ room: "far away" });
  await settle(bob.close());
}
