/** Fields f01, f02 and so on. With `$jumps` before them, each has the index in its name. */
function numbered(count, valueAt) {
  const indexes = Array.from({ length: count }, (_, at) => at + 1);
  return Object.fromEntries(indexes.map((at) => [`f${String(at).padStart(2, "0")}`, valueAt(at)]));
}

export const game = (field) => ({
  entities: {
    // Thirty fields, the most that have a mask bit each.
    full: numbered(29, () => field.uint(6)),
    wide: {
      ...numbered(33, () => field.uint(6)),
      f02: field.private(field.uint(6)),
      f30: field.private(field.uint(6)),
      f32: field.private(field.uint(6)),
    },
  },
});

export async function script({ serve, join, step }) {
  const server = await serve();
  const ann = await join();
  await join();
  const room = server.rooms.get("arena");
  let full, wide;

  await step(() => {
    full = room.spawn("full", numbered(29, Number));
    wide = room.spawn("wide", { ...numbered(33, Number), owner: ann.id });
  });
  await step(() => (full.f29 = wide.f27 = 60));
  await step(() => (full.f28 = wide.f33 = 61));
  await step(() => (wide.f30 = 62));
}
