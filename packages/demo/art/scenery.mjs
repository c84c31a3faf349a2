// The ground and what stands around it, as SVG: width, height and drawing, by file name.
let seed = 7;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const many = (count, draw) => Array.from({ length: count }, (_, index) => draw(index)).join("");

const TILE = 1024;
/** Repeats a drawing on all sides, so that what leaves one edge comes in at the other. */
const tiled = (drawing) =>
  many(9, (at) => {
    const [x, y] = [(at % 3) - 1, Math.floor(at / 3) - 1];
    return `<g transform="translate(${x * TILE} ${y * TILE})">${drawing}</g>`;
  });
/** One in each cell of a grid, so that they neither clump nor line up. */
const scattered = (side, draw) =>
  many(side * side, (at) => {
    const [x, y] = [(at % side) + random() * 0.8, Math.floor(at / side) + random() * 0.8];
    const place = `translate(${(x * TILE) / side} ${(y * TILE) / side})`;
    return `<g transform="${place} scale(${0.6 + random() * 0.7})">${draw()}</g>`;
  });

const ground = `
  <radialGradient id="light"><stop stop-color="#eef3ff" stop-opacity=".55"/><stop offset="1" stop-color="#eef3ff" stop-opacity="0"/></radialGradient>
  <radialGradient id="shade"><stop stop-color="#9db1e8" stop-opacity=".4"/><stop offset="1" stop-color="#9db1e8" stop-opacity="0"/></radialGradient>
  <linearGradient id="lee" x2="0" y2="1"><stop stop-color="#97abe4" stop-opacity=".55"/><stop offset="1" stop-color="#97abe4" stop-opacity="0"/></linearGradient>
  <rect width="${TILE}" height="${TILE}" fill="#c9d8f8"/>
  ${tiled(
    scattered(3, () => `<ellipse rx="260" ry="120" fill="url(#shade)"/>`) +
      scattered(3, () => `<ellipse rx="240" ry="110" fill="url(#light)"/>`) +
      scattered(
        3,
        () => `<path d="M-110 8Q-60-2-30-14T40-12T120 10Q0 44-110 8Z" fill="url(#lee)"/>
          <path d="M-110 8Q-60-2-30-14T40-12T120 10Q76-4 42-18T-32-20T-110 8Z" fill="#f1f5ff" opacity=".8"/>`,
      ) +
      scattered(
        2,
        () => `<ellipse cy="2" rx="20" ry="5" fill="#a9bbec"/>
          <path d="M-7 0Q-9-12-17-18M0 0Q1-16-3-27M6 0Q9-12 17-20" fill="none" stroke="#7389c4" stroke-width="3.5" stroke-linecap="round"/>`,
      ) +
      scattered(11, () => `<ellipse rx="4.5" ry="2.2" fill="#a6b8ea" opacity="${random()}"/>`) +
      scattered(15, () => `<circle r="2" fill="#fff" opacity="${random()}"/>`) +
      scattered(4, () => `<path d="M0-9Q1-1 9 0Q1 1 0 9Q-1 1-9 0Q-1-1 0-9" fill="#fff"/>`),
  )}`;

const bough = (y, size) => `<g transform="translate(130 ${y}) scale(${size})">
  <path d="M0-112C24-70 62-28 112 0Q92 20 62 12Q34 32 0 20Q-34 32-62 12Q-92 20-112 0C-62-28-24-70 0-112Z" fill="#23607a" stroke="#22366b" stroke-width="12" stroke-linejoin="round" paint-order="stroke"/>
  <path d="M0-112C24-70 62-28 112 0Q92 20 62 12Q34 32 0 20Q18-40 0-112Z" fill="#1b4868"/>
  <path d="M0-116C22-76 52-42 88-18Q74-4 54-18Q40 4 16-12Q-4 8-26-12Q-48 2-60-16Q-78-6-88-18C-52-42-22-76 0-116Z" fill="#eef3ff"/>
  <path d="M0-116C22-76 52-42 88-18Q74-4 54-18Q40 4 16-12Q20-60 0-116Z" fill="#bccdf5"/></g>`;

