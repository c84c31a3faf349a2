// The sounds, as functions of time: length in seconds and signal, by file name.
export const SAMPLE_RATE = 44_100;

let seed = 1;
const noise = () => (seed = (seed * 48_271) % 2_147_483_647) / 1_073_741_823 - 1;
const sine = (hertz, time) => Math.sin(2 * Math.PI * hertz * time);

function bell(hertz, time) {
  if (time < 0) return 0;
  const tone = sine(hertz, time) + 0.3 * sine(2 * hertz, time) * Math.exp(-time * 14);
  return 0.3 * tone * Math.min(1, time * 400) * Math.exp(-time * 9);
}

/** Noise through a low-pass filter, which is the more open the nearer `openness` is to 1. */
function hiss() {
  let level = 0;
  return (openness) => (level += (noise() - level) * openness);
}

const [air, snow] = [hiss(), hiss()];
const melody = (notes, gap) => (time) =>
  notes.reduce((sum, hertz, index) => sum + bell(hertz, time - index * gap), 0);

export const sounds = {
  "sounds/coin.mp3": [0.6, melody([1319, 1976], 0.07)],
  "sounds/win.mp3": [1.2, melody([523, 659, 784, 1047, 1319], 0.11)],
  "sounds/throw.mp3": [0.22, (time) => air(0.3 - time) * Math.sin((Math.PI * time) / 0.22) ** 2],
  "sounds/hit.mp3": [
    0.3,
    (time) => (snow(0.2) + 0.5 * sine(150 - 180 * time, time)) * Math.exp(-time * 20),
  ],
};

export function samplesOf(seconds, signal) {
  return Int16Array.from({ length: Math.round(seconds * SAMPLE_RATE) }, (_, index) => {
    return 32_767 * Math.max(-1, Math.min(1, signal(index / SAMPLE_RATE)));
  });
}
