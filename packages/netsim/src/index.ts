export { type Clock, VirtualClock } from "./clock.ts";
export { type Conditions, presets } from "./conditions.ts";
export { NetsimError, type NetsimErrorCode } from "./error.ts";
export { createLink, type Link, type LinkCounts, type LinkOptions } from "./link.ts";
export { createRandom } from "./random.ts";
export { realClock } from "./real-clock.ts";
export { type SimulatedTransport, simulateTransport } from "./transport.ts";
export { type SimulatedWebSocket, simulateWebSocket } from "./web-socket.ts";
