// Runs on @colyseus/schema 4 and 5, with the calls that a Colyseus room and its SDK make.
import { ArraySchema, Encoder, MapSchema, Reflection } from "@colyseus/schema";
import { classOf } from "../workload/colyseus-class.ts";
import type { Contents, Hero, Item, Pet } from "../workload/nested/contents.ts";
import { runLibrary } from "../workload/nested/run-library.ts";
import type { Makers } from "../workload/nested/works.ts";

/** A message's first byte is its code. */
const CODE_BYTES = 1;

interface State {
  board: number[];
  chat: string[];
  heroes: Map<string, Hero>;
}

const StatsSchema = classOf<Item["stats"]>({
  damage: "uint8",
  armour: "uint8",
  durability: "uint16",
});
const ItemSchema = classOf<Item>({ kind: "uint8", level: "uint8", stats: StatsSchema });
const PetSchema = classOf<Pet>({ name: "string", level: "uint8" });
const HeroSchema = classOf<Hero>({ bag: [ItemSchema], skills: { map: "uint8" }, pet: PetSchema });
const StateSchema = classOf<State>({
  board: ["uint8"],
  chat: ["string"],
  heroes: { map: HeroSchema },
});

const make: Makers = {
  item(given) {
    const [item, stats] = [new ItemSchema(), new StatsSchema()];
    stats.damage = given.stats.damage;
    stats.armour = given.stats.armour;
    stats.durability = given.stats.durability;
    item.kind = given.kind;
    item.level = given.level;
    item.stats = stats;
    return item;
  },
  pet(given) {
    const pet = new PetSchema();
    pet.name = given.name;
    pet.level = given.level;
    return pet;
  },
};

function arrayOf<Value>(values: Value[]): Value[] {
  const array = new ArraySchema<Value>();
  for (const value of values) array.push(value);
  return array;
}

function heroOf({ bag, skills, pet }: Hero): Hero {
  const hero = new HeroSchema();
  hero.bag = arrayOf(bag.map(make.item));
  hero.skills = new MapSchema<number>(skills);
  if (pet) hero.pet = make.pet(pet);
  return hero;
}

function contentsOf({ board, chat, heroes }: State): Contents {
  return { board, chat, heroes: [...heroes.values()] };
}

// Colyseus asks for this when a state outgrows its default.
Encoder.BUFFER_SIZE = 1024 * 1024;

runLibrary((start) => {
  const state = new StateSchema();
  state.board = arrayOf(start.board);
  state.chat = arrayOf(start.chat);
  state.heroes = new MapSchema<Hero>();
  start.heroes.forEach((hero, index) => state.heroes.set(String(index), heroOf(hero)));
  const encoder = new Encoder(state);
  const sends: ((packet: Uint8Array) => void)[] = [];

  return {
    contents: contentsOf(state),
    make,

    join(send) {
      const decoder = Reflection.decode<typeof state>(Reflection.encode(encoder));
      sends.push(send);
      send(encoder.encodeAll({ offset: CODE_BYTES }));
      return {
        receive: (packet) => decoder.decode(packet, { offset: CODE_BYTES }),
        contents: () => contentsOf(decoder.state),
      };
    },

    flush() {
      if (!encoder.hasChanges) return;
      if (sends.length > 0) {
        const patch = encoder.encode({ offset: CODE_BYTES });
        for (const send of sends) send(patch);
      }
      encoder.discardChanges();
    },
  };
});
