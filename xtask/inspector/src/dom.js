// Small helpers for elements, canvases and colours.

/** Okabe and Ito's colours, and two lighter ones. States that share a colour are told apart by their labels. */
const STATE_COLORS = ["#56b4e9", "#e69f00", "#2fbf94", "#cc79a7", "#f0e442", "#f07c3a", "#a9b4d6", "#d9c9a5"];
/** @type {Map<string, string>} */
const stateColors = new Map();

export const FONT = "11px system-ui, sans-serif";

/** Strings among `children` become text, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {string} className @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @template {HTMLElement} T @param {string} id @param {new () => T} kind */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${id}`);
  return element;
}

/** A cleared context that measures in CSS pixels. @param {HTMLCanvasElement} canvas */
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  context.textBaseline = "middle";
  return context;
}

/** @param {number} rgb */
export function cssColor(rgb) {
  return `#${(rgb & 0xffffff).toString(16).padStart(6, "0")}`;
}

/** @param {string} state */
export function stateColor(state) {
  const color = stateColors.get(state) ?? STATE_COLORS[stateColors.size % STATE_COLORS.length];
  stateColors.set(state, color);
  return color;
}

/** Such as `1:05.50`, at 60 frames a second. @param {number} frame */
export function clockText(frame) {
  return `${Math.floor(frame / 3600)}:${((frame % 3600) / 60).toFixed(2).padStart(5, "0")}`;
}
