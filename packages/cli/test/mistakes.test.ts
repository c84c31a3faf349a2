import { createSocket } from "node:dgram";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { holdPort, runRask } from "../../../test/support/rask-command.ts";
import { folderOf } from "../../server/test/resources/folders.ts";

async function expectRefusal(context, args, message, options) {
  const { status, stdout, stderr } = await runRask(context, args, options);
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^error: /);
  expect(stderr).not.toMatch(/^ +at |hunter2/m);
  expect(stdout).not.toContain("ws://");
  expect(status).toBe(1);
}

test.concurrent.for([
  ["serve --port 65536", /--port.*whole number from 0 to 65535/],
  ["serve --room-capacity 1.5", /--room-capacity.*whole number/],
  ["serve --host=", /--host.*must not be empty/],
  ["serve --log-level loud", /debug, info, warn, error, silent/],
  ["serve --redsi=redis://:hunter2@127.0.0.1:0", /unknown option '--redsi'/],
  ["serve --jwt-issuer login", /--jwt-issuer needs --jwt/],
  ["serve --tls-cert cert.pem", /--tls-cert needs --tls-key/],
  ["serve --tls-cert none.pem --tls-key none.pem", /--tls-cert: there is no file none\.pem/],
  ["serve --redis redis://:hunter2@127.0.0.1:0", /--redis needs --public-url/],
  [
    "serve --redis http://:hunter2@127.0.0.1:0 --public-url ws://127.0.0.1:0",
    /--redis must be redis:/,
  ],
  ["serve --udp-port 0 --udp-host 127.0.0.1 --udp-public-address nowhere", /--udp-public-address/],
  ["serve --origin game.example", /origin.* such as https:/],
  ["serve --watch", /--watch needs a folder/],
  ["serve no-such-folder", /no-such-folder/],
  ["serve redis://:hunter2@127.0.0.1:0", /DIR is a URL/],
  ["serve --game none.js", /--game: there is no file none\.js/],
  ["loadtest", /missing required argument 'URL'/],
  ["loadtest 127.0.0.1:0", /must start with ws:/],
  ["loadtest ws://127.0.0.1:0/?token=hunter2", /A token goes in RASK_TOKEN/],
  ["loadtest --seconds 0", /--seconds.*from 1 to 86400/],
])("rask %s is refused in plain words", ([line, message], context) =>
  expectRefusal(context, line.replace(/^serve/, "$& --port 0").split(" "), message),
);

test("a mistake in a variable is told by the variable's name", (context) =>
  expectRefusal(context, ["serve", "--port", 0], /RASK_REDIS_URL needs --public-url/, {
    env: { RASK_REDIS_URL: "redis://:hunter2@127.0.0.1:0" },
  }));

test("a short JWT secret is refused", (context) =>
  expectRefusal(context, ["serve", "--port", 0, "--jwt"], /at least 32 bytes.*RASK_JWT_SECRET/, {
    env: { RASK_JWT_SECRET: "hunter2" },
  }));

test("a busy port is named, whichever it is", async (context) => {
  const { port } = await holdPort(context);
  const udp = createSocket("udp4").bind(0, "127.0.0.1");
  context.onTestFinished(() => void udp.close());
  await once(udp, "listening");
  const udpPort = udp.address().port;
  const serve = ["serve", "--port", 0];
  await Promise.all([
    expectRefusal(context, ["serve", "--port", port], `127.0.0.1:${port}. The port is in use`),
    expectRefusal(context, [...serve, "--metrics-port", port], /metrics.*The port is in use/),
    expectRefusal(context, [...serve, "--udp-port", udpPort], `UDP port ${udpPort}`),
  ]);
});

test("all bad files of a folder are named at once", (context) =>
  expectRefusal(
    context,
    ["serve", "--port", 0, folderOf({ "a.png": "text", "b.mp3": "text" })],
    /2 problems:\n +a\.png: .*\n +b\.mp3: /,
  ));

test.for([
  ["export const options = {};", /must export createServer's options/],
  ["export default { onroom() {} };", /has no option "onroom"/],
  ['import "./missing.mjs";', /could not be loaded\. Cannot find module .*missing\.mjs/],
])("a game module with `%s` is refused", ([source, message], context) => {
  const file = join(folderOf({ "game.mjs": source }), "game.mjs");
  return expectRefusal(context, ["serve", "--port", 0, "--game", file], message);
});

test("an exception in a game module shows its line", async (context) => {
  const file = join(folderOf({ "game.mjs": "\nnull.start();" }), "game.mjs");
  const { status, stderr } = await runRask(context, ["serve", "--port", 0, "--game", file]);
  expect(stderr).toMatch(/TypeError.*\n.*game\.mjs:2/);
  expect(status).toBe(1);
});
