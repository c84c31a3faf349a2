import { type Client, routePhaserLoader } from "@rask/client";
import Phaser from "phaser";
import { type Game, step } from "../game.ts";
import type { Point } from "../map.ts";

type Keys = Record<"W" | "A" | "S" | "D", Phaser.Input.Keyboard.Key>;
type Sprite = Phaser.GameObjects.GameObject & Point;

const COLORS = [0x6cc4ff, 0xff7aa8, 0x5fe3a1, 0xc49bff, 0xffb36b, 0xfff07a, 0x7af0ff];
const colorOf = (player: number = 0): number => COLORS[player % COLORS.length];

export class Arena extends Phaser.Scene {
  private readonly client: Client<Game>;

  constructor(client: Client<Game>) {
    super("arena");
    this.client = client;
  }

  preload(): void {
    // These files come from the game's server, and stay in the browser's cache.
    routePhaserLoader(this.client, this.load);
    this.load.tilemapTiledJSON("map", "arena.json");
    this.load.image("hero", "hero.svg");
    this.load.image("gem", "gem.svg");
  }

  create(): void {
    const map = this.make.tilemap({ key: "map" });
    const tiles = map.addTilesetImage("tiles")!;
    for (const layer of ["ground", "walls"]) map.createLayer(layer, tiles);
    this.showEntities();
    this.controlHero();
  }

  /** Drawn entities move smoothly, and the player's own are predicted. */
  private showEntities(): void {
    const { client, add } = this;
    const drawn = { drawn: true };
    client.each("gem", (gem) => this.follow(gem, add.image(0, 0, "gem")), drawn);
    client.each(
      "shot",
      (shot) => this.follow(shot, add.circle(0, 0, 5, colorOf(shot.owner))),
      drawn,
    );
    client.each(
      "hero",
      (hero) => {
        const body = add.image(0, 0, "hero").setTint(colorOf(hero.owner));
        const label = add.text(0, -34, "", { font: "bold 15px sans-serif" }).setOrigin(0.5);
        return this.follow(hero, add.container(0, 0, [body, label]).setDepth(1), () => {
          body.rotation = hero.angle;
          label.text = `${hero.name}: ${hero.score}`;
        });
      },
      drawn,
    );
  }

  /** Keeps a sprite on an entity. Returns what removes it. */
  private follow(entity: Point, sprite: Sprite, alsoUpdate?: () => void): () => void {
    const update = (): void => {
      Object.assign(sprite, { x: entity.x, y: entity.y });
      alsoUpdate?.();
    };
    this.events.on("postupdate", update);
    return () => {
      this.events.off("postupdate", update);
      sprite.destroy();
    };
  }

  private controlHero(): void {
    const { client } = this;
    const { W, A, S, D } = this.input.keyboard!.addKeys("W,A,S,D") as Keys;
    // A click can begin and end between two ticks.
    let wasClicked = false;
    this.input.on("pointerdown", () => (wasClicked = true));

    client.each("hero", (hero) => {
      if (hero.owner !== client.id) return;
      const { state } = client.predict(hero, step, { room: true });
      return client.on("tick", () => {
        const pointer = this.input.activePointer;
        client.sendInput({
          x: Number(D.isDown) - Number(A.isDown),
          y: Number(S.isDown) - Number(W.isDown),
          angle: Math.atan2(pointer.y - state.y, pointer.x - state.x),
          shoots: pointer.isDown || wasClicked,
        });
        wasClicked = false;
      });
    });
  }
}
