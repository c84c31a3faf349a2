import { addAssets } from "../assets.ts";

export async function script({ serve, join, step, settle }) {
  const server = await serve();
  addAssets(server);
  const client = await join();
  await settle(client.loaded());
  await step(() => server.resources.set("maps/ö.txt", new TextEncoder().encode("a new map")));
  await settle(client.loaded());
  await step(() => server.resources.delete("jump.mp3"));
}
