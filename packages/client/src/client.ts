import type { LaneName, LinkStats, RaskError } from "@rask/connection";
import type {
  ArgsOf,
  Entity,
  EntityName,
  EventName,
  EventOf,
  Frozen,
  Game,
  InputOf,
  PlayerState,
  ReceivedEntity,
  RequestName,
  ResultOf,
  StateOf,
  StepRoom,
} from "@rask/replication";
import type { Narrowing } from "@rask/replication/internal-client";
import type { RequestOptions } from "./options.ts";
import type { Progress, Resource, ResourceInfo } from "./resources/resource.ts";

type Typed<G, More extends unknown[] = []> = {
  [Name in EntityName<G>]: [type: Name, entity: ReceivedEntity<G, Name>, ...More];
}[EntityName<G>];

/** A field of a received entity as the server has it, where it can be edited in place. */
type Editable<G, Held, Key> = {
  [Name in EntityName<G>]: Held extends ReceivedEntity<G, Name>
    ? Entity<G, Name>[Key & keyof Entity<G, Name>]
    : never;
}[EntityName<G>];

type Writable<G, Entity> = {
  -readonly [Key in keyof Entity as Exclude<Key, "id" | "owner">]: [
    Extract<Editable<G, Entity, Key>, object>,
  ] extends [never]
    ? Exclude<Entity[Key], undefined>
    : Editable<G, Entity, Key>;
} & Pick<Entity, keyof Entity & ("id" | "owner")>;

/** A field in which the server's result differed from the prediction, as of the same input. */
export interface Misprediction<G extends Game = Game> {
  readonly type: EntityName<G> | "state";
  /** As received: one of `client.entities`, or `client.state`. */
  readonly entity: Typed<G>[1] | Frozen<StateOf<G>>;
  readonly field: string;
  readonly predicted: unknown;
  readonly actual: unknown;
}

export interface DrawnOption {
  /** Follows the drawn timeline, and not what has been received. */
  drawn?: boolean;
}

export interface ClientNotices<G extends Game = Game> {
  /** Another player is in the room. It enters `players` with its first state. */
  join: [playerId: number];
  leave: [playerId: number];
  /** A player's connection has dropped, and its seat is being kept. */
  away: [playerId: number];
  back: [playerId: number];
  playerState: [playerId: number, state: Readonly<PlayerState>];
  /** The server refused or changed this player's own state, and now holds this one. */
  correction: [state: PlayerState];
  /** These fields of `client.state` have changed. */
  state: [fields: string[]];
  /** An entity was made, or has come into view. */
  spawn: Typed<G>;
  change: Typed<G, [fields: string[]]>;
  despawn: Typed<G>;
  /** An entity has entered `client.drawn`. */
  appear: Typed<G>;
  disappear: Typed<G>;
  misprediction: [misprediction: Misprediction<G>];
  /** The server has not spawned what a step did. It has disappeared. */
  spawnRefused: Typed<G>;
  /** Time to call `sendInput`. The pace is nudged so that the server always has an input. */
  tick: [seconds: number];
  /** A resource was loaded or replaced. */
  resource: [resource: Resource];
  progress: [progress: Progress];
  lane: [lane: LaneName];
  /** This client's connection has dropped, and it is trying to get back. */
  reconnecting: [cause: RaskError];
  reconnected: [];
  /** The server has crashed, and the state that is here now is that of the room's last save. */
  rollback: [];
  /** A listener threw, a resource failed, or the client is about to close through a fault. */
  error: [error: RaskError];
  /** The last notice. After a deliberate `close()` the code is `CLOSED`. */
  close: [reason: RaskError];
}

export interface Prediction<Entity> {
  /** The entity after every input so far. To draw it, use `client.interpolated(entity)`. */
  readonly state: Entity;
  /** How often the server's result differed from the prediction. */
  readonly corrections: number;
  stop(): void;
}

export interface Client<G extends Game = Game> {
  readonly id: number;
  /** The room's name, with which others can join it. */
  readonly room: string;
  readonly status: "connected" | "reconnecting" | "closed";
  /** The server's game has other parts than this page's. It still plays, and should reload soon. */
  readonly outdated: boolean;
  /** It only watches: `send`, `request`, `setState` and `sendInput` fail with `BAD_CALL`. */
  readonly spectator: boolean;
  readonly lane: LaneName;
  readonly stats: Readonly<LinkStats>;
  /** Gets this seat back after a reload. It changes with each event, so save it as the page goes. */
  readonly resumeToken: string;

