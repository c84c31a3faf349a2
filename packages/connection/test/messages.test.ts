import * as codec from "@rask/protocol-codec";
import { expect, test } from "vitest";
import {
  checkRoomName,
  closeCodeOf,
  closeReasonOf,
  errorOfClose,
  pathOfRoom,
  REDIRECT,
  REQUEST,
  Wire,
} from "../src/internal-server.ts";

const wire = new Wire(codec, codec.BitReader, codec.BitWriter);

test("a message is its fields in order, and a later version may add more", () => {
  const { extOpcode, payload } = wire.pack(REDIRECT, { url: "ws://a", room: "é" });
  expect([extOpcode, Buffer.from(payload).toString("hex")]).toEqual([4, "0677733a2f2f6102c3a9"]);
  expect(wire.unpack(REDIRECT, Uint8Array.of(...payload, 7))).toEqual([
    { url: "ws://a", room: "é" },
    Uint8Array.of(7),
  ]);
});

test("a list whose count lies is refused", () => {
  const unpack = () => wire.unpack(REQUEST, Uint8Array.of(0xff, 0xff, 0xff, 0xff, 0x0f, 1, 1, 0));
  expect(unpack).toThrow(expect.objectContaining({ code: "BAD_MESSAGE" }));
});

test.for([
  ["CLOSED", 1000],
  ["MESSAGE_TOO_LARGE", 1009],
  ["SHUTDOWN", 4000],
  ["TIMEOUT", 4005],
  ["ROOM_FULL", 4013],
  ["SERVER_ERROR", 4022],
])("%s closes with %i", ([code, number]) => {
  expect(closeCodeOf(code)).toBe(number);
  expect(errorOfClose(number, "why")).toMatchObject({ code, message: "why" });
});

test("a close reason is cut between characters", () => {
  expect(closeReasonOf("😀".repeat(40))).toBe("😀".repeat(30));
});

test("a room's name is normalised and stays one segment of the path", () => {
  expect(checkRoomName("e\u0301", 1)).toBe("é");
  expect(pathOfRoom("ws://host/game/?v=1", "a/b $&")).toBe("ws://host/game/a%2Fb%20%24%26?v=1");
  for (const name of ["", "..", "a\nb", "toolong"]) {
    expect(() => checkRoomName(name, 6)).toThrow(
      expect.objectContaining({ code: "BAD_ROOM_NAME" }),
    );
  }
});
