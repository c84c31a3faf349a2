// What @rask/server is built from. It pins this package's version exactly.
export * from "./both-ends.ts";
export { backlogCostOf, fragmentsOf, type OutgoingEvent } from "./events/event-sender.ts";
export { isBadInput } from "./protocol/bad-input.ts";
export { PROBES_BEFORE_BLAME } from "./link/prober.ts";