const shadow = (x, y, radius) =>
  `<ellipse cx="${x}" cy="${y}" rx="${radius}" ry="${radius / 4}" fill="#3c4d9a" opacity=".28"/>`;

const pine = `${shadow(130, 332, 108)}<rect x="114" y="280" width="32" height="56" rx="9" fill="#4a3552"/>
  ${bough(280, 1.08)}${bough(208, 0.88)}${bough(142, 0.68)}${bough(78, 0.5)}`;

const rock = `${shadow(80, 88, 74)}
  <path d="M14 86L26 44L58 20L104 26L128 56L146 64L150 88Q80 102 14 86Z" fill="#6b77ab"/>
  <path d="M104 26L128 56L146 64L150 88Q120 94 92 95L98 56Z" fill="#525d92"/>
  <path d="M22 48Q28 24 56 14Q84 12 108 22Q122 38 126 52Q108 60 96 48Q80 64 62 48Q40 62 22 48Z" fill="#eef3ff"/>`;

const lantern = `<radialGradient id="glow"><stop stop-color="#ffd98a" stop-opacity=".95"/><stop offset="1" stop-color="#ffbe5c" stop-opacity="0"/></radialGradient>
  ${shadow(80, 238, 30)}<circle cx="80" cy="80" r="80" fill="url(#glow)"/>
  <g fill="#3b2f57"><rect x="74" y="100" width="12" height="138" rx="4"/><rect x="66" y="222" width="28" height="18" rx="5"/></g>
  <path d="M58 60H102L96 104H64Z" fill="#ffe9a8" stroke="#3b2f57" stroke-width="6" stroke-linejoin="round"/>
  <ellipse cx="80" cy="84" rx="8" ry="12" fill="#fff"/><path d="M48 62L80 36L112 62Z" fill="#3b2f57"/>
  <path d="M50 56Q62 36 80 30Q98 36 110 56Q96 58 90 50Q80 58 70 50Q62 58 50 56Z" fill="#eef3ff"/>`;

const shore = `M60 210C40 130 170 70 290 76C370 80 400 40 500 50C640 62 730 130 704 214
  C684 282 580 286 520 316C440 358 300 356 210 326C130 300 76 274 60 210Z`;

const pond = `<linearGradient id="ice" x2=".6" y2="1"><stop stop-color="#7fb6ee"/><stop offset="1" stop-color="#b4e4fb"/></linearGradient>
  <clipPath id="shore"><path d="${shore}"/></clipPath>
  <path d="${shore}" transform="translate(0 7)" fill="none" stroke="#b3c4f0" stroke-width="36"/>
  <path d="${shore}" fill="#6f9cdf" stroke="#ecf2ff" stroke-width="36" paint-order="stroke"/>
  <g clip-path="url(#shore)"><path d="${shore}" transform="translate(0 14)" fill="url(#ice)"/>
  <path d="M330 60H400L220 380H150ZM420 40H440L250 380H230ZM610 40H650L470 360H430Z" fill="#fff" opacity=".2"/>
  <g fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round" stroke-linejoin="round" opacity=".6">
  <path d="M70 200L130 212L158 196L204 214M130 212L146 244M700 190L640 186L612 206L574 200M640 186L622 158"/>
  <path d="M290 240C330 190 470 150 480 186S380 240 372 200" opacity=".6"/></g></g>`;

export const scenery = {
  "ground.png": [TILE, TILE, ground],
  "scenery/pine.png": [280, 372, `<g transform="translate(10 8)">${pine}</g>`],
  "scenery/pond.png": [760, 400, pond],
  "scenery/rock.png": [160, 110, rock],
  "scenery/lantern.png": [160, 250, lantern],
};
