// The fox's parts as SVG. Each is drawn about its joint, facing right, with y pointing down.
const INK = "#3b2140";
const CREAM = "#fff4e2";
const SOCK = "#553049";
const line = `stroke="${INK}" stroke-width="5" stroke-linejoin="round" stroke-linecap="round"`;
const fur = `<linearGradient id="fur" x2="0" y2="1">
  <stop stop-color="#ffa43d"/><stop offset="1" stop-color="#f26a21"/></linearGradient>`;

/** An outlined shape, with markings that stay inside it. */
function shape(path, fill, markings = "") {
  return `${fur}<clipPath id="inside"><path d="${path}"/></clipPath><path d="${path}" fill="${fill}"/>
    <g clip-path="url(#inside)">${markings}</g><path d="${path}" fill="none" ${line}/>`;
}

const head =
  shape(
    `M-58-62C-56-96-24-112 8-112C42-112 66-94 68-64C70-52 78-44 88-38L78-33L82-24C66-4 40 4 8 4
     C-26 4-56-4-74-24L-68-32L-80-40C-68-44-59-52-58-62Z`,
    "url(#fur)",
    `<path d="M-85-42C-50-56-16-52 6-40C14-35 20-33 26-33C32-33 37-36 43-41C55-51 72-51 92-42V10H-85Z" fill="${CREAM}"/>
     <path d="M-80-26Q4 12 88-26V10H-80Z" fill="#e9c9bd" opacity=".6"/>
     <path d="M-38-86Q-20-104 10-103" fill="none" stroke="#ffd08a" stroke-width="7" stroke-linecap="round"/>
     <g fill="#ff8f94" opacity=".65"><ellipse cx="-30" cy="-34" rx="12" ry="7"/><ellipse cx="62" cy="-34" rx="8" ry="6"/></g>`,
  ) +
  `<path d="M17-37Q26-42 35-37Q33-28 26-27Q19-28 17-37Z" fill="${INK}"/>
   <path d="M14-21Q21-15 26-24Q31-15 37-21" fill="none" stroke="${INK}" stroke-width="3.5" stroke-linecap="round"/>`;

const eyes = (draw) => [-28, 28].map((x) => `<g transform="translate(${x})">${draw}</g>`).join("");

/** By name: the box that holds the part (x, y, width, height), and its drawing. */
export const furParts = {
  head: [[-86, -118, 180, 128], head],
  ear: [
    [-30, -68, 60, 84],
    shape(
      "M-25 10C-28-20-16-48 0-62C16-48 28-20 25 10Z",
      "url(#fur)",
      `<path d="M-13 10C-14-8-8-24 0-32C8-24 14-8 13 10Z" fill="${CREAM}"/>
       <path d="M-30-34L-10-40L0-37L10-41L30-34V-70H-30Z" fill="${SOCK}"/>`,
    ),
  ],
  "eyes-open": [
    [-42, -16, 84, 32],
    eyes(
      `<ellipse rx="8.5" ry="12" fill="${INK}"/><circle cx="2.5" cy="-4.5" r="3.6" fill="#fff"/>`,
    ),
  ],
  "eyes-shut": [[-42, -16, 84, 32], eyes(`<path d="M-9 1Q0 9 9 1" fill="none" ${line}/>`)],
  "eyes-dazed": [[-42, -16, 84, 32], eyes(`<path d="M-8-8L8 8M8-8L-8 8" ${line}/>`)],
  tail: [
    [-112, -100, 124, 124],
    shape(
      "M6 0C-8 20-52 24-78 2C-102-18-108-56-100-92C-86-76-62-76-44-62C-24-46-24-18 2-16Z",
      "url(#fur)",
      `<path d="M-112-30L-92-36L-88-24L-76-44L-64-38L-64-56L-44-56L-50-100H-112Z" fill="${CREAM}"/>
       <path d="M10-6C-20 14-70 10-100-30V30H10Z" fill="#b8401c" opacity=".3"/>`,
    ),
  ],
  leg: [
    [-18, -14, 48, 64],
    shape(
      "M-12 0C-12-12 12-12 12 0L11 28C22 28 26 36 24 41C23 45 18 45 14 45H-5C-10 45-12 42-12 36Z",
      "#f26a21",
      `<path d="M-20 20H30V50H-20Z" fill="${SOCK}"/>`,
    ),
  ],
  scarf: [
    [-46, -16, 92, 42],
    shape(
      "M-36-10Q0-2 36-10C43-6 43 6 38 11Q0 28-38 11C-43 6-43-6-36-10Z",
      CREAM,
      `<path d="M-22-9L-25 20M0-6V24M22-9L25 20" stroke="#e9c9bd" stroke-width="7"/>`,
    ),
  ],
  "scarf-end": [
    [-18, -8, 36, 60],
    shape(
      "M-8-3H8L13 45Q0 49-13 45Z",
      CREAM,
      `<path d="M-15 20H15M-15 35H15" stroke="#e9c9bd" stroke-width="7"/>`,
    ),
  ],
};

/** The parts that come in each player's colour. */
export const sweaterParts = (color) => ({
  body: [
    [-44, -72, 88, 88],
    shape(
      "M-26-66H26C36-46 41-22 38 0Q0 18-38 0C-41-22-36-46-26-66Z",
      color,
      `<path d="M-42-24l10-7 10 9 10-7 10 8 10-8 10 7 10-9 14 7" fill="none" stroke="#fff" stroke-width="4.5" stroke-linejoin="round"/>
       <path d="M-44-11Q0 7 44-11V20H-44Z" fill="${INK}" opacity=".22"/>
       <path d="M-20-70Q-32-30-22 20H-50V-70Z" fill="${INK}" opacity=".14"/>`,
    ),
  ],
  arm: [
    [-16, -14, 32, 62],
    shape(
      "M-10 0C-10-13 10-13 10 0L11 32C11 47-11 47-11 32Z",
      color,
      `<path d="M-14 27H14V50H-14Z" fill="${SOCK}"/><path d="M-14 24H14" stroke="#fff" stroke-width="5"/>`,
    ),
  ],
});
