// The strip along the bottom: the selected entity's states, and every chart.
import { freshContext, stateColor } from "./dom.js";

/** @import { Film, View } from "./data.js" */
/** @import { Track } from "./tracks.js" */

const STATES_HEIGHT = 22;
const CHART_HEIGHT = 44;
const GAP = 4;
const MOST_CHARTS = 4;
/** Half the width of the slider's handle, so that the strip lines up with it. */
const INSET = 8;

export class Timeline {
  /** @param {HTMLCanvasElement} canvas @param {Film} film @param {View} view */
  constructor(canvas, film, view) {
    this.canvas = canvas;
    this.film = film;
    this.view = view;
    this.charts = film.sides.flatMap((side) =>
      [...side.actors.values()].flatMap((actor) =>
        [...actor.grouped.chart].map(([name, track]) => ({ side, actor, name, track, range: rangeOf(track) })),
      ),
    );
  }

  /** @param {number} x */
  frameAt(x) {
    return this.film.start + Math.round(((x - INSET) / (this.canvas.clientWidth - 2 * INSET)) * (this.film.end - 1 - this.film.start));
  }

  draw() {
    const { film, view } = this;
    const isOwn = (/** @type {{ actor: { id: number } }} */ { actor }) => Number(actor.id === view.selected);
    const charts = [...this.charts].sort((a, b) => isOwn(b) - isOwn(a)).slice(0, MOST_CHARTS);
    const height = film.sides.length * (STATES_HEIGHT + GAP) + charts.length * (CHART_HEIGHT + GAP) - GAP;
    this.canvas.style.height = `${height}px`;
    const context = freshContext(this.canvas);
    let top = 0;
    for (const chart of charts) {
      const owner = film.sides.length > 1 ? `${chart.side.name}, ${chart.actor.name}` : chart.actor.name;
      this.#drawChart(context, top, chart.track, chart.range, `${chart.name} (${owner})`);
      top += CHART_HEIGHT + GAP;
    }
    for (const side of film.sides) {
      this.#drawStates(context, top, view.selected === null ? undefined : side.actors.get(view.selected)?.single.state, side.end);
      top += STATES_HEIGHT + GAP;
    }
    if (film.parting) {
      context.fillStyle = "#f0e442";
      context.fillRect(this.#x(film.parting.frame) - 1, 0, 2, height);
    }
    context.fillStyle = "#ffffff";
    context.fillRect(this.#x(view.frame) - 1, 0, 2, height);
  }

  /** @param {number} frame */
  #x(frame) {
    const share = Math.min((frame - this.film.start) / Math.max(this.film.end - 1 - this.film.start, 1), 1);
    return INSET + share * (this.canvas.clientWidth - 2 * INSET);
  }

  /** @param {CanvasRenderingContext2D} context @param {number} top @param {number} height */
  #drawBack(context, top, height) {
    context.fillStyle = "#0e1017";
    context.fillRect(INSET, top, this.canvas.clientWidth - 2 * INSET, height);
  }

  /** @param {CanvasRenderingContext2D} context @param {number} top @param {Track<string> | undefined} track @param {number} end */
  #drawStates(context, top, track, end) {
    this.#drawBack(context, top, STATES_HEIGHT);
    if (!track) {
      context.fillStyle = "#8d94ad";
      context.fillText("Select an NPC to see its actions over time", INSET + 8, top + STATES_HEIGHT / 2);
      return;
    }
    track.frames.forEach((frame, i) => {
      const state = track.entry(i);
      if (state === null) return;
      const [left, right] = [this.#x(frame), this.#x(track.frames[i + 1] ?? end)];
      context.fillStyle = stateColor(state);
      context.fillRect(left, top, Math.max(right - left - 1, 1), STATES_HEIGHT);
      context.fillStyle = "#0e1017";
      if (right - left > 16 && context.measureText(state).width < right - left - 8) context.fillText(state, left + 4, top + STATES_HEIGHT / 2);
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {number} top @param {Track<number>} track @param {number[]} range @param {string} name */
  #drawChart(context, top, track, [least, most], name) {
    this.#drawBack(context, top, CHART_HEIGHT);
    const y = (/** @type {number | null} */ value) => top + CHART_HEIGHT - 1 - (((value ?? 0) - least) / (most - least)) * (CHART_HEIGHT - 4);
    context.beginPath();
    context.moveTo(this.#x(track.frames[0]), y(0));
    for (let x = this.#x(track.frames[0]); x <= this.#x(this.film.end); x++) context.lineTo(x, y(track.at(this.frameAt(x))));
    context.strokeStyle = "#e69f00";
    context.stroke();
    context.lineTo(this.#x(this.film.end), y(0));
    context.fillStyle = "#e69f0030";
    context.fill();
    context.fillStyle = "#e4e6ef";
    context.fillText(`${name}: ${track.at(this.view.frame) ?? "none"}, at most ${most}`, INSET + 8, top + 10);
  }
}

/** From 0, or less, to 1, or more. @param {Track<number>} track */
function rangeOf(track) {
  const values = track.frames.map((_, i) => track.entry(i) ?? 0);
  return [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 1)];
}
