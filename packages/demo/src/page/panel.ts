// The network panel: what the connection measures, and the switches that make it worse.
import type { Client } from "@rask/client";
import type { Game } from "../game.ts";
import { byId } from "./dom.ts";
import { laneNote } from "./lane-note.ts";
import type { Network } from "./network.ts";
import type { Play } from "./play.ts";
import type { Sounds } from "./sounds.ts";

const SLIDERS = { delay: " ms", jitter: " ms", loss: "%" };
const REFRESH_MS = 250;
const GRAPH_POINTS = 60;

const input = (id: string): HTMLInputElement => byId<HTMLInputElement>(id);

/** The sliders start at the URL's `delay`, `jitter` and `loss`. */
export function bindConditions(network: Network, query: URLSearchParams): void {
  function apply(): void {
    for (const [id, unit] of Object.entries(SLIDERS)) show(`${id}-value`, input(id).value + unit);
    const conditions = {
      delayMs: input("delay").valueAsNumber / 2,
      jitterMs: input("jitter").valueAsNumber,
      loss: input("loss").valueAsNumber / 100,
    };
    network.set(conditions, input("block").checked);
  }
  for (const id of Object.keys(SLIDERS)) input(id).valueAsNumber = Number(query.get(id)) || 0;
  for (const id of [...Object.keys(SLIDERS), "block"]) input(id).addEventListener("input", apply);
  apply();
  showOffline();

  byId("toggle").addEventListener("click", () => {
    byId("toggle").ariaExpanded = `${byId("panel").classList.toggle("open")}`;
  });
  // After a click, the keys go back to the game. A keyboard's own clicks have no `detail`.
  addEventListener("click", ({ detail }) => {
    const control = document.querySelector<HTMLElement>(":focus:not([type=text])");
    if (detail > 0) setTimeout(() => control?.blur());
  });
}

export function bindPanel(client: Client<Game>, play: Play, sounds: Sounds): void {
  const onSwitch = (id: string, set: (isOn: boolean) => unknown): void => {
    input(id).addEventListener("input", () => set(input(id).checked));
    set(input(id).checked);
  };
  onSwitch("predict", (isOn) => play.setPredicting(isOn));
  onSwitch("ghost", (isOn) => (play.showsGhost = isOn));
  onSwitch("sound", (isOn) => (sounds.isOn = isOn));

  let downlink = { lossRate: 0, repairs: 0 };
  client.onEvent("downlink", (event) => (downlink = event));

  const samples: (Client["stats"] & { atMs: number })[] = [];
  function refresh(): void {
    if (client.status !== "connected") return showOffline();
    const now = { ...client.stats, atMs: performance.now() };
    if (samples.push(now) > GRAPH_POINTS) samples.shift();
    const before = samples.at(-5) ?? samples[0]!;
    const rate = (count: "bytesSent" | "bytesReceived"): string =>
      ((now[count] - before[count]) / (now.atMs - before.atMs) || 0).toFixed(1);

    show("round-trip", now.roundTripMs.toFixed(0));
    show("down", rate("bytesReceived"));
    show("up", rate("bytesSent"));
    show("lost", (50 * (now.lossRate + downlink.lossRate)).toFixed(0));
    show("repairs", `${now.repairs + downlink.repairs}`);
    show("view-delay", client.interpolationDelayMs.toFixed(0));
    show("corrections", `${play.corrections}`);
    showLane(client);
    drawGraph(samples.map((sample) => sample.roundTripMs));
  }
  refresh();
  setInterval(refresh, REFRESH_MS);
}

function showOffline(): void {
  for (const figure of document.querySelectorAll("dd b")) show(figure.id, "–");
  byId("lane").dataset.lane = "none";
  show("lane", "Offline");
  show("lane-note", "No connection to the server.");
  drawGraph([]);
}

function showLane({ lane }: Client<Game>): void {
  byId("lane").dataset.lane = lane;
  show("lane", lane === "datagram" ? "WebRTC" : "WebSocket");
  show("lane-note", laneNote(lane, input("block").checked));
}

function drawGraph(values: number[]): void {
  const top = Math.max(50, ...values) * 1.15;
  const start = GRAPH_POINTS - values.length;
  const line = values.map((value, at) => `${start + at},${30 - (29 * value) / top - 1}`).join(" ");
  byId("graph-line").setAttribute("points", line);
  byId("graph-area").setAttribute("points", `${start},30 ${line} ${GRAPH_POINTS - 1},30`);
}

function show(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
