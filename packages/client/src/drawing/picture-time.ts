import type { ReplicaTime } from "@rask/replication/internal-client";
import type { Settings } from "../net/settings.ts";
import { DrawnClock } from "./drawn-clock.ts";
import { ServerClock } from "./server-clock.ts";

/** The moment that all drawn entities show. It stands still while game code runs. */
export interface Moment {
  /** Another for each moment. */
  number: number;
  nowMs: number;
  tickMs: number;
  tick: number;
  /** The tick of the newest news, and by how many ticks the next is overdue. */
  newest: number;
  late: number;
  /** The server is being sent inputs, so it sends news in every frame. */
  expectsNews: boolean;
}

/** An input that is made this soon after drawing answers that picture. */
const PICTURE_MS = 100;
/** The server goes on applying inputs for about this long after the last. */
const INPUTS_LAST_MS = 500;

/** Which of the room's moments is in the picture. */
export class PictureTime {
  /** Inputs come this many times slower than usual, and a predicted step is drawn as slowly. */
  inputBrake: number = 1;
  server!: ServerClock;
  /** Only once the game has used the drawn timeline. */
  drawn: DrawnClock | undefined;
  newest: number = 0;
  readonly #settings: Settings;
  readonly #moment: Moment = {
    number: 0,
    nowMs: 0,
    tickMs: 0,
    tick: 0,
    newest: 0,
    late: 0,
    expectsNews: false,
  };
  #isFresh: boolean = false;
  #drawnAt: number = -Infinity;
  #drawnTick: number = 0;
  #arrivedAt: number = -Infinity;
  #inputAt: number = -Infinity;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#moment.tickMs = 1000 / settings.welcome.tickRate;
    this.restart();
  }

  /** From the settings' WELCOME. */
  restart(): void {
    const { welcome, clock } = this.#settings;
    this.server = new ServerClock(welcome.tickRate, welcome.sendRate, welcome.tick, clock.now());
    this.newest = welcome.tick;
    this.#drawnAt = -Infinity;
    if (this.drawn) this.startDrawing();
  }

  startDrawing(): void {
    const { welcome, clock } = this.#settings;
    const nowMs = clock.now();
    const view = this.server.viewTick(nowMs);
    this.drawn = new DrawnClock(welcome.tickRate, welcome.sendRate, this.newest, view, nowMs);
    this.outdate();
  }

  arrived(tick: number, nowMs: number): ReplicaTime {
    const { tickRate, sendRate } = this.#settings.welcome;
    const cutOffAt = this.drawn && this.expectsNews(nowMs) ? this.newest : undefined;
    this.#arrivedAt = nowMs;
    this.server.sample((this.newest = tick), nowMs);
    const view = this.server.viewTick(nowMs);
    this.drawn?.arrived(tick, view, nowMs);
    this.outdate();
    const viewTick = this.drawn ? this.shownTick(nowMs) : view;
    return { viewTick, ticksPerFrame: tickRate / sendRate, cutOffAt };
  }

  /** During a stall the picture stands at the newest state, though the clock runs on. */
  shownTick(nowMs: number): number {
    const view = this.server.viewTick(nowMs);
    return this.drawn?.tickAt(view, nowMs) ?? Math.min(view, this.newest);
  }

  /** The same, for game code that draws now. */
  tickToDraw(nowMs: number): number {
    this.#drawnAt = nowMs;
    return (this.#drawnTick = this.shownTick(nowMs));
  }

  /** The tick that the player is looking at as it makes an input. */
  tickOfInput(nowMs: number): number {
    this.#inputAt = nowMs;
    this.outdate();
    return nowMs - this.#drawnAt < PICTURE_MS ? this.#drawnTick : this.shownTick(nowMs);
  }

  /** The tick of what has just come. Without a state, in a room that stands still, it is a guess. */
  tickOfNews(nowMs: number): number {
    const { tickRate, sendRate } = this.#settings.welcome;
    if (nowMs - this.#arrivedAt < 500 / sendRate) return this.newest;
    return Math.max(this.newest, Math.round((this.server.arrivingMs(nowMs) * tickRate) / 1000));
  }

  expectsNews(nowMs: number): boolean {
    return nowMs - this.#inputAt < INPUTS_LAST_MS;
  }

  /** The same for all that is read in one turn. A clock that was given may run many timers in one. */
  now(): Moment {
    const { options, clock } = this.#settings;
    const isCurrent = this.#isFresh && (!options.clock || clock.now() === this.#moment.nowMs);
    return isCurrent ? this.#moment : this.#nextMoment();
  }

  readonly outdate = (): void => void (this.#isFresh = false);

  /** The same, without counting as a picture that the player has seen. */
  peek(): Moment {
    const [drawnAt, drawnTick] = [this.#drawnAt, this.#drawnTick];
    const moment = this.now();
    if (drawnAt === this.#drawnAt) return moment;
    [this.#drawnAt, this.#drawnTick] = [drawnAt, drawnTick];
    this.outdate();
    return moment;
  }

  #nextMoment(): Moment {
    const moment = this.#moment;
    const nowMs = (moment.nowMs = this.#settings.clock.now());
    moment.number++;
    moment.tick = this.tickToDraw(nowMs);
    moment.newest = this.newest;
    moment.late = Math.max(0, this.server.viewTick(nowMs) - moment.tick);
    moment.expectsNews = this.expectsNews(nowMs);
    if (!this.#isFresh) queueMicrotask(this.outdate);
    this.#isFresh = true;
    return moment;
  }
}
