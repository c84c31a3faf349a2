import { RaskError, type RoomListing } from "@rask/connection";
import { guarded, unknownOptions } from "@rask/connection/internal-client";
import { checkSignal } from "../net/abortable.ts";
import { partsOf } from "../net/socket.ts";
import { LIST_ROOMS_OPTIONS, type WatchRoomsOptions } from "../options.ts";
import { RoomList } from "./room-list.ts";
import { RoomWatch } from "./room-watch.ts";

/**
 * Gives `listener` what `listRooms` would give, at first and after each change, until the returned
 * function is called. A room that has not changed is the same object. It reconnects by itself.
 */
export function watchRooms(
  url: string,
  options: WatchRoomsOptions,
  listener: (rooms: RoomListing[]) => unknown,
): () => void {
  if (typeof listener !== "function") {
    throw new RaskError("BAD_CALL", "watchRooms takes a URL, options and a listener.");
  }
  const log = (error: unknown): void => console.error(error);
  const { signal, onError = log } = options;
  const parts = partsOf(options);
  const known = [...Object.keys(LIST_ROOMS_OPTIONS), "onError"];
  parts.warn(unknownOptions("watchRooms", options, known));
  checkSignal(signal);

  const list = new RoomList((rooms) => guarded(log, listener, rooms));
  const watch = new RoomWatch(parts, url, list, (error) => {
    stop();
    guarded(log, onError, error);
  });
  function stop(): void {
    signal?.removeEventListener("abort", stop);
    watch.stop();
  }
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  return stop;
}
