import { Refusal } from "@rask/server";
import { game } from "./game.ts";
import { textOf } from "./ledger.ts";

const GROUPS = ["red", "blue"];

/** The server's game code. It edits at random while `isBusy()`, and notes all in the ledger. */
export function runRoom(room, { below, pick, value, values, editIn }, ledger, isBusy) {
  const { state } = room;
  const entities = [];
  const applied = new Map();
  const players = () => [...room.players.values()];
  const newBoard = () => Array.from({ length: 800 }, () => value(game.state.board.item));
  const newWords = () => "é".repeat(520 + below(100));

  function spawn(type, more) {
    const entity = room.spawn(type, { ...values(game.entities[type]), ...more });
    room.setGroup(entity, "red");
    entities.push({ type, entity, group: "red" });
  }

  function upset(one, player) {
    const group = pick(GROUPS);
    pick([
      () => room.setGroup(one.entity, (one.group = group)),
      () => player.groups.delete(group) || player.groups.add(group),
      () => (one.entity.owner = pick([player.id, undefined])),
      () => {
        room.despawn(entities.splice(entities.indexOf(one), 1)[0].entity);
        spawn(one.type, one.type === "scroll" ? { words: newWords() } : {});
      },
    ])();
  }

  function stir() {
    for (let count = 0; count < 10; count++) {
      const { type, entity } = pick(entities.filter(({ type }) => type !== "scroll"));
      editIn(game.entities[type], entity);
    }
    editIn({ chat: game.state.chat, endsAt: game.state.endsAt }, state);
    state.board[below(800)] = below(2048);
    if (room.tick % 16 === 0) state.board = newBoard();
    if (room.tick % 16 === 8) entities.find((it) => it.type === "scroll").entity.words = newWords();
    if (below(3) === 0) upset(pick(entities), pick(players()));
    if (room.tick % 8 !== 0) return;
    const turned = { turn: ++state.turn };
    room.broadcast("turned", turned, { afterState: true });
    for (const { id } of players()) ledger.sent(id, "server", { event: "turned", values: turned });
  }

  state.board = newBoard();
  spawn("wide");
  spawn("scroll", { words: newWords() });
  room.on("join", (player) => {
    ledger.params.set(player.id, textOf(player.params));
    player.groups.add("red");
    spawn("hero", { owner: player.id });
  });
  room.on("tick", () => {
    if (isBusy()) stir();
    for (const player of players()) {
      const input = player.nextInput();
      if (input) applied.set(player.id, input.number);
      ledger.endTick(room, player, applied.get(player.id) ?? 0, entities);
    }
  });

  room.onEvent("parcel", (parcel, player) => {
    player.send("parcel", parcel);
    ledger.sent(player.id, "server", { event: "parcel", values: parcel });
  });
  room.onRequest("play", (parcel, player) => {
    const result = { ...parcel, turn: ++state.turn };
    ledger.sent(player.id, "server", { answer: "play", values: result });
    return result;
  });
  room.onRequest("refuse", ({ why }, player) => {
    const failure = { code: "REFUSED", reason: "NOT_NOW", message: `No ${why}.` };
    ledger.sent(player.id, "server", { failure });
    throw new Refusal(failure.reason, failure.message);
  });
  room.onRequest("crash", () => {
    throw new Error("the password");
  });
}
