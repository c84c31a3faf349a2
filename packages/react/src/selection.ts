import { deepEqual } from "fast-equals";
import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from "react";

/** Something outside React that a component can follow. */
export interface Source<Value> {
  subscribe(notify: () => void): () => void;
  /** The same value for as long as nothing has changed. */
  read(): Value;
}

/** Returns the old value if the new one has the same contents. */
export function keep<Value>(old: Value | undefined, next: Value): Value {
  return deepEqual(old, next) ? (old as Value) : next;
}

/** The component renders again only when the contents of what `select` returns have changed. */
export function useSelection<Value, Selected>(
  source: Source<Value>,
  select: (value: Value) => Selected,
): Selected {
  const shown = useRef<Selected>(undefined);
  const getSelected = useMemo(() => {
    let last: { value: Value; selected: Selected } | undefined;
    return (): Selected => {
      const value = source.read();
      // React loops if two calls in a row differ, as they would for a selector that makes a function.
      if (last && last.value === value) return last.selected;
      last = { value, selected: keep(last ? last.selected : shown.current, select(value)) };
      return last.selected;
    };
  }, [source, select]);
  const selected = useSyncExternalStore(source.subscribe, getSelected, getSelected);
  useEffect(() => void (shown.current = selected), [selected]);
  return selected;
}

/** For an object that is written anew in each render: the same one until its contents change. */
export function useStable<Value extends object>(value: Value): Value {
  const [stable, setStable] = useState(value);
  if (deepEqual(stable, value)) return stable;
  setStable(value);
  return value;
}

/** For an effect that needs the newest value, but must not start again for it. */
export function useLatest<Value>(value: Value): { readonly current: Value } {
  const latest = useRef(value);
  useEffect(() => void (latest.current = value));
  return latest;
}