  /** The others who have sent a state. */
  readonly players: ReadonlyMap<number, Readonly<PlayerState>>;
  /** Everyone in the room, this player too. */
  readonly seats: ReadonlyMap<number, { readonly away: boolean }>;
  readonly state: Frozen<StateOf<G>>;
  readonly entities: {
    readonly [Name in EntityName<G>]: ReadonlyMap<number, ReceivedEntity<G, Name>>;
  };
  /**
   * The entities to draw now: interpolated or predicted, and there for as long as they are in the
   * picture. Each stays the same object, whose fields have the values of the moment that they are read.
   */
  readonly drawn: Client<G>["entities"];
  /** Resolves when the first whole state is here. Rejects if the client closes before that. */
  ready(): Promise<void>;
  /**
   * Calls `listener` once for each entity of a type that is here or comes. If it returns a function,
   * that runs at the entity's despawn. The function that `each` returns stops it, and runs those too.
   */
  each<Name extends EntityName<G>>(
    type: Name,
    listener: (entity: ReceivedEntity<G, Name>) => unknown,
    options?: DrawnOption,
  ): () => void;

  readonly tickRate: number;
  /** The room's present tick, estimated. */
  readonly tick: number;
  /** The room's present time, estimated: 0 when it opened. */
  readonly serverTimeMs: number;
  /** How far `interpolated` is behind the newest state. It grows with jitter. */
  readonly interpolationDelayMs: number;

  /** What the server offers, by id. */
  readonly manifest: ReadonlyMap<number, ResourceInfo>;
  /** What is loaded, by id. */
  readonly resources: ReadonlyMap<number, Resource>;
  resource(name: string): Resource | undefined;
  /**
   * A `blob:` URL of a loaded file, good until the file is replaced or the client closes. Takes a
   * path as files and loaders write it, such as `maps/../tiles.png`, and gives a URL back as it is.
   */
  resourceUrl(name: string): string;
  /** Like `resourceUrl`, these throw why if the file is not at hand. */
  resourceText(name: string): string;
  resourceJson<Value = unknown>(name: string): Value;
  /** Resolves when all that has been asked for is loaded. */
  loaded(): Promise<void>;
  /** Loads a resource and keeps it up to date. A glob loads all that match, and gives the first. */
  load(name: string): Promise<Resource>;

  /** Both return a function that removes the listener. */
  on<Name extends keyof ClientNotices>(
    name: Name,
    listener: Name extends "spawn" | "change" | "despawn" | "appear" | "disappear" | "spawnRefused"
      ? Narrowing<ClientNotices<G>[Name], unknown>
      : (...args: ClientNotices<G>[Name]) => unknown,
  ): () => void;
  onEvent<Name extends EventName<G>>(
    name: Name,
    listener: (event: EventOf<G, Name>) => unknown,
    options?: DrawnOption,
  ): () => void;

  /** Call it as often as you like: the newest state is sent, once a tick at most. */
  setState(state: PlayerState, options?: { teleport?: boolean }): void;
  /** Throws `BACKLOG_FULL` if too much is waiting, and `CLOSED` after the end. */
  send<Name extends EventName<G>>(name: Name, event: Frozen<EventOf<G, Name>>): void;
  /** Settles once this client has the state that the handler left. A `Refusal` has the code `REFUSED`. */
  request<Name extends RequestName<G>>(
    name: Name,
    ...rest: Record<never, never> extends ArgsOf<G, Name>
      ? [args?: Record<string, never>, options?: RequestOptions]
      : [args: Frozen<ArgsOf<G, Name>>, options?: RequestOptions]
  ): Promise<ResultOf<G, Name>>;
  sendInput(input: Frozen<InputOf<G>>): void;
  /** A copy to draw now, of an entity, one of `players`, or `state`. */
  interpolated<Entity extends object>(entity: Entity): Entity;
  /** The same as below, and the step also gets a room. All that it writes or spawns there is predicted too. */
  predict<Entity extends { readonly id: number }>(
    entity: Entity,
    step: (
      entity: Writable<G, Entity>,
      input: InputOf<G>,
      seconds: number,
      room: StepRoom<G>,
    ) => void,
    options: { room: true },
  ): Prediction<Entity>;
  /** Applies each input to an entity of this player at once, with the server's own step function. */
  predict<Entity extends { readonly id: number }>(
    entity: Entity,
    step: (entity: Writable<G, Entity>, input: InputOf<G>, seconds: number) => void,
  ): Prediction<Entity>;
  /** Waits up to 5 s for its events to be acknowledged, then gives up the seat. */
  close(): Promise<void>;
}

/** All that game code can reach of a client. */
export const CLIENT_MEMBERS: Record<keyof Client, true> = {
  id: true,
  room: true,
  status: true,
  outdated: true,
  spectator: true,
  lane: true,
  stats: true,
  resumeToken: true,
  players: true,
  seats: true,
  state: true,
  entities: true,
  drawn: true,
  ready: true,
  each: true,
  tickRate: true,
  tick: true,
  serverTimeMs: true,
  interpolationDelayMs: true,
  manifest: true,
  resources: true,
  resource: true,
  resourceUrl: true,
  resourceText: true,
  resourceJson: true,
  loaded: true,
  load: true,
  on: true,
  onEvent: true,
  setState: true,
  send: true,
  request: true,
  sendInput: true,
  interpolated: true,
  predict: true,
  close: true,
};
