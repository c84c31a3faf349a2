// All that never moves, painted once for each size of the window.
import { createRandom } from "@rask/netsim";
import { HEIGHT, WIDTH } from "../game.ts";
import type { Context } from "./pieces.ts";
import { glow } from "./shapes.ts";

/** How far the picture reaches beyond the field, on each side. */
export const MARGIN = 340;
/** Textures have two pixels for each of the field's. */
const TEXTURE_SCALE = 0.5;

export type Scenery = Partial<Record<"ground" | "pond" | "pine" | "rock" | "lantern", ImageBitmap>>;

type Prop = [image: ImageBitmap | undefined, x: number, y: number, size: number];

export function paintBackdrop(scenery: Scenery, scale: number): HTMLCanvasElement {
  const [width, height] = [WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN];
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  const context = canvas.getContext("2d", { alpha: false })!;
  context.imageSmoothingQuality = "high";
  context.scale(scale, scale);
  context.translate(MARGIN, MARGIN);
  const cover = (style: string | CanvasPattern | CanvasGradient): void => {
    context.fillStyle = style;
    context.fillRect(-MARGIN, -MARGIN, width, height);
  };

  cover("#c9d8f8");
  if (scenery.ground) {
    const pattern = context.createPattern(scenery.ground, "repeat")!;
    pattern.setTransform(new DOMMatrix().scale(TEXTURE_SCALE));
    cover(pattern);
  }
  stand(context, [scenery.pond, WIDTH / 2, HEIGHT / 2 + 92, 1.1]);
  paintLines(context);

  const dusk = (stops: string[]): void => {
    const [x, y] = [WIDTH / 2, HEIGHT / 2];
    const gradient = context.createRadialGradient(x, y, 260, x, y, 860);
    stops.forEach((color, at) => gradient.addColorStop(at / (stops.length - 1), color));
    cover(gradient);
  };
  dusk(["#3a45b000", "#3a45b050", "#2a2f80a0"]);
  const corners = [-22, WIDTH + 22].flatMap((x) => [-4, HEIGHT + 22].map((y) => ({ x, y })));
  const lanterns = scenery.lantern ? corners : [];
  for (const { x, y } of lanterns) glow(context, "#fff0cfd8", x, y, 150);
  for (const prop of woods(scenery).sort((a, b) => a[2] - b[2])) stand(context, prop);
  dusk(["#14184500", "#14184514", "#141845b0"]);
  for (const { x, y } of lanterns) stand(context, [scenery.lantern, x, y, 0.9]);
  return canvas;
}

function paintLines(context: Context): void {
  context.save();
  context.strokeStyle = "#7f94d655";
  context.lineWidth = 4;
  context.lineCap = "round";
  context.setLineDash([2, 13]);
  context.beginPath();
  context.roundRect(-16, -12, WIDTH + 32, HEIGHT + 28, 36);
  context.stroke();
  context.restore();
}

/** Trees and rocks, wherever they would hide none of the field. */
function woods({ pine, rock }: Scenery): Prop[] {
  const random = createRandom(11);
  const props: Prop[] = [];
  for (let row = -MARGIN; row < HEIGHT + MARGIN + 160; row += 64) {
    for (let column = -MARGIN; column < WIDTH + MARGIN; column += 88) {
      const [x, y, size] = [column + random() * 64, row + random() * 40, 0.6 + random() * 0.45];
      const isClear = (side: number, below: number): boolean =>
        x < -side || x > WIDTH + side || y < -34 || y > HEIGHT + below;
      const chance = random();
      if (isClear(30 + 55 * size, 20 + 165 * size) && chance < 0.8) props.push([pine, x, y, size]);
      else if (isClear(56, 60) && chance > 0.7) props.push([rock, x, y, size * 0.8]);
    }
  }
  return props;
}

function stand(context: Context, [image, x, y, size]: Prop): void {
  if (!image) return;
  const [width, height] = [image.width * size * TEXTURE_SCALE, image.height * size * TEXTURE_SCALE];
  context.drawImage(image, x - width / 2, y - height * 0.94, width, height);
}
