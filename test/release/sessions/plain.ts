import { addAssets } from "../assets.ts";

export async function script({ serve, join, step }) {
  const server = await serve();
  const ann = await join({ protocol: "plain", token: "abc" });
  await step(() => addAssets(server));
  const bob = await join({ protocol: "plain" });
  await step(() => ann.setState({ x: 1.5, y: -2.25, status: 0x80000001 }));
  await step(() => bob.setState({ x: -300, y: 0.125, status: 6 }));
}
