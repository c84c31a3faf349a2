import {
  type Client,
  connect,
  type ConnectOptions,
  type Game,
  type RaskError,
  resumeOrConnect,
} from "@rask/client";
import { useEffect, useState } from "react";
import { useLatest, useStable } from "./selection.ts";

export type UseConnectionOptions<G extends Game = Game> = Omit<ConnectOptions<G>, "signal"> & {
  /** A page that has been reloaded takes its seat back, as with `resumeOrConnect`. */
  keepSeat?: boolean;
};

export type Connection<G extends Game = Game> =
  | { readonly status: "idle" | "connecting"; readonly client?: never; readonly error?: never }
  | { readonly status: "connected"; readonly client: Client<G>; readonly error?: never }
  | { readonly status: "reconnecting"; readonly client: Client<G>; readonly error: RaskError }
  /** Without a client, the join has failed. With one, its last state can still be shown. */
  | { readonly status: "closed"; readonly client?: Client<G>; readonly error: RaskError };

const IDLE = { status: "idle" } as const;
const CONNECTING = { status: "connecting" } as const;

async function follow<G extends Game>(
  url: string,
  { keepSeat, ...options }: ConnectOptions<G> & UseConnectionOptions<G>,
  show: (connection: Connection<G>) => void,
): Promise<void> {
  const client = await (keepSeat ? resumeOrConnect : connect)(url, options);
  let isReady = false;
  let connection: Connection<G> = { status: "connected", client };
  function become(next: Connection<G>): void {
    connection = next;
    if (isReady) show(next);
  }
  client.on("reconnecting", (error) => become({ status: "reconnecting", client, error }));
  client.on("reconnected", () => become({ status: "connected", client }));
  client.on("close", (error) => become({ status: "closed", client, error }));
  await client.ready();
  isReady = true;
  show(connection);
}

/**
 * Joins a room for as long as the component is mounted and has a URL. The client is given once its
 * first whole state is here. It joins again when the URL changes, or an option that says who joins what.
 */
export function useConnection<const G extends Game = Record<never, never>>(
  url: string | undefined,
  options: UseConnectionOptions<G> = {},
): Connection<G> {
  const { room, kind, match, create, ticket, token, spectator, params } = options;
  const join = useStable({ url, room, kind, match, create, ticket, token, spectator, params });
  const latest = useLatest(options);
  const [shown, setShown] = useState<{ join: object; connection: Connection<G> }>();

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const show = (connection: Connection<G>): void => {
      if (!signal.aborted) setShown({ join, connection });
    };
    // Strict mode undoes its first mount at once, which must use up no ticket or seat.
    queueMicrotask(() => {
      if (signal.aborted || join.url === undefined) return;
      follow(join.url, { ...latest.current, signal }, show).catch((error: RaskError) =>
        show({ status: "closed", error }),
      );
    });
    return () => {
      controller.abort();
      setShown(undefined);
    };
  }, [join, latest]);

  if (shown?.join === join) return shown.connection;
  return url === undefined ? IDLE : CONNECTING;
}
