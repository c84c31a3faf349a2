// The main job as a user's program does it. It imports nothing, so it runs with any copy of Rask.
/* global module, setTimeout */

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

/** Two players load the resources, and one sees the other move. */
async function play(connect, url, options = {}) {
  const [ann, bob] = [await connect(url, options), await connect(url, options)];
  await bob.loaded();
  if (options.datagrams) await until(() => ann.lane === "datagram" && bob.lane === "datagram");
  ann.setState({ x: 1.5, y: -2, status: 3 });
  await until(() => bob.players.has(ann.id));
  const resources = [...bob.resources.values()].map(({ name, data }) => [name, [...data]]);
  const seen = { state: { ...bob.players.get(ann.id) }, resources: Object.fromEntries(resources) };
  await Promise.all([ann.close(), bob.close()]);
  return seen;
}

/** The same with a server of its own, on the datagram lane. It prints what was seen. */
async function serveAndPlay(rask, raskClient, serverLane, clientLane) {
  const [near, far] = [clientLane.webrtc(), serverLane.webrtc({ host: "127.0.0.1" })];
  const server = rask.createServer({ resources: "assets", datagrams: far });
  const { url } = await server.listen();
  const seen = await play(raskClient.connect, url, { datagrams: near });
  await server.close();
  near.close();
  far.close();
  const error = await raskClient.connect(url).catch((error) => error);
  const isRaskError = error instanceof raskClient.RaskError && error instanceof rask.RaskError;
  console.log(JSON.stringify({ ...seen, afterClose: error.code, isRaskError }));
}

module.exports = { play, serveAndPlay, until };
