// A bad network in the page: netsim around both lanes.
import {
  type Conditions,
  realClock,
  type SimulatedTransport,
  type SimulatedWebSocket,
  simulateTransport,
  simulateWebSocket,
} from "@rask/netsim";
import { webrtc } from "@rask/webrtc/client";

const clock = realClock(window);

export class Network {
  readonly datagrams: SimulatedTransport = simulateTransport(webrtc(), { clock });
  readonly WebSocket: SimulatedWebSocket = simulateWebSocket(WebSocket, { clock });

  /** The conditions hold in each direction. On the WebSocket a loss is a stall, as with TCP. */
  set(conditions: Conditions, blocksDatagrams: boolean): void {
    this.WebSocket.set(conditions);
    this.datagrams.set(blocksDatagrams ? { ...conditions, loss: 1 } : conditions);
  }
}
