// Names, scores and chat.
import type { Client } from "@rask/client";
import type { Fox, Scene } from "../draw/scene.ts";
import { COLORS, type Game, WINNING_SCORE } from "../game.ts";
import { tidyChat, tidyName } from "../text.ts";
import { byId, element } from "./dom.ts";
import type { Sounds } from "./sounds.ts";

const CHAT_LINES = 6;

export function bindScores(client: Client<Game>, sounds: Sounds): void {
  const name = byId<HTMLInputElement>("name");
  byId("goal").textContent = `First to ${WINNING_SCORE}`;

  function refresh(): void {
    const foxes = [...client.entities.fox.values()].sort((a, b) => b.score - a.score);
    const rows = foxes.map((fox) => {
      const isOwn = fox.owner === client.id;
      if (isOwn && document.activeElement !== name) name.value = fox.name;
      const row = element("li", isOwn ? "own" : "", nameOf(fox), element("b", "", `${fox.score}`));
      row.style.setProperty("--color", COLORS[fox.color]!);
      return row;
    });
    byId("scores").replaceChildren(...rows);
  }
  client.each("fox", () => {
    refresh();
    return refresh;
  });
  client.on("change", (_type, _entity, fields) => {
    if (fields.includes("score") || fields.includes("name")) refresh();
  });

  name.addEventListener("keydown", ({ key }) => key === "Escape" && (name.value = ""));
  // The field goes back to the present name until the server has had its say.
  name.addEventListener("blur", () => {
    const wanted = tidyName(name.value);
    if (wanted && client.status !== "closed") client.send("rename", { name: wanted });
    refresh();
  });
  client.onEvent("won", ({ by }) => {
    const fox = client.entities.fox.get(by!);
    if (!fox) return;
    byId("banner").replaceChildren(element("p", "card", nameOf(fox), " wins the round"));
    void sounds.play("win", fox.owner === client.id ? 1 : 0.3);
  });
}

export function bindChat(client: Client<Game>, scene: Scene): void {
  const message = byId<HTMLInputElement>("message");
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target !== document.body) return;
    event.preventDefault();
    message.focus();
  });
  byId("say").addEventListener("submit", () => {
    const text = tidyChat(message.value);
    if (text) client.send("say", { text });
    message.value = "";
    message.blur();
  });
  client.onEvent("said", ({ by, text }) => {
    const fox = client.entities.fox.get(by!);
    addLine("", fox ? nameOf(fox) : "", " ", element("bdi", "", text));
    if (fox) scene.said(fox, text);
  });
}

/** A line fades after a while, unless it is a note. */
export function addLine(kind: "note" | "", ...parts: (Node | string)[]): void {
  const log = byId("log");
  log.append(element("li", kind, ...parts));
  if (log.children.length > CHAT_LINES) log.firstElementChild!.remove();
}

function nameOf(fox: Fox): HTMLElement {
  const name = element("bdi", "who", fox.name);
  name.style.setProperty("--color", COLORS[fox.color]!);
  return name;
}
