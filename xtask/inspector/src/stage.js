// The map, with bodies and what their packages sketched around them.
import { cssColor, freshContext, make, stateColor } from "./dom.js";

/** @import { Actor, Shape, Side, View } from "./data.js" */

/** Past this many labelled bodies in sight, only the selected one has its cone and label. */
const MOST_DETAILED = 40;
/** Screen pixels within which a click picks a body. */
const REACH = 16;

export class Stage {
  canvas = make("canvas");
  caption = make("figcaption");
  element = make("figure", "", this.canvas, this.caption);
  /** The map at a pixel for each tile, and what it was made from. */
  #tiles = make("canvas");
  /** @type {unknown[]} */
  #tilesFrom = [];

  /** @param {Side} side @param {View} view */
  constructor(side, view) {
    this.side = side;
    this.view = view;
  }

  /** A replay that is shorter than its partner stays on its last frame. */
  get frame() {
    return Math.min(this.view.frame, this.side.end - 1);
  }

  /** @param {number[]} point @returns {[number, number]} */
  toScreen([x, y]) {
    const { camera } = this.view;
    return [(x - camera.x) * camera.zoom + this.canvas.clientWidth / 2, (y - camera.y) * camera.zoom + this.canvas.clientHeight / 2];
  }

  /** Left, top, right and bottom of the map, or without one, of the bodies. */
  bounds() {
    const rows = this.#rows();
    const size = this.side.world.single.tiles?.at(this.frame)?.[0] ?? 1;
    if (rows.length > 0) return [0, 0, rows[0].length * size, rows.length * size];
    const centers = this.side.living(this.frame).map((actor) => actor.center(this.frame)).filter((at) => at !== null);
    const [x, y] = centers[0] ?? [0, 0];
    const grow = (/** @type {number[]} */ box, /** @type {number[]} */ [x, y]) => [
      Math.min(box[0], x - 160), Math.min(box[1], y - 120), Math.max(box[2], x + 160), Math.max(box[3], y + 120),
    ];
    return centers.reduce(grow, grow([x, y, x, y], [x, y]));
  }

  /** The body nearest to a point on the screen. Those with a state come first. @param {number} x @param {number} y */
  pick(x, y) {
    let [best, least] = [/** @type {number | null} */ (null), Infinity];
    for (const actor of this.side.living(this.frame)) {
      const box = this.#box(actor);
      if (!box) continue;
      const [dx, dy] = [Math.abs(box[0] + box[2] / 2 - x), Math.abs(box[1] + box[3] / 2 - y)];
      if (dx > box[2] / 2 + REACH || dy > box[3] / 2 + REACH) continue;
      const distance = Math.hypot(dx, dy) + (actor.single.state ? 0 : REACH / 2);
      if (distance < least) [best, least] = [actor.id, distance];
    }
    return best;
  }

