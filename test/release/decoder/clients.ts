import { readConnection } from "./connection.ts";
import { numberDefinition } from "./definition.ts";
import { fingerprint } from "./fingerprint.ts";
import { readMessage } from "./message.ts";

/**
 * Follows the clients of one server through their connections, and gives a client for each join and each
 * resume with purpose 2. `games` are those that clients come with. Any other is learned from a DEFINITION.
 */
export function readClients(connections, games, note) {
  const known = [...games];
  const clients = [];
  const seats = new Map();
  for (const connection of connections) {
    const game = gameOf(connection.messages[0], known);
    const messages = readConnection(connection.messages, game, seats, note);
    const find = (name) => messages.find((message) => message.name === name);
    const [hello, welcome, definition] = ["HELLO", "WELCOME", "DEFINITION"].map(find);
    if (definition) {
      known.push(JSON.parse(definition.fields.json));
      note(`DEFINITION and close ${connection.closeCode}`);
    }
    if (!welcome) continue;

    const { player } = welcome.fields;
    const { purpose, params } = hello.fields;
    if (purpose !== 1) {
      clients.push({
        player,
        purpose,
        params,
        capabilities: welcome.capabilities,
        log: [],
        messages: [],
      });
    }
    const client = clients.findLast((client) => client.player === player);
    client.messages.push(...messages);
    for (const { from, state, versions, events = [] } of messages) {
      const parts = versions ?? state?.inputs ?? [];
      client.log.push(...[...parts, ...events].map((part) => ({ from, ...part })));
    }
  }
  return clients;
}

function gameOf({ bytes, from }, known) {
  for (const game of known) {
    try {
      const { fields } = readMessage(bytes, from, numberDefinition(game));
      if (fields.fingerprint === fingerprint(game)) return game;
    } catch {
      // The params are those of another game.
    }
  }
  throw new Error("No known game has the fingerprint and the params of a HELLO.");
}
