// Opens lanes and closes them at every stage, then leaves the process to end by itself.
import { webrtc as clientWebrtc } from "../src/client.ts";
import { webrtc as serverWebrtc } from "../src/server.ts";

const server = serverWebrtc({ host: "127.0.0.1" });
const client = clientWebrtc();
const stages = ["offer", "answer", "ready", "packet", "never"];
let collected = 0;
const registry = new FinalizationRegistry(() => collected++);

function attempt(stage) {
  return new Promise((resolve) => {
    const reach = (reached) => {
      if (reached !== stage) return;
      near.close();
      far.close();
      resolve();
    };
    const near = client.open({
      signal: (text) => (far.signal(text), reach("offer")),
      ready: () => near.send(Uint8Array.of(1)),
      receive() {},
      closed() {},
    });
    const far = server.open({
      signal: (text) => (near.signal(text), reach("answer")),
      ready: () => reach("ready"),
      receive: () => (stage === "never" ? resolve() : reach("packet")),
      closed() {},
    });
    // The addon's callbacks hold a lane for as long as one of its native objects lives.
    registry.register(near);
    registry.register(far);
  });
}

for (let round = 0; round < Number(process.argv[2]); round++) {
  await Promise.all(stages.map(attempt));
  globalThis.gc();
}
server.close();
client.close();
const lanes = 2 * stages.length * Number(process.argv[2]);
for (const deadline = Date.now() + 5000; collected < lanes && Date.now() < deadline;) {
  globalThis.gc();
  await new Promise((resolve) => setImmediate(resolve));
}
console.log(`${collected} of ${lanes} lanes freed`);
