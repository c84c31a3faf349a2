// The images on a skeleton's bones: rectangles, and meshes of triangles.
import type { Atlas, AtlasRegion, Attachment } from "@rask/resource-formats";

export type Context = CanvasRenderingContext2D;

export interface Piece {
  /** Its corners in the skeleton's space. `all` are the bones, in order. */
  outline(bone: DOMMatrix, all: readonly DOMMatrix[]): DOMPoint[];
  draw(context: Context, bone: DOMMatrix, all: readonly DOMMatrix[]): void;
}

type Placement = Partial<
  Record<"x" | "y" | "rotation" | "scaleX" | "scaleY" | "width" | "height", number>
>;
type Mesh = Record<"uvs" | "triangles" | "vertices", readonly number[]>;

/** Undefined for what shows no image, or one of a kind that is not drawn here. */
export function pieceOf(
  { type, region: name, json }: Attachment,
  atlas: Atlas,
  pages: ReadonlyMap<string, ImageBitmap>,
): Piece | undefined {
  const region = atlas.regions.find((each) => each.name.trim() === name?.trim());
  const page = region && pages.get(region.page);
  if (!region || !page) return undefined;
  const image = cutOut(region, page);
  if (type === "region") return rectangle(image, json as Placement);
  return json.triangles ? mesh(image, json as Mesh) : undefined;
}

/** The image as it was before packing: upright, and with its trimmed margins back. */
function cutOut(region: AtlasRegion, page: ImageBitmap): HTMLCanvasElement {
  const { x, y, width, height, degrees, offsetX, offsetY } = region;
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(1, region.originalWidth);
  canvas.height = Math.max(1, region.originalHeight);
  const [across, down] = degrees % 180 === 0 ? [width, height] : [height, width];
  const context = canvas.getContext("2d")!;
  context.translate(offsetX + width / 2, canvas.height - offsetY - height / 2);
  context.rotate((degrees * Math.PI) / 180);
  context.drawImage(page, x, y, across, down, -across / 2, -down / 2, across, down);
  return canvas;
}

function rectangle(image: HTMLCanvasElement, placement: Placement): Piece {
  const { x = 0, y = 0, rotation = 0, scaleX = 1, scaleY = 1 } = placement;
  const { width = image.width, height = image.height } = placement;
  // From a unit square about the origin. An image's y points down and a bone's up.
  const local = new DOMMatrix()
    .translate(x, y)
    .rotate(rotation)
    .scale(width * scaleX, -height * scaleY);
  return {
    outline: (bone) =>
      [-0.5, 0.5].flatMap((x) =>
        [-0.5, 0.5].map((y) => bone.multiply(local).transformPoint({ x, y })),
      ),
    draw(context, bone) {
      context.save();
      applyMatrix(context, bone.multiply(local));
      context.drawImage(image, -0.5, -0.5, 1, 1);
      context.restore();
    },
  };
}

function mesh(image: HTMLCanvasElement, { uvs, triangles, vertices }: Mesh): Piece {
  const onImage = Array.from({ length: uvs.length / 2 }, (_, at) => {
    return new DOMPoint(uvs[2 * at]! * image.width, uvs[2 * at + 1]! * image.height);
  });

  function outline(bone: DOMMatrix, all: readonly DOMMatrix[]): DOMPoint[] {
    let at = 0;
    const next = (): number => vertices[at++] ?? 0;
    return onImage.map(() => {
      if (vertices.length === uvs.length) return bone.transformPoint({ x: next(), y: next() });
      // A weighted vertex is a count, then that many of: bone, x, y, weight.
      const sum = new DOMPoint();
      for (let count = next(); count > 0 && at < vertices.length; count--) {
        const { x, y } = (all[next()] ?? bone).transformPoint({ x: next(), y: next() });
        const weight = next();
        sum.x += x * weight;
        sum.y += y * weight;
      }
      return sum;
    });
  }

  return {
    outline,
    draw(context, bone, all) {
      const points = outline(bone, all);
      for (let at = 0; at < triangles.length; at += 3) {
        const corners = triangles.slice(at, at + 3);
        const [from, to] = [
          corners.map((each) => onImage[each]),
          corners.map((each) => points[each]),
        ];
        if (from.length === 3 && from.every((point) => point)) {
          drawTriangle(context, image, from as DOMPoint[], to as DOMPoint[]);
        }
      }
    },
  };
}

function drawTriangle(
  context: Context,
  image: HTMLCanvasElement,
  from: DOMPoint[],
  to: DOMPoint[],
): void {
  const frame = ([a, b, c]: DOMPoint[]): DOMMatrix =>
    new DOMMatrix([b!.x - a!.x, b!.y - a!.y, c!.x - a!.x, c!.y - a!.y, a!.x, a!.y]);
  context.save();
  applyMatrix(context, frame(to));
  // A little larger than the unit triangle, or smoothed edges would leave seams.
  context.clip(new Path2D("M-.1-.1H1.2L-.1 1.2Z"));
  applyMatrix(context, frame(from).inverse());
  context.drawImage(image, 0, 0);
  context.restore();
}

function applyMatrix(context: Context, { a, b, c, d, e, f }: DOMMatrix): void {
  context.transform(a, b, c, d, e, f);
}
