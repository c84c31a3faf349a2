// Either end of a bulk download that competes with a game for its link.
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { answerCalls } from "../harness/calls.ts";

const CHUNK = Buffer.alloc(65_536);
let received = 0;

const calls = {
  async serve(host: string): Promise<number> {
    const server = createServer((socket) => {
      const fill = (): void => {
        while (socket.write(CHUNK));
      };
      socket.on("drain", fill).on("error", () => socket.destroy());
      fill();
    });
    await once(server.listen(0, host), "listening");
    return (server.address() as AddressInfo).port;
  },
  async fetch(host: string, port: number): Promise<void> {
    const socket = connect(port, host).on("data", ({ length }) => (received += length));
    await once(
      socket.on("error", () => socket.destroy()),
      "connect",
    );
  },
  receivedBytes: (): number => received,
};

export type DownloadCalls = typeof calls;
answerCalls(calls);
