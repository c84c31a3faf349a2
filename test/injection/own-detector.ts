// A loss detector that shares nothing with Rask's, not even the header. It has only the members that
// a connection calls. Its header is a packet's number, the peer's newest, and a mask of 16 before that.
const TIMEOUT_MS = 400;

export function createOwnDetector({ onPacketAcked, onPacketLost }, { maxAckDelayMs }) {
  const waiting = new Map();
  let [nowMs, sent, newest, mask, owed, owedSinceMs] = [0, 0, 0, 0, 0, Infinity];
  const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset);

  return {
    headerBytes: 10,
    addPeer() {},
    removePeer: () => waiting.forEach((packet) => (packet.lostAtMs = -Infinity)),
    update: (timeMs) => (nowMs = timeMs),
    needsAck: () => owed >= 8 || nowMs >= owedSinceMs + maxAckDelayMs,
    nextTimeoutMs: () => waiting.values().next().value?.lostAtMs,

    addHeaderForPeerId(_, bytes) {
      const view = viewOf(bytes);
      view.setUint32(0, ++sent);
      view.setUint32(4, newest);
      view.setUint16(8, mask);
      [owed, owedSinceMs] = [0, Infinity];
      return sent;
    },

    enqueueData: (_, number, data) => !!waiting.set(number, { data, lostAtMs: nowMs + TIMEOUT_MS }),

    readHeaderOfPeerId(peer, bytes) {
      const view = viewOf(bytes);
      const [number, acked, ackedMask] = [view.getUint32(0), view.getUint32(4), view.getUint16(8)];
      if (number <= newest) return false;
      mask = number - newest > 16 ? 0 : (((mask << 1) | 1) << (number - newest - 1)) & 0xffff;
      newest = number;
      if (bytes.length > 10) [owed, owedSinceMs] = [owed + 1, Math.min(owedSinceMs, nowMs)];
      for (const [own, packet] of waiting) {
        const behind = acked - own;
        if (behind === 0 || (behind > 0 && behind <= 16 && (ackedMask >> (behind - 1)) & 1)) {
          waiting.delete(own);
          onPacketAcked(peer, packet.data, own);
        } else if (behind > 0) {
          packet.lostAtMs = nowMs;
        }
      }
      return true;
    },

    executeLostPackets() {
      for (const [number, { data, lostAtMs }] of waiting) {
        if (lostAtMs <= nowMs && waiting.delete(number)) onPacketLost(0, data, number);
      }
    },
  };
}
