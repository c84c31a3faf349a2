// The fox's bones and animations, in the layout of Spine 3.8's JSON. Here y points up.
const bones = [
  { name: "root" },
  { name: "hip", parent: "root", y: 48 },
  { name: "leg-far", parent: "hip", x: 15, y: -2 },
  { name: "leg-near", parent: "hip", x: -15, y: -2 },
  { name: "body", parent: "hip" },
  { name: "tail", parent: "body", x: -28, y: 8, rotation: 8 },
  { name: "arm-far", parent: "body", x: 27, y: 46, rotation: 22 },
  { name: "arm-near", parent: "body", x: -24, y: 44, rotation: -14 },
  { name: "scarf", parent: "body", y: 60 },
  { name: "scarf-end", parent: "scarf", x: -32, rotation: -50 },
  { name: "head", parent: "body", x: -2, y: 64 },
  { name: "ear-far", parent: "head", x: 40, y: 92, rotation: -18 },
  { name: "ear-near", parent: "head", x: -28, y: 90, rotation: 20 },
  { name: "eyes", parent: "head", x: 19, y: 62 },
];

/** From back to front. Each slot is on the bone of its name. */
const slots = Object.entries({
  tail: "tail",
  "arm-far": "arm",
  "scarf-end": "scarf-end",
  "leg-far": "leg",
  "leg-near": "leg",
  body: "body",
  "arm-near": "arm",
  scarf: "scarf",
  "ear-far": "ear",
  "ear-near": "ear",
  head: "head",
  eyes: "eyes-open",
}).map(([name, attachment]) => ({ name, bone: name, attachment }));

const round = (value) => Math.round(value * 1000) / 1000;

/** Keys that follow a sine wave for one loop. */
function wave(seconds, key, { cycles = 1, phase = 0 } = {}) {
  const count = 8 * cycles;
  return Array.from({ length: count + 1 }, (_, index) => {
    const values = key(Math.sin(2 * Math.PI * ((cycles * index) / count + phase)));
    const entries = Object.entries({ time: (seconds * index) / count, ...values });
    return Object.fromEntries(entries.map(([name, value]) => [name, round(value)]));
  });
}

const swing = (seconds, middle, reach, options) => ({
  rotate: wave(seconds, (sine) => ({ angle: middle + reach * sine }), options),
});
const turns = (...keys) => ({ rotate: keys.map(([time, angle]) => ({ time, angle })) });
const shows = (...keys) => ({ attachment: keys.map(([time, name]) => ({ time, name })) });

const animations = {
  idle: {
    slots: { eyes: shows([0, "eyes-open"], [2.2, "eyes-shut"], [2.34, "eyes-open"]) },
    bones: {
      body: { translate: wave(3, (sine) => ({ y: 1.8 * sine - 1 }), { cycles: 2 }) },
      head: swing(3, 0, 2.5),
      tail: swing(3, 0, 8, { cycles: 2, phase: 0.2 }),
      "arm-near": swing(3, 0, 4, { cycles: 2 }),
      "arm-far": swing(3, 0, -4, { cycles: 2 }),
      "scarf-end": swing(3, 8, 7, { cycles: 3 }),
      "ear-near": turns([1, 0], [1.08, 16], [1.2, -4], [1.3, 0]),
    },
  },
  walk: {
    bones: {
      hip: { translate: wave(0.44, (sine) => ({ y: 4 + 5 * sine }), { cycles: 2 }) },
      body: swing(0.44, -7, 2, { cycles: 2 }),
      head: swing(0.44, 4, 2.5, { cycles: 2, phase: -0.2 }),
      "leg-near": swing(0.44, 0, 44),
      "leg-far": swing(0.44, 0, -44),
      "arm-near": swing(0.44, 4, -48),
      "arm-far": swing(0.44, 4, 44),
      tail: swing(0.44, 18, 8, { cycles: 2, phase: -0.3 }),
      "scarf-end": swing(0.44, -38, 14, { cycles: 2, phase: -0.4 }),
      "ear-near": swing(0.44, 8, 5, { cycles: 2, phase: -0.35 }),
      "ear-far": swing(0.44, 8, 5, { cycles: 2, phase: -0.4 }),
    },
  },
  throw: {
    bones: {
      "arm-near": turns([0, 215], [0.09, 95], [0.18, 60], [0.32, 0]),
      body: turns([0, 9], [0.09, -16], [0.32, 0]),
    },
  },
  dazed: {
    slots: { eyes: shows([0, "eyes-dazed"]) },
    bones: {
      body: swing(0.5, 6, 7),
      head: swing(0.5, 4, 9, { phase: -0.2 }),
      "arm-near": swing(0.5, -50, 14),
      "arm-far": swing(0.5, 50, 14),
      "ear-near": swing(0.5, 28, 6),
      "ear-far": swing(0.5, -28, 6),
      tail: swing(0.5, 30, 5),
    },
  },
};

/** `skins` holds each skin's parts by name. */
export function skeletonOf(skins) {
  return {
    skeleton: { spine: "3.8.99" },
    bones,
    slots,
    skins: Object.entries(skins).map(([name, parts]) => ({
      name,
      attachments: attachmentsOf(name, parts),
    })),
    animations,
  };
}

function attachmentsOf(skin, parts) {
  const bySlot = {};
  for (const [part, [[left, top, width, height]]] of Object.entries(parts)) {
    const [x, y] = [left + width / 2, -top - height / 2];
    for (const { name, attachment } of slots) {
      if (attachment !== part && !(name === "eyes" && part.startsWith("eyes"))) continue;
      (bySlot[name] ??= {})[part] = { path: `${skin}/${part}`, x, y, width, height };
    }
  }
  return bySlot;
}
