import { createServer } from "node:http";
import type { Server, ServerStats } from "@rask/server";
import { collectDefaultMetrics, Counter, Gauge, Registry } from "prom-client";
import { type Address, answer, listen } from "../listen.ts";

type Row = [name: string, help: string, read: (stats: ServerStats) => number];

const GAUGES: Row[] = [
  ["connections", "Open WebSockets.", (s) => s.connections],
  ["rooms", "Running rooms.", (s) => s.rooms],
  ["players", "Players, with those who are away.", (s) => s.players],
  ["players_away", "Players whose seat is being kept.", (s) => s.playersAway],
  ["players_on_datagrams", "Players on the datagram lane.", (s) => s.playersOnDatagrams],
  ["spectators", "Spectators, with those who are away.", (s) => s.spectators],
  ["watchers", "Clients that watch the list of rooms.", (s) => s.watchers],
  ["round_trip_seconds", "The players' mean round trip.", (s) => s.roundTripMs / 1000],
  ["round_trip_max_seconds", "The longest round trip.", (s) => s.maxRoundTripMs / 1000],
  ["draining", "1 while the server is shutting down.", (s) => Number(s.draining)],
];

const COUNTERS: Row[] = [
  ["ticks_total", "Ticks run.", (s) => s.ticks],
  ["tick_seconds_total", "Time spent in ticks, for all rooms.", (s) => s.tickSeconds],
  ["sent_bytes_total", "Bytes of messages sent, on both lanes.", (s) => s.bytesSent],
  ["received_bytes_total", "Bytes of messages received, on both lanes.", (s) => s.bytesReceived],
  ["packets_arrived_total", "Packets that clients acknowledged.", (s) => s.packetsArrived],
  ["packets_lost_total", "Packets to clients that were lost.", (s) => s.packetsLost],
  ["saves_total", "Saves that the store has written.", (s) => s.saves],
  ["save_seconds_total", "Time that the store took for them.", (s) => s.saveSeconds],
  ["save_failures_total", "Attempts to save that failed.", (s) => s.saveFailures],
  ["restores_total", "Rooms that were opened from a save.", (s) => s.restores],
];

/** Serves `/metrics` and `/health`. */
export function serveMetrics(server: Server, port: number, host: string): Promise<Address> {
  const registry = new Registry();
  const update = addMetrics(registry);
  collectDefaultMetrics({ register: registry });

  const http = createServer((request, response) => {
    const path = request.url?.split("?")[0];
    if (path === "/metrics") {
      update(server.stats());
      registry.metrics().then(
        (text) => answer(response, 200, text, registry.contentType),
        () => answer(response, 500, "The metrics could not be collected.\n"),
      );
    } else if (path !== "/health") answer(response, 404, "Try /metrics or /health.\n");
    else if (server.stats().draining) answer(response, 503, "draining\n");
    else answer(response, 200, "ok\n");
  });
  return listen(http, { what: "metrics", flag: "--metrics-port", host, port });
}

/** Returns a function that copies the server's figures into the metrics. */
function addMetrics(registry: Registry): (stats: ServerStats) => void {
  const named = (
    name: string,
    help: string,
  ): { name: string; help: string; registers: Registry[] } => ({
    name: `rask_${name}`,
    help,
    registers: [registry],
  });
  const metrics = [
    ...GAUGES.map(([name, help, read]) => ({ read, metric: new Gauge(named(name, help)) })),
    ...COUNTERS.map(([name, help, read]) => ({ read, metric: new Counter(named(name, help)) })),
  ];
  const refusals = new Counter({
    ...named("refusals_total", "Connections that the server refused or closed."),
    labelNames: ["cause"],
  });

  // The server does the counting, and a counter can only be added to.
  return (stats) => {
    for (const { metric, read } of metrics) {
      metric.reset();
      metric.inc(read(stats));
    }
    refusals.reset();
    for (const [cause, count] of Object.entries(stats.refusals)) refusals.inc({ cause }, count);
  };
}
