// The client's side of the game: inputs and prediction in, frames out.
import type { Client, Prediction } from "@rask/client";
import type { Fox, Scene } from "../draw/scene.ts";
import { along, angleTo, FACING_LEFT, firstHit, hasThrown, nearest, step } from "../game.ts";
import { type Game, THROW_RANGE } from "../game.ts";
import type { Controls } from "./controls.ts";
import { makeWayFor } from "./overlays.ts";
import type { Sounds } from "./sounds.ts";

export class Play {
  showsGhost: boolean = false;
  readonly #client: Client<Game>;
  readonly #controls: Controls;
  readonly #scene: Scene;
  readonly #sounds: Sounds;
  #predicts: boolean = true;
  #prediction: Prediction<Fox> | undefined;
  #earlierCorrections: number = 0;
  /** The foxes as they were last drawn, which is what the player aims at. */
  #drawn: Fox[] = [];

  constructor(client: Client<Game>, controls: Controls, scene: Scene, sounds: Sounds) {
    this.#client = client;
    this.#controls = controls;
    this.#scene = scene;
    this.#sounds = sounds;

    client.on("tick", () => this.#sendInput());
    client.onEvent("thrown", ({ by, aim, hit }) => {
      // A predicted throw has been shown already.
      if (!this.#prediction || by !== this.own?.id) this.#showThrow(by, aim, hit);
    });
    client.on("despawn", (type, entity) => {
      if (type !== "coin") return;
      scene.effects.sparkle(entity);
      const taker = nearest(entity, client.entities.fox.values());
      sounds.play("coin", taker === this.own ? 1 : 0.2);
    });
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
    const foxes = Array.from(client.entities.fox.values(), (fox) => client.interpolated(fox));
    this.#drawn = foxes;
    const places = this.#scene.draw({
      foxes,
      coins: [...client.entities.coin.values()],
      own: foxes.find((fox) => fox.owner === client.id),
      ghost: this.showsGhost ? this.own : undefined,
      away: foxes.filter((fox) => client.seats.get(fox.owner!)?.away).map((fox) => fox.id),
    });
    makeWayFor(places);
  }

  #sendInput(): void {
    const { own } = this;
    if (!own || this.#client.status !== "connected") return;
    if (this.#predicts) this.#prediction ??= this.#client.predict(own, step);

    const fox = this.#prediction?.state ?? own;
    const others = this.#drawn.filter((other) => other.id !== own.id);
    const { x, y, throwing, pointer } = this.#controls.take();
    const target = pointer ? this.#scene.aimedAt(pointer) : nearest(fox, others);
    const ahead = fox.status & FACING_LEFT ? Math.PI : 0;
    const aim = !throwing ? 0 : target ? angleTo(fox, target) : ahead;
    this.#client.sendInput({ x, y, throwing, aim });

    if (this.#prediction && hasThrown(fox)) {
      this.#showThrow(own.id, aim, firstHit(fox, aim, others)?.id ?? null);
    }
  }

  #showThrow(by: number | null, aim: number, hit: number | null): void {
    const drawn = (id: number | null): Fox | undefined => this.#drawn.find((fox) => fox.id === id);
    const thrower = drawn(by);
    if (!thrower) return;
    const miss = along(thrower, aim, THROW_RANGE);
    this.#scene.threw(thrower);
    this.#sounds.play("throw", 0.6);
    this.#scene.effects.snowball(
      thrower,
      () => drawn(hit) ?? miss,
      () => this.#sounds.play("hit", hit === null ? 0.15 : 1),
    );
  }
}
