import { byName } from "./definition.ts";

export function fingerprint(game = {}) {
  const { state = {}, entities = {}, events = {}, unreliable = [], input, params = {} } = game;
  const parts = [state, entities, events, [...unreliable].sort(), input ?? null, params];
  if (byName(game.requests).length > 0) parts.push(game.requests);
  const text = JSON.stringify(asPairs(parts));
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function asPairs(value) {
  if (Array.isArray(value)) return value.map(asPairs);
  if (typeof value !== "object" || value === null) return value;
  return byName(value).map(([key, inner]) => [key, asPairs(inner)]);
}
