import type { FieldSet, Frozen, ValueOf, Values } from "./field.ts";

/** What a client asks with, and what it is answered. */
export interface RequestFields {
  readonly args?: FieldSet;
  readonly result?: FieldSet;
}

/** What both ends know about a game. Every part is optional. */
export interface Game {
  /** The room's own fields. */
  readonly state?: FieldSet;
  readonly entities?: Readonly<Record<string, FieldSet>>;
  readonly events?: Readonly<Record<string, FieldSet>>;
  /** The events that arrive at most once. All others arrive exactly once and in order. */
  readonly unreliable?: readonly string[];
  /** What a client can ask of the room, and await. */
  readonly requests?: Readonly<Record<string, RequestFields>>;
  /** What a player sends each tick. */
  readonly input?: FieldSet;
  /** What a player sends when it joins. */
  readonly params?: FieldSet;
}

/** The state that every player has, with or without a game definition. */
export interface PlayerState {
  x: number;
  y: number;
  /** A 32-bit mask whose meaning is the game's. */
  status: number;
}

type Part<G, Key> = Key extends keyof G ? NonNullable<G[Key]> : Record<never, never>;

/** Values as a client holds them. A field is missing if it is not for this client's eyes. */
export type Received<Set> = {
  readonly [Name in keyof Set]: Set[Name] extends { private: true } | { groupOnly: true }
    ? Frozen<ValueOf<Set[Name]>> | undefined
    : Frozen<ValueOf<Set[Name]>>;
};

/**
 * A function whose entity parameter is narrowed by its type parameter. TypeScript lets a function
 * leave out trailing parameters only if they are no union of tuples, hence the second form.
 */
export type Narrowing<Args extends unknown[], Result> =
  ((...args: Args) => Result) | { call(self: unknown, ...args: never): unknown };

export type StateOf<G> = Values<Part<G, "state">>;
export type InputOf<G> = Values<Part<G, "input">>;
export type ParamsOf<G> = Values<Part<G, "params">>;
export type EventName<G> = keyof Part<G, "events"> & string;
export type EventOf<G, Name extends EventName<G>> = Values<Part<G, "events">[Name]>;
export type RequestName<G> = keyof Part<G, "requests"> & string;
export type ArgsOf<G, Name extends RequestName<G>> = Values<
  Part<Part<G, "requests">[Name], "args">
>;
export type ResultOf<G, Name extends RequestName<G>> = Values<
  Part<Part<G, "requests">[Name], "result">
>;
export type EntityName<G> = keyof Part<G, "entities"> & string;

/** An entity on the server. Assign to a field to change it. `owner` is a player's id. */
export type Entity<G, Name extends EntityName<G>> = Values<Part<G, "entities">[Name]> & {
  readonly id: number;
  owner: number | undefined;
};

/** What a step function can use of its room: the real one on the server, and a predicted one on a client. */
export interface StepRoom<G> {
  readonly state: StateOf<G>;
  readonly entities: { readonly [Name in EntityName<G>]: ReadonlyMap<number, Entity<G, Name>> };
  spawn<Name extends EntityName<G>>(
    type: Name,
    fields?: Partial<Frozen<Omit<Entity<G, Name>, "id">>>,
  ): Entity<G, Name>;
  despawn(entity: { [Name in EntityName<G>]: Entity<G, Name> }[EntityName<G>]): void;
}

/** An entity on a client, as last received. */
export type ReceivedEntity<G, Name extends EntityName<G>> = Received<Part<G, "entities">[Name]> & {
  readonly id: number;
  readonly owner: number | undefined;
};
