export const WIDTH = 840;

/** Colours that differ for colour-blind readers too. */
export const COLOURS = {
  rask: "#1f7ae0",
  raskWebSocket: "#1aa88a",
  colyseus: "#e07b1a",
  other: "#8b949e",
} as const;

/** A picture brings its own background, so it is readable whichever theme its page has. */
const STYLE = `
text { font: 13px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 17px; font-weight: 600 }
.heading { font-weight: 600 }
.faint { font-size: 12px; fill: #59636e }
.paper { fill: #fff; stroke: #d1d9e0 }
.grid { stroke: #d1d9e0 }
.spread { stroke: #1f2328 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .faint { fill: #9198a1 }
  .paper { fill: #0d1117; stroke: #3d444d }
  .grid { stroke: #30363d }
  .spread { stroke: #e6edf3 }
}`;

function escape(content: string): string {
  return content.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function element(
  name: string,
  attributes: Record<string, string | number>,
  content: string = "",
): string {
  const list = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === "number" ? +value.toFixed(1) : escape(value)}"`,
  );
  return `<${name}${list.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

export function text(
  x: number,
  y: number,
  content: string,
  style: string = "label",
  anchor: string = "start",
): string {
  return element("text", { x, y, class: style, "text-anchor": anchor }, escape(content));
}

export function group(x: number, y: number, parts: string[]): string {
  return element("g", { transform: `translate(${x} ${y})` }, `\n${parts.join("\n")}\n`);
}

export function picture(title: string, subtitle: string, height: number, parts: string[]): string {
  const all = [
    element("title", {}, escape(title)),
    element("style", {}, STYLE),
    element("rect", {
      class: "paper",
      x: 0.5,
      y: 0.5,
      width: WIDTH - 1,
      height: height - 1,
      rx: 8,
    }),
    text(24, 34, title, "title"),
    text(24, 54, subtitle, "faint"),
    ...parts,
  ];
  const frame = { xmlns: "http://www.w3.org/2000/svg", viewBox: `0 0 ${WIDTH} ${height}` };
  return `${element("svg", { ...frame, width: WIDTH, height, role: "img" }, all.join("\n"))}\n`;
}
