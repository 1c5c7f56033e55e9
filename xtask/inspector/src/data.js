// What the page holds: one replay or two, each a set of entities with tracks.
import { Template, Track } from "./tracks.js";

/**
 * @typedef {[text: string, depth: number, tone: string, value: string | null]} Note
 * @typedef {[name: string, notes: Note[]]} Topic
 * @typedef {[kind: "cone" | "circle" | "path", color: string, numbers: number[]]} Shape
 * @typedef {{ frame: number, text: string, entities: number[], vetoed: boolean }} LogEntry
 * @typedef {{ entity: number | null, subject: string, values: string[], system: string | null }} Difference
 * @typedef {{ frame: number, differences: Difference[], count: number }} Parting
 * @typedef {{ start: number, templates: string[], groups: { name: string, entities: number[], lengths: number[] }[] }} Packed
 * @typedef {{ name: string, end: number, error: string | null, tracks: Packed }} SideHeader
 * @typedef {{ start: number, end: number, leftOut: string[], parting: Parting | null, sides: Side[] }} Film
 *
 * @typedef {object} Single The tracks that an entity has one of.
 * @property {[model: string, color: number]} kind It is null while the entity does not exist.
 * @property {[x: number, y: number, width: number, height: number]} body
 * @property {string} state
 * @property {number} sampled The frame that its fields are from.
 * @property {Topic[]} inspected
 * @property {[text: string, others: number[], vetoed: boolean]} events
 * @property {[size: number, colors: [glyph: number, color: number][]]} tiles
 * @property {number} rows
 *
 * @typedef {object} Grouped The tracks that it has several of, by name.
 * @property {Shape[]} layer
 * @property {number} chart
 * @property {[frame: number, topics: Topic[]]} notes
 * @property {[name: string, value: string][]} fields
 * @property {string} row
 *
 * @typedef {object} View What the user has chosen to look at.
 * @property {number} frame
 * @property {number | null} selected
 * @property {Set<string>} hiddenLayers
 * @property {{ x: number, y: number, zoom: number }} camera The middle of the stage, in world pixels.
 */

export const WORLD = -1;

export class Actor {
  /** @type {{ [K in keyof Single]?: Track<Single[K]> }} */
  single = {};
  /** @type {{ [K in keyof Grouped]: Map<string, Track<Grouped[K]>> }} */
  grouped = { layer: new Map(), chart: new Map(), notes: new Map(), fields: new Map(), row: new Map() };

  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }

  /** Such as `Guard 4`. */
  get name() {
    const model = this.single.kind?.entry(0)[0] ?? "entity";
    return this.id === WORLD ? model : `${model} ${this.id}`;
  }

  /** @param {number} frame */
  existsOn(frame) {
    return Boolean(this.single.kind?.at(frame));
  }

  /** @param {number} frame @returns {[number, number] | null} */
  center(frame) {
    const body = this.single.body?.at(frame);
    return body ? [body[0] + body[2] / 2, body[1] + body[3] / 2] : null;
  }
}

export class Side {
  /** @type {Map<number, Actor>} */
  actors = new Map();
  /** @type {LogEntry[] | undefined} */
  #log;

  /** @param {SideHeader} header @param {Uint8Array} bytes */
  constructor({ name, end, error, tracks }, bytes) {
    this.name = name;
    this.end = end;
    this.error = error;
    this.world = new Actor(WORLD);
    this.actors.set(WORLD, this.world);
    /** @type {Template[]} */
    const templates = [];
    const template = (/** @type {number} */ index) => (templates[index] ??= new Template(tracks.templates[index]));
    let offset = tracks.start;
    for (const { name, entities, lengths } of tracks.groups) {
      const [kind, ...rest] = name.split(" ");
      entities.forEach((id, i) => {
        const actor = this.actors.get(id) ?? new Actor(id);
        /** @type {Track<never>} */
        const track = new Track(bytes.subarray(offset, (offset += lengths[i])), template);
        if (rest.length > 0) actor.grouped[/** @type {keyof Grouped} */ (kind)].set(rest.join(" "), track);
        else actor.single[/** @type {keyof Single} */ (kind)] = track;
        this.actors.set(id, actor);
      });
    }
  }

  /** @param {number} frame */
  living(frame) {
    return [...this.actors.values()].filter((actor) => actor.existsOn(frame));
  }

  /** Every event and print, by frame and then by entity. */
  get log() {
    this.#log ??= [...this.actors.values()]
      .flatMap(({ id, single: { events } }) => {
        if (!events) return [];
        return events.frames.map((frame, i) => {
          const [text, others, vetoed] = events.entry(i);
          return { frame, text, entities: [id, ...others], vetoed };
        });
      })
      .sort((a, b) => a.frame - b.frame);
    return this.#log;
  }
}

/** @param {string} base64 @returns {Promise<Film>} */
export async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const split = bytes.indexOf("\n".charCodeAt(0));
  /** @type {Omit<Film, "sides"> & { sides: SideHeader[] }} */
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, split)));
  return { ...header, sides: header.sides.map((side) => new Side(side, bytes.subarray(split + 1))) };
}
