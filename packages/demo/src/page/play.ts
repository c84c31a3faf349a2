// The client's side of the game: inputs and prediction in, frames out.
import type { Client, Prediction } from "@rask/client";
import type { Fox, Scene, Snowball } from "../draw/scene.ts";
import { angleTo, FACING_LEFT, FLIGHT_TICKS, nearest, step, struckBy } from "../game.ts";
import type { Game, Point } from "../game.ts";
import type { Controls } from "./controls.ts";
import { makeWayFor } from "./overlays.ts";
import type { Sounds } from "./sounds.ts";

const DRAWN = { drawn: true };

export class Play {
  showsGhost: boolean = false;
  readonly #client: Client<Game>;
  readonly #controls: Controls;
  readonly #scene: Scene;
  readonly #sounds: Sounds;
  #predicts: boolean = true;
  #prediction: Prediction<Fox> | undefined;
  #earlierCorrections: number = 0;
  /** The player's snowballs that have hit in its own picture. */
  readonly #spent: WeakSet<Snowball> = new WeakSet();

  constructor(client: Client<Game>, controls: Controls, scene: Scene, sounds: Sounds) {
    this.#client = client;
    this.#controls = controls;
    this.#scene = scene;
    this.#sounds = sounds;

    client.on("tick", () => this.#sendInput());
    client.each("snowball", (ball) => this.#thrown(ball), DRAWN);
    client.each("coin", (coin) => () => this.#taken(coin), DRAWN);
    client.onEvent(
      "struck",
      ({ by, fox }) => {
        // A predicted hit has been shown already.
        if (!this.#prediction || by !== this.own?.id) this.#splash(client.drawn.fox.get(fox!), 1);
      },
      DRAWN,
    );
  }

  /** This player's fox, as last received. */
  get own(): Fox | undefined {
    return [...this.#client.entities.fox.values()].find((fox) => fox.owner === this.#client.id);
  }

  get corrections(): number {
    return this.#earlierCorrections + (this.#prediction?.corrections ?? 0);
  }

  setPredicting(predicts: boolean): void {
    this.#predicts = predicts;
    this.#earlierCorrections = this.corrections;
    this.#prediction?.stop();
    this.#prediction = undefined;
  }

  draw(): void {
    const client = this.#client;
    const foxes = [...client.drawn.fox.values()];
    const snowballs = [...client.drawn.snowball.values()].filter((ball) =>
      this.#flies(ball, foxes),
    );
    const places = this.#scene.draw({
      foxes,
      snowballs,
      coins: [...client.drawn.coin.values()],
      own: foxes.find((fox) => fox.owner === client.id),
      ghost: this.showsGhost ? this.own : undefined,
      away: foxes.filter((fox) => client.seats.get(fox.owner!)?.away).map((fox) => fox.id),
    });
    makeWayFor(places);
  }

  #sendInput(): void {
    const { own } = this;
    if (!own || this.#client.status !== "connected") return;
    if (this.#predicts) this.#prediction ??= this.#client.predict(own, step, { room: true });

    const fox = this.#prediction?.state ?? own;
    const others = [...this.#client.drawn.fox.values()].filter((other) => other.id !== own.id);
    const { x, y, throwing, pointer } = this.#controls.take();
    const target = pointer ? this.#scene.aimedAt(pointer) : nearest(fox, others);
    const ahead = fox.status & FACING_LEFT ? Math.PI : 0;
    const aim = !throwing ? 0 : target ? angleTo(fox, target) : ahead;
    this.#client.sendInput({ x, y, throwing, aim });
  }

  /** Returns what follows its flight. */
  #thrown(ball: Snowball): () => void {
    const thrower = this.#client.drawn.fox.get(ball.by!);
    if (thrower) this.#scene.threw(thrower);
    this.#sounds.play("throw", 0.6);
    return () => {
      if (!this.#spent.has(ball) && ball.age >= FLIGHT_TICKS - 1) this.#splash(ball, 0.15);
    };
  }

  /** The server judges the player's snowball by the same picture, and says so a round trip later. */
  #flies(ball: Snowball, foxes: readonly Fox[]): boolean {
    if (this.#spent.has(ball)) return false;
    const victim = this.#prediction && ball.owner === this.#client.id && struckBy(ball, foxes);
    if (!victim) return true;
    this.#spent.add(ball);
    this.#splash(victim, 1);
    return false;
  }

  #splash(at: Point | undefined, volume: number): void {
    if (at) this.#scene.effects.splash(at);
    this.#sounds.play("hit", volume);
  }

  #taken(coin: Point): void {
    this.#scene.effects.sparkle(coin);
    const taker = nearest(coin, this.#client.drawn.fox.values());
    this.#sounds.play("coin", taker?.owner === this.#client.id ? 1 : 0.2);
  }
}
