import { readFileSync, writeFileSync } from "node:fs";

// A connection is a line `open URL PROTOCOLS`, its messages, and `close CODE` if it ended.
// A message is a line `MILLISECONDS SENDER LANE HEX`, with `lost` after it if it never arrived.
const fileOf = (name) => new URL(`../recordings/${name}.bytes.txt`, import.meta.url);

export const hex = (bytes) => Buffer.from(bytes).toString("hex");

export function writeRecording(name, connections) {
  const blocks = connections.map(({ url, protocols, messages, closeCode }) => [
    ["open", url, ...protocols].join(" "),
    ...messages.map(
      ({ atMs, from, lane, bytes, lost }) =>
        `${atMs} ${from} ${lane} ${hex(bytes)}${lost ? " lost" : ""}`,
    ),
    ...(closeCode ? [`close ${closeCode}`] : []),
  ]);
  writeFileSync(fileOf(name), blocks.map((lines) => `${lines.join("\n")}\n`).join("\n"));
}

export function readRecording(name) {
  const connections = [];
  for (const line of readFileSync(fileOf(name), "utf8").split("\n").filter(Boolean)) {
    const [first, ...words] = line.split(" ");
    if (first === "open") {
      connections.push({ url: words[0], protocols: words.slice(1), messages: [] });
    } else if (first === "close") {
      connections.at(-1).closeCode = Number(words[0]);
    } else {
      const [from, lane, digits, lost] = words;
      const bytes = Uint8Array.from(Buffer.from(digits, "hex"));
      connections.at(-1).messages.push({ atMs: Number(first), from, lane, lost: !!lost, bytes });
    }
  }
  return connections;
}

/** The transcript that a session must give. `record.ts` never writes it. */
export const readValues = (name) =>
  readFileSync(new URL(`../recordings/${name}.values.txt`, import.meta.url), "utf8")
    .split("\n")
    .filter(Boolean);
