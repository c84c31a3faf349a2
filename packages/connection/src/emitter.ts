import { RaskError } from "./protocol/rask-error.ts";

/** A listener for a misspelt notice, or for one of the game's events, would never be called. */
export function checkNotice<Name extends string>(name: Name, known: string): Name {
  if (known.split(" ").includes(name)) return name;
  throw new RaskError("BAD_CALL", `"${name}" is no notice. For the game's events use onEvent.`);
}

/** One call of `on`. The same function may be in several. */
interface Subscription {
  readonly listener: (...args: never) => unknown;
}

/** Runs game code. What it throws, or its promise rejects with, is reported and goes no further. */
export function guarded<Args extends unknown[], Result>(
  report: (error: unknown) => void,
  code: (...args: Args) => Result,
  ...args: Args
): Result | undefined {
  try {
    const result = code(...args);
    if (result instanceof Promise) result.catch(report);
    return result;
  } catch (error) {
    report(error);
    return undefined;
  }
}

/** Named notices. One listener's exception does not keep the notice from the others. */
export class Emitter<Notices extends { [Name in keyof Notices]: unknown[] }> {
  // The arrays are replaced, never changed, so a listener may add or remove listeners.
  readonly #listeners: Map<keyof Notices, readonly Subscription[]> = new Map();
  readonly #report: (error: unknown) => void;

  constructor(report: (error: unknown) => void) {
    this.#report = report;
  }

  on<Name extends keyof Notices>(
    name: Name,
    listener: (...args: Notices[Name]) => unknown,
  ): () => void {
    const all = this.#listeners;
    const added = { listener };
    all.set(name, [...(all.get(name) ?? []), added]);
    return () => {
      const others = all.get(name)?.filter((each) => each !== added) ?? [];
      all.set(name, others);
    };
  }

  /** Removes every listener. A notice that is under way still reaches all of its own. */
  clear(): void {
    this.#listeners.clear();
  }

  has(name: keyof Notices): boolean {
    return !!this.#listeners.get(name)?.length;
  }

  emit<Name extends keyof Notices>(name: Name, ...args: Notices[Name]): void {
    const listeners = this.#listeners.get(name);
    if (!listeners) return;
    for (const { listener } of listeners) {
      guarded(this.#report, listener as (...args: Notices[Name]) => unknown, ...args);
    }
  }
}
