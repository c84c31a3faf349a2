import { resumeOrConnect } from "@rask/client";
import { webrtc } from "@rask/webrtc/client";
import Phaser from "phaser";
import { game } from "../game.ts";
import { HEIGHT, WIDTH } from "../map.ts";
import { Arena } from "./arena.ts";

const url: string = import.meta.env.VITE_SERVER_URL ?? `ws://${location.hostname}:8080`;
const name = new URLSearchParams(location.search).get("name")?.slice(0, 12) ?? "Guest";

// Names come from other players, so never use innerHTML.
const say = (text: string): string => (document.getElementById("news")!.textContent = text);

try {
  const client = await resumeOrConnect(url, { game, params: { name }, datagrams: webrtc() });
  say("Move with WASD, and click to shoot.");
  client.onEvent("news", ({ text }) => say(text), { drawn: true });
  client.on("close", ({ message }) => say(`The game has ended. ${message}`));
  new Phaser.Game({
    scene: new Arena(client),
    scale: {
      parent: "arena",
      width: WIDTH,
      height: HEIGHT,
      mode: Phaser.Scale.FIT,
      autoCenter: Phaser.Scale.CENTER_BOTH,
    },
  });
} catch (error) {
  say((error as Error).message);
}
