import { type ListRoomsOptions, type RaskError, type RoomListing, watchRooms } from "@rask/client";
import { useMemo } from "react";
import { type Source, useLatest, useSelection, useStable } from "./selection.ts";

export type UseRoomsOptions = Omit<ListRoomsOptions, "signal">;

export interface RoomList<Rooms = readonly RoomListing[]> {
  /** Undefined until the first list has come. */
  readonly rooms?: Rooms;
  /** The watch has ended for good, as with `UNAUTHORIZED`. */
  readonly error?: RaskError;
}

/** A server's live list of rooms, or what `select` makes of it. */
export function useRooms<Selected = readonly RoomListing[]>(
  url: string | undefined,
  options: UseRoomsOptions = {},
  select: (rooms: readonly RoomListing[]) => Selected = (rooms) => rooms as Selected,
): RoomList<Selected> {
  const { kind, match, token } = options;
  const watch = useStable({ url, kind, match, token });
  const latest = useLatest(options);
  const source = useMemo((): Source<RoomList> => {
    let list: RoomList = {};
    return {
      read: () => list,
      subscribe(notify) {
        if (watch.url === undefined) return () => {};
        const show = (next: RoomList): void => {
          list = next;
          notify();
        };
        const onError = (error: RaskError): void => show({ ...list, error });
        return watchRooms(watch.url, { ...latest.current, onError }, (rooms) => show({ rooms }));
      },
    };
  }, [watch, latest]);
  return useSelection(source, ({ rooms, error }) => ({ rooms: rooms && select(rooms), error }));
}
