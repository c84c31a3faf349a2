import { Scene } from "../draw/scene.ts";
import { loadCharacter, loadScenery, resourcesOf, TYPES } from "./assets.ts";
import { Controls } from "./controls.ts";
import { bindCurtain, showEnd, showState } from "./curtain.ts";
import { byId } from "./dom.ts";
import { join } from "./join.ts";
import { Network } from "./network.ts";
import { bindConditions, bindPanel } from "./panel.ts";
import { addLine, bindChat, bindScores } from "./people.ts";
import { Play } from "./play.ts";
import { Sounds } from "./sounds.ts";

async function main(): Promise<void> {
  const query = new URLSearchParams(location.search);
  bindCurtain(query);
  const network = new Network();
  bindConditions(network, query);

  const client = await join(network, query);
  // To explore in the browser's console.
  Object.assign(globalThis, { client });
  client.on("close", showEnd);
  client.on("progress", ({ loadedBytes, totalBytes }) => {
    byId<HTMLProgressElement>("progress").value = loadedBytes / totalBytes || 0;
  });
  showState("loading", "Loading the game from the server…");
  await client.loaded();

  const without = (what: string) => (error: Error) =>
    void addLine("note", `No ${what} to draw. ${error.message}`);
  const canvas = byId<HTMLCanvasElement>("view");
  const scenery = await loadScenery(client).catch(without("ground"));
  const character = await loadCharacter(client).catch(without("character"));
  if (client.status === "closed") return;
  const scene = new Scene(canvas, scenery ?? {}, character);
  const sounds = new Sounds(resourcesOf(client, TYPES.sound));
  const play = new Play(client, new Controls(canvas), scene, sounds);
  bindPanel(client, play, sounds);
  bindScores(client, sounds);
  bindChat(client, scene);

  client.on("reconnecting", () => showState("waiting", "Reconnecting…"));
  client.on("reconnected", () => showState("playing"));
  showState("playing");
  requestAnimationFrame(function frame() {
    if (client.status !== "closed") requestAnimationFrame(frame);
    play.draw();
  });
}

main().catch(showEnd);
