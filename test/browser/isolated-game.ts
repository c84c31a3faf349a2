// A game in Firefox or WebKitGTK. It runs in a network namespace, and tells what both ends saw.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer, defineGame, field } from "@rask/server";
import { webrtc } from "@rask/webrtc/server";
import { BROWSERS, until } from "../support/other-browsers.ts";

const game = defineGame({
  state: { tick: field.uint(32) },
  entities: { point: { x: field.float32() } },
  events: { count: { n: field.uint(32) } },
});
/** Enough for several full packets in each tick. */
const POINTS = 500;

/** Runs in the page. */
async function play(game) {
  const client = await rask.connect(`ws://${location.host}`, { game, datagrams: rask.webrtc() });
  await client.loaded();
  const seen = { heard: [], drops: 0, file: client.resourceText("hello.txt") };
  let sent = 0;
  client.onEvent("count", ({ n }) => seen.heard.push(n));
  client.on("reconnecting", () => seen.drops++);
  client.on("tick", () => client.send("count", { n: sent++ }));
  window.look = () => ({
    ...seen,
    lane: client.lane,
    tick: client.state.tick,
    points: client.entities.point.size,
  });
}

/** From now on, drops only the packets that match, if any. */
function drop(nft, match) {
  const chain = `chain in { type filter hook input priority 0; ${match ? `${match} drop;` : ""} }`;
  const rules = `flush ruleset; table inet wall { ${chain}; }`;
  const { status, stderr } = spawnSync(nft, [rules], { encoding: "utf8" });
  if (status !== 0) throw new Error(`nft: ${stderr}`);
}

/** Each of `lanes` is played on in turn. UDP is blocked to leave the datagram lane. */
export default async function run({ browser, programs, nft, bundle, host, publicAddress, lanes }) {
  const heard = [];
  let sent = 0;
  const datagrams = webrtc({ publicAddress });
  // A player's NAT passes only answers from the address that the player wrote to.
  if (publicAddress) drop(nft, `udp sport ${datagrams.port} ip saddr != ${publicAddress}`);
  const server = createServer({
    game,
    datagrams,
    onRoom(room) {
      const points = Array.from({ length: POINTS }, () => room.spawn("point", { x: 0 }));
      room.onEvent("count", ({ n }) => heard.push(n));
      room.on("tick", () => {
        room.state.tick = room.tick;
        for (const point of points) point.x = Math.sin(room.tick * point.id);
        if (heard.length > 0) room.broadcast("count", { n: sent++ });
      });
    },
  });
  server.resources.set("hello.txt", new TextEncoder().encode("Hello"));
  const http = createHttpServer((_, response) => {
    response.setHeader("content-type", "text/html; charset=utf-8");
    response.end(`<script>${bundle}\n(${play})(${JSON.stringify(game)})</script>`);
  });
  await once(http.listen(0, host), "listening");
  await server.attach(http);

  const evaluate = await BROWSERS[browser](programs, `http://${host}:${http.address().port}/`);
  const look = () => evaluate("look()");
  await until(look);
  const [room] = server.rooms.values();
  const [player] = room.players.values();
  const played = [];
  for (const lane of lanes) {
    if (played.length > 0) drop(nft, lane === "websocket" && "meta l4proto udp");
    await until(async () => player.lane === lane && (await look()).lane === lane);
    const [up, down, tick] = [heard.length + 30, sent + 30, room.tick + 30];
    const seen = await until(async () => {
      const seen = await look();
      return heard.length > up && seen.heard.length > down && seen.tick > tick && seen;
    });
    played.push(seen.lane);
  }
  return { ...(await look()), played, heardByServer: heard, refusals: server.stats().refusals };
}
