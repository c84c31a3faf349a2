import { browserBundle, gzippedKilobytes, sharesByPackage } from "../harness/browser-bundle.ts";
import { COLYSEUS_18_HOME } from "../harness/contestants.ts";
import { cell, type Table } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";

const CONNECT = 'export { connect } from "@rask/client";';
const GAME = `${CONNECT} export { defineGame, field } from "@rask/client";`;
const LANE = 'export { webrtc } from "@rask/webrtc/client";';
const COLYSEUS = 'export { Client } from "@colyseus/sdk";';

/** What a game that only calls `connect` must not carry, by the module that exports it. */
const UNUSED = {
  "@rask/client": ["listRooms", "unpackCharacter", "routePhaserLoader", "routePixiAssets", "field"],
  "@rask/replication/internal-server": ["World", "Audience", "DistanceInterest", "InputBuffer"],
  "@rask/protocol-codec": ["encodeString", "decodeString"],
  "@rask/webrtc/client": ["webrtc"],
};

function declares(code: string, name: string): boolean {
  return new RegExp(`^(async )?(function|class|var) ${name}\\b`, "m").test(code);
}

function leftIn(): string[] {
  const code = browserBundle(CONNECT, false);
  return Object.entries(UNUSED).flatMap(([module, names]) =>
    names.filter((name) => {
      if (!declares(browserBundle(`export { ${name} } from "${module}"`, false), name)) {
        throw new Error(`The check cannot find ${name} even in a bundle that exports it.`);
      }
      return declares(code, name);
    }),
  );
}

export const bundle: Benchmark = async (report, { node22 }) => {
  const table: Table = {};
  const add = (name: string, contents: string, home?: URL): void => {
    table[name] = { kB: [gzippedKilobytes(contents, home)] };
  };
  add("Rask connect", CONNECT);
  add("Rask, with defineGame", GAME);
  add("Rask, with that and WebRTC", GAME + LANE);
  add("Rask, every export", `export * from "@rask/client"; ${LANE}`);
  add("Colyseus 0.17", COLYSEUS);
  if (node22) add("Colyseus 0.18", COLYSEUS, COLYSEUS_18_HOME);
  add("Socket.IO", 'export { io } from "socket.io-client";');
  report.table("Browser bundles, minified and gzipped", table);

  const share = cell(table, "Rask connect", "kB") / cell(table, "Colyseus 0.17", "kB");
  report.target("connect, of Colyseus 0.17", share, ["at most", 1]);
  const left = leftIn();
  report.target("unused exports left in", left.length, ["at most", 0]);
  const gone = Object.values(UNUSED)
    .flat()
    .filter((name) => !left.includes(name));
  report.note(
    `shaken out: ${gone.join(", ")}${left.length ? `; left in: ${left.join(", ")}` : ""}`,
  );
  const shares = Array.from(
    sharesByPackage(CONNECT),
    ([name, share]) => `${name} ${Math.round(100 * share)}%`,
  );
  const mangled = gzippedKilobytes(CONNECT, undefined, { mangleProps: /./ }).toFixed(1);
  report.note(`connect, before gzip: ${shares.join(", ")}`);
  report.note(`with every property's name shortened, which would not run, it is ${mangled} kB`);
  report.note("interpolation, prediction and downloads are methods of the client, and always in");
  report.note("so is defineGame, which checks the definition that a server sends");
};