  draw() {
    const context = freshContext(this.canvas);
    const { frame, view } = this;
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    context.fillStyle = "#0e1017";
    context.fillRect(0, 0, width, height);
    this.#drawMap(context);
    const figures = this.side.living(frame).map((actor) => ({ actor, box: this.#box(actor), state: actor.single.state?.at(frame) }));
    const shown = figures.filter(({ box }) => box && box[0] < width && box[1] < height && box[0] + box[2] > 0 && box[1] + box[3] > 0);
    const isCrowded = shown.filter(({ state }) => state).length > MOST_DETAILED;
    for (const { actor } of figures) {
      for (const [layer, track] of actor.grouped.layer) {
        if (view.hiddenLayers.has(layer)) continue;
        for (const shape of track.at(frame) ?? []) {
          if (shape[0] !== "cone" || !isCrowded || actor.id === view.selected) this.#drawShape(context, actor, shape);
        }
      }
    }
    for (const { actor, box } of shown) {
      if (!box) continue;
      context.fillStyle = cssColor(actor.single.kind?.at(frame)?.[1] ?? 0);
      context.fillRect(...box);
      if (actor.id !== view.selected) continue;
      context.strokeStyle = "#ffffff";
      context.lineWidth = 2;
      context.strokeRect(box[0] - 3, box[1] - 3, box[2] + 6, box[3] + 6);
    }
    if (view.hiddenLayers.has("labels")) return;
    /** @type {DOMRect[]} */
    const taken = [];
    const isSelected = (/** @type {{ actor: Actor }} */ { actor }) => Number(actor.id === view.selected);
    for (const { actor, box, state } of shown.sort((a, b) => isSelected(b) - isSelected(a))) {
      if (box && state && (!isCrowded || actor.id === view.selected)) drawLabel(context, box, actor.id, state, taken);
    }
  }

  #rows() {
    const { single, grouped } = this.side.world;
    return Array.from({ length: single.rows?.at(this.frame) ?? 0 }, (_, y) => grouped.row.get(String(y))?.at(this.frame) ?? "");
  }

  /** On the screen, and at least 5 pixels a side. @param {Actor} actor @returns {[number, number, number, number] | null} */
  #box(actor) {
    const [body, center] = [actor.single.body?.at(this.frame), actor.center(this.frame)];
    if (!body || !center) return null;
    const [x, y] = this.toScreen(center);
    const [width, height] = [body[2], body[3]].map((side) => Math.max(side * this.view.camera.zoom, 5));
    return [x - width / 2, y - height / 2, width, height];
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawMap(context) {
    const [rows, tiles] = [this.#rows(), this.side.world.single.tiles?.at(this.frame)];
    if (!tiles || rows.length === 0) return;
    const from = [tiles, ...rows];
    if (from.length !== this.#tilesFrom.length || from.some((part, i) => part !== this.#tilesFrom[i])) {
      this.#tilesFrom = from;
      paintTiles(this.#tiles, rows, new Map(tiles[1]));
    }
    const side = tiles[0] * this.view.camera.zoom;
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#tiles, ...this.toScreen([0, 0]), rows[0].length * side, rows.length * side);
  }

  /** @param {CanvasRenderingContext2D} context @param {Actor} actor @param {Shape} shape */
  #drawShape(context, actor, [kind, color, numbers]) {
    const isSelected = actor.id === this.view.selected;
    const center = actor.center(this.frame);
    const scaled = (/** @type {number} */ pixels) => Math.max(pixels, 0) * this.view.camera.zoom;
    context.beginPath();
    if (kind === "circle") {
      context.arc(...this.toScreen(numbers), scaled(numbers[2]), 0, 2 * Math.PI);
    } else if (kind === "path") {
      if (center) context.moveTo(...this.toScreen(center));
      for (let i = 0; i < numbers.length; i += 2) context.lineTo(...this.toScreen(numbers.slice(i, i + 2)));
    } else if (center) {
      const [angle, half] = [numbers[1], numbers[2] / 2].map((degrees) => (degrees * Math.PI) / 180);
      if (half < Math.PI) context.moveTo(...this.toScreen(center));
      context.arc(...this.toScreen(center), scaled(numbers[0]), angle - half, angle + half);
      context.closePath();
    }
    context.fillStyle = context.strokeStyle = cssColor(parseInt(color, 16));
    context.lineWidth = isSelected && kind !== "cone" ? 2 : 1;
    if (kind === "cone" && (isSelected || numbers[2] < 360)) {
      context.globalAlpha = isSelected ? 0.1 : 0.025;
      context.fill();
    }
    context.globalAlpha = (isSelected ? 1 : 0.5) * (kind === "cone" ? 0.45 : 1);
    context.stroke();
    context.globalAlpha = 1;
  }
}

/** @param {HTMLCanvasElement} canvas @param {string[]} rows @param {Map<number, number>} colors */
function paintTiles(canvas, rows, colors) {
  const image = new ImageData(rows[0].length, rows.length);
  const pixels = new DataView(image.data.buffer);
  rows.forEach((row, y) => {
    for (let x = 0; x < image.width; x++) {
      const floor = " .".includes(row[x]) ? [0x161923, 0x181c28][(x + y) % 2] : 0x232738;
      pixels.setUint32((y * image.width + x) * 4, ((colors.get(row.charCodeAt(x)) ?? floor) << 8) | 0xff);
    }
  });
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** It is left out if it would cover one of those that are `taken`.
 * @param {CanvasRenderingContext2D} context @param {number[]} box @param {number} id @param {string} state @param {DOMRect[]} taken
 */
function drawLabel(context, box, id, state, taken) {
  const text = `${id} ${state}`;
  const width = context.measureText(text).width + 10;
  const area = new DOMRect(Math.round(box[0] + (box[2] - width) / 2), Math.round(box[1] - 21), width, 15);
  if (taken.some((it) => it.left < area.right && area.left < it.right && it.top < area.bottom && area.top < it.bottom)) return;
  taken.push(area);
  context.fillStyle = "#0b0c12d8";
  context.beginPath();
  context.roundRect(area.x, area.y, area.width, area.height, 4);
  context.fill();
  context.fillStyle = stateColor(state);
  context.fillText(text, area.x + 5, area.y + 8);
}
