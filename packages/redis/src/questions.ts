import type { RoomPlace, RoomRecord } from "@rask/server";
import { ClusterError } from "./cluster-error.ts";
import type { Answer, Question } from "./script.ts";

/** A call that waits for the next report. */
export interface Asked {
  readonly question: Question;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

export function readPlace(answer: Answer, ownUrl: string): RoomPlace | undefined {
  if (answer[0] === "recovering") throw recovering();
  if (answer[0] === "no-server") {
    throw new ClusterError("NO_SERVER", "No server takes new rooms: each is draining or silent.");
  }
  return answer[0] === "place" ? placeOf(answer[1], ownUrl) : undefined;
}

export function readRooms(answer: Answer, ownUrl: string): (RoomRecord & RoomPlace)[] {
  if (answer[0] !== "rooms") return [];
  return answer[1].flatMap(([url, records]) =>
    records.map((record) => ({ ...(JSON.parse(record) as RoomRecord), ...placeOf(url, ownUrl) })),
  );
}

export function readInstance(answer: Answer): string | undefined {
  if (answer[0] === "recovering") throw recovering();
  return answer[0] === "instance" ? answer[1] : undefined;
}

function recovering(): ClusterError {
  return new ClusterError(
    "DIRECTORY_RECOVERING",
    "Servers are registering their rooms again after a Redis outage. Try again shortly.",
  );
}

function placeOf(url: string, ownUrl: string): RoomPlace {
  return url === ownUrl ? {} : { url };
}
