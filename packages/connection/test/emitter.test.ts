import { expect, test, vi } from "vitest";
import { Emitter } from "../src/emitter.ts";

const newEmitter = () =>
  new Emitter((error) => {
    throw error;
  });

test("a function that is added twice and removed once stays once, in its own place", () => {
  const emitter = newEmitter();
  const heard = [];
  const twice = () => heard.push("twice");
  const removeFirst = emitter.on("ping", twice);
  emitter.on("ping", () => heard.push("other"));
  const removeSecond = emitter.on("ping", twice);

  removeFirst();
  removeFirst();
  emitter.emit("ping");
  removeSecond();
  emitter.emit("ping");

  expect(heard).toEqual(["other", "twice", "other"]);
});

test("during a notice, adding and removing listeners counts from the next one", () => {
  const emitter = newEmitter();
  const [removed, added] = [vi.fn(), vi.fn()];
  const removeOwn = emitter.on("ping", () => {
    removeOwn();
    remove();
    emitter.on("ping", added);
  });
  const remove = emitter.on("ping", removed);

  emitter.emit("ping", 1);
  emitter.emit("ping", 2);

  expect(removed.mock.calls).toEqual([[1]]);
  expect(added.mock.calls).toEqual([[2]]);
});
