import { answerCalls } from "../../harness/calls.ts";
import { checkEqual, type Contents, diceOf, newContents } from "./contents.ts";
import { Tape } from "./tape.ts";
import { EDIT_SEED, type Makers, PLAIN, type Work, type WorkName, WORKS } from "./works.ts";

/** A library's state on the server, with its encoder. */
export interface NestedRoom {
  readonly contents: Contents;
  readonly make: Makers;
  join(send: (packet: Uint8Array) => void): NestedClient;
  /** Ends a tick, and sends its changes to every client. */
  flush(): void;
}

export interface NestedClient {
  receive(packet: Uint8Array): void;
  contents(): Contents;
}

/** Means for one tick. The last two are for one client. */
export interface TickCost {
  readonly serverUs: number;
  readonly clientUs: number;
  readonly bytes: number;
}

export interface NestedCalls {
  /** The first client decodes, if any does. The others must be sent the same bytes. */
  open(work: WorkName, clients: number, decodes: boolean): void;
  /** Runs the server for so many ticks, and then the client through what it sent. */
  play(ticks: number): TickCost;
  /** Nanoseconds for each cell or item. Each group of passes is a tick, whose end is not timed. */
  rule(ticks: number, passes: number): number;
  /** Does the same steps on plain objects, and throws unless the server and the client agree. */
  verify(): void;
}

function cpuUs(action: () => void): number {
  const before = process.cpuUsage();
  action();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

/** Runs one work on one library, so that the compiler sees no other. */
export function runLibrary(openRoom: (start: Contents) => NestedRoom): void {
  const dice = diceOf(EDIT_SEED);
  let work: Work;
  let room: NestedRoom;
  let tapes: Tape[];
  let client: NestedClient | undefined;
  let steps = 0;
  let total = 0;

  function step(): void {
    total += Number(work.step(room.contents, dice, room.make) ?? 0);
    steps++;
  }

  function deliver(): number {
    if (!tapes.every((tape) => tape.equals(tapes[0]!)))
      throw new Error("The clients were sent different bytes.");
    const packets = tapes[0]?.packets() ?? [];
    for (const tape of tapes) tape.clear();
    return cpuUs(() => packets.forEach((packet) => client?.receive(packet)));
  }

  answerCalls({
    open(name, clients, decodes) {
      work = WORKS[name];
      room = openRoom(newContents(work.size));
      room.flush();
      tapes = Array.from({ length: clients }, () => new Tape());
      const [first] = tapes.map((tape) => room.join(tape.write));
      if (decodes) client = first;
      room.flush();
      deliver();
    },

    play(ticks) {
      const serverUs = cpuUs(() => {
        for (let tick = 0; tick < ticks; tick++) {
          step();
          room.flush();
        }
      });
      const bytes = tapes[0]!.length / ticks;
      return { serverUs: serverUs / ticks, bytes, clientUs: deliver() / ticks };
    },

    rule(ticks, passes) {
      const { board, heroes } = room.contents;
      const parts = heroes.reduce((sum, { bag }) => sum + bag.length, board.length);
      let us = 0;
      for (let tick = 0; tick < ticks; tick++) {
        us += cpuUs(() => {
          for (let pass = 0; pass < passes; pass++) step();
        });
        room.flush();
      }
      return (1000 * us) / (ticks * passes * parts);
    },

    verify() {
      const [model, sameDice] = [newContents(work.size), diceOf(EDIT_SEED)];
      let wanted = 0;
      for (let count = 0; count < steps; count++) {
        wanted += Number(work.step(model, sameDice, PLAIN) ?? 0);
      }
      if (total !== wanted) throw new Error(`The sums came to ${total}, not ${wanted}.`);
      checkEqual("The server", room.contents, model);
      if (client) checkEqual("The client", client.contents(), model);
    },
  } satisfies NestedCalls);
}
