// What @rask/client is built from. It pins this package's version exactly.
export * from "./both-ends.ts";
