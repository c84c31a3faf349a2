// Which lane the game is on, and why.
import type { Client } from "@rask/client";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export function laneNote(lane: Client["lane"], isBlocked: boolean): string {
  if (lane === "datagram") return "Datagrams: a loss holds nothing else up.";
  if (!("datagrams" in document.body.dataset)) {
    return "The server's WebRTC could not start, so all goes over the WebSocket.";
  }
  if (!("RTCPeerConnection" in window)) {
    return "This browser has no WebRTC, so all goes over the WebSocket.";
  }
  if (!isBlocked && navigator.userAgent.includes("Firefox/") && LOOPBACK.test(location.hostname)) {
    return (
      "Firefox refuses WebRTC to loopback. For datagrams, run “npm start -- --host 0.0.0.0”, " +
      "which lets your network in, and open another address that it prints."
    );
  }
  return "No datagram lane now: a loss is a stall.";
}
