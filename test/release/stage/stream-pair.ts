import { Duplex } from "node:stream";

/** The two ends of a TCP connection, in memory. */
export function streamPair() {
  const ends = [1, 0].map(
    (other) =>
      new Duplex({
        read() {},
        write(chunk, _encoding, done) {
          ends[other].push(Buffer.from(chunk));
          done();
        },
        final(done) {
          ends[other].push(null);
          done();
        },
      }),
  );
  return ends;
}
