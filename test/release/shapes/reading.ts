import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { createHash } from "node:crypto";
import { readClients } from "../decoder/clients.ts";
import { game, olderGame } from "./game.ts";
import { textOf } from "./ledger.ts";

const isMessage = (line) => "reliable" in line;

/** What the decoder finds in the connections, and the forms that it met on the way. */
export function read(connections, games = [game, olderGame]) {
  const forms = new Set();
  return { clients: readClients(connections, games, (it) => forms.add(it)), forms };
}

/** Throws unless the decoder found exactly what the ledger has. */
export function checkAgainst({ ledger, lastTick, tickOfReload }, clients) {
  for (const [player, params] of ledger.params) {
    const own = clients.filter((client) => client.player === player);
    const log = own.flatMap((client) => client.log);
    for (const client of own) {
      const tick = client === own.at(-1) ? lastTick : tickOfReload;
      deepStrictEqual(checkState(client, ledger), ledger.ticks.get(`${player} ${tick}`).seen);
    }
    strictEqual(textOf(own[0].params), params);
    checkMessages(player, log, ledger);
    for (const { number, values } of log.filter((line) => "viewTick" in line)) {
      deepStrictEqual(values, ledger.inputs.get(`${player} ${number}`));
    }
  }
}

/** Each version is that of its tick, and what names a turn comes after it. Returns the last ones. */
export function checkState({ player, purpose, log }, ledger) {
  const held = new Map();
  let turn = 0;
  for (const { tick, applied, type, id, gone, owner, values, answer, event } of log) {
    if (answer === "play" || event === "turned") {
      ok(values.turn <= turn, `Player ${player} hears of turn ${values.turn} in turn ${turn}.`);
    }
    if (!type || type === "$seat") continue;
    const key = `${type} ${id}`;
    const truth = ledger.ticks.get(`${player} ${tick}`);
    if (gone) held.delete(key);
    else held.set(key, textOf({ owner, values }));
    const where = `${key} of player ${player} at tick ${tick}`;
    deepStrictEqual({ [where]: held.get(key) }, { [where]: truth.seen.get(key) });
    // A reload counts its inputs anew.
    if (!gone) strictEqual(applied, purpose === 0 ? truth.applied : 0);
    if (type === "$room") turn = values.turn;
  }
  return held;
}

function checkMessages(player, log, ledger) {
  const messages = log.filter(isMessage);
  for (const end of ["client", "server"]) {
    const found = messages
      .filter(({ from }) => from === end)
      .map(({ event, request, answer, failure, values }) =>
        textOf({ event, request, answer, failure, values }),
      );
    deepStrictEqual(found.sort(), ledger.messages.get(`${player} ${end}`).toSorted());
  }

  // Ids count on through a reload, and each gets one answer, which is to its own request.
  const requests = messages.filter(({ request }) => request);
  requests.forEach(({ id, request, values }, at) => {
    const answers = messages.filter((line) => line.from === "server" && line.id === id);
    deepStrictEqual([id, answers.length], [at, 1]);
    if (request === "play") strictEqual(answers[0].values.at, values.at);
  });
}

/** What the decoder found, as lines. An entity's versions are given by their count and a hash. */
export function summary(clients) {
  return clients.flatMap(({ player, purpose, params, capabilities, log }) => {
    const messages = log.filter(isMessage);
    const versions = new Map();
    for (const line of log.filter((it) => !isMessage(it))) {
      const name = line.type ? `${line.type} ${line.id}` : "inputs";
      versions.set(name, [...(versions.get(name) ?? []), line]);
    }
    const hash = (lines) => createHash("sha256").update(textOf(lines)).digest("hex").slice(0, 16);
    return [
      `player ${player} ${textOf({ purpose, params, capabilities })}`,
      ...Array.from(versions, ([name, lines]) => `  ${name}: ${lines.length} ${hash(lines)}`),
      ...messages.map((message) => `  ${textOf(message)}`),
    ];
  });
}
