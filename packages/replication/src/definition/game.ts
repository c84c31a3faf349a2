import type { Field } from "./field.ts";

export type FieldSet = Readonly<Record<string, Field>>;

/** What both ends know about a game. Every part is optional. */
export interface Game {
  /** The room's own fields. */
  readonly state?: FieldSet;
  readonly entities?: Readonly<Record<string, FieldSet>>;
  readonly events?: Readonly<Record<string, FieldSet>>;
  /** The events that arrive at most once. All others arrive exactly once and in order. */
  readonly unreliable?: readonly string[];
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

type ValueOf<F> = F extends { readonly value?: [infer Value] } ? Value : never;
type Part<G, Key extends keyof Game> = Key extends keyof G
  ? NonNullable<G[Key]>
  : Record<never, never>;

export type Values<Set> = { -readonly [Name in keyof Set]: ValueOf<Set[Name]> };

/** Values as a client holds them: a private field is missing unless the client owns the entity. */
export type Received<Set> = {
  readonly [Name in keyof Set]: Set[Name] extends { private: true }
    ? ValueOf<Set[Name]> | undefined
    : ValueOf<Set[Name]>;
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
export type EntityName<G> = keyof Part<G, "entities"> & string;

/** An entity on the server. Assign to a field to change it. `owner` is a player's id. */
export type Entity<G, Name extends EntityName<G>> = Values<Part<G, "entities">[Name]> & {
  readonly id: number;
  owner: number | undefined;
};

/** An entity on a client, as last received. */
export type ReceivedEntity<G, Name extends EntityName<G>> = Received<Part<G, "entities">[Name]> & {
  readonly id: number;
  readonly owner: number | undefined;
};
