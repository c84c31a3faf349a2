export const game = (field) => ({
  events: {
    say: { text: field.string({ maxBytes: 2000 }), loud: field.bool() },
    puff: { size: field.uint(3), note: field.string({ maxBytes: 2000 }) },
    bell: {},
    aim: { at: field.int(9) },
  },
  unreliable: ["puff", "aim"],
});

export async function script({ serve, join, step }) {
  const server = await serve();
  const client = await join();
  const player = server.rooms.get("arena").players.get(client.id);

  for (const end of [client, player]) {
    await step(() => {
      end.send("say", { text: "héj", loud: true });
      end.send("aim", { at: -200 });
      end.send("bell", {});
    });
    // With the index, the length and the bit, exactly one fragment, and then one byte more.
    await step(() => end.send("say", { text: "a".repeat(252), loud: false }));
    await step(() => end.send("say", { text: "b".repeat(253), loud: true }));
    // Exactly 1,000 bytes, the most that is sent unreliably, and then one byte more.
    await step(() => end.send("puff", { size: 5, note: "c".repeat(996) }));
    await step(() => end.send("puff", { size: 6, note: "d".repeat(997) }));
  }
}
