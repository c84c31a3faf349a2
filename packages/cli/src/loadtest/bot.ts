import type { Client, Game, PlayerState } from "@rask/client";

type Fields = NonNullable<Game["input"]>;

const RADIUS = 50;
const INPUT_HOLD_SECONDS = 0.5;

/** A client that changes its state on every tick, and sends random inputs if the game has any. */
export class Bot {
  readonly client: Client;
  readonly #joinedAtMs: number = performance.now();
  #leftAtMs: number | undefined;

  constructor(client: Client, game: Game | undefined) {
    this.client = client;
    let angle = Math.random() * 2 * Math.PI;
    let input: object | undefined;
    // Without a listener, each bot would keep the first events and then warn of them.
    for (const name in game?.events) client.onEvent(name, () => {});
    client.on("close", () => (this.#leftAtMs = performance.now()));
    client.on("tick", (seconds) => {
      angle += seconds;
      const [x, y] = [RADIUS * (1 + Math.cos(angle)), RADIUS * (1 + Math.sin(angle))];
      // All bots share one clock, so a room mate can read the state's age from its status.
      client.setState({ x, y, status: Math.floor(performance.now()) });
      if (!game?.input) return;
      if (!input || Math.random() < seconds / INPUT_HOLD_SECONDS) input = randomInput(game.input);
      client.sendInput(input as never);
    });
  }

  get playedSeconds(): number {
    return ((this.#leftAtMs ?? performance.now()) - this.#joinedAtMs) / 1000;
  }

  /** How long ago this bot set a state. Undefined if it has left, or the game changed the status. */
  ageMsOf({ status }: PlayerState): number | undefined {
    const nowMs = performance.now();
    const isOwn = status >= Math.floor(this.#joinedAtMs) && status <= nowMs;
    return isOwn && this.#leftAtMs === undefined ? nowMs - status : undefined;
  }
}

function randomInput(fields: Fields): object {
  return Object.fromEntries(Object.entries(fields).map(([name, one]) => [name, randomValue(one)]));
}

/** It cannot return `undefined`, so a new kind of field fails to compile here. */
function randomValue(field: Fields[string]): NonNullable<unknown> | null {
  const share = Math.random();
  switch (field.kind) {
    case "bool":
      return share < 0.5;
    case "uint":
      return Math.floor(share * 2 ** field.bits);
    case "int":
      return Math.floor((share - 0.5) * 2 ** field.bits);
    case "float32":
    case "float64":
      return 2 * share - 1;
    case "angle":
      return 2 * Math.PI * share;
    case "fixed":
      return field.min + share * (field.max - field.min);
    case "enum":
      return field.names[Math.floor(share * field.names.length)]!;
    case "string":
      return "";
    case "bytes":
      return new Uint8Array();
    case "struct":
      return randomInput(field.fields);
    case "optional":
      return share < 0.5 ? null : randomValue(field.item);
    case "list":
    case "array":
      return [];
    case "map":
      return new Map();
    case "json":
    case "ref":
      return null;
  }
}
