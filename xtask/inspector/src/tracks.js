// Reads the values over time that `src/view/tracks.rs` wrote.

/** The text between a template's numbers, and for each number whether it sits behind a leading 1. */
export class Template {
  /** @param {string} text */
  constructor(text) {
    const parts = text.replaceAll("\u0002", "\u0001\u0002").split("\u0001");
    this.isPadded = parts.slice(1).map((part) => part.startsWith("\u0002"));
    this.parts = parts.map((part) => part.replace("\u0002", ""));
  }

  /** @param {number[]} numbers @param {number} from @returns {unknown} */
  fill(numbers, from) {
    let text = this.parts[0];
    this.isPadded.forEach((isPadded, i) => {
      text += String(numbers[from + i]).slice(isPadded ? 1 : 0) + this.parts[i + 1];
    });
    return JSON.parse(text);
  }
}

/** One value of one entity. It is unpacked when it is first asked for. @template T */
export class Track {
  /** @type {{ frames: number[], templates: Template[], starts: number[], numbers: number[] } | undefined} */
  #entries;
  /** @type {{ index: number, value: T } | undefined} */
  #last;

  /** @param {Uint8Array} bytes @param {(index: number) => Template} template */
  constructor(bytes, template) {
    this.bytes = bytes;
    this.template = template;
  }

  /** The frame of each entry. */
  get frames() {
    return this.#unpacked().frames;
  }

  /** @param {number} frame @returns {T | null} */
  at(frame) {
    const index = countUpTo(this.frames, frame) - 1;
    return index < 0 ? null : this.entry(index);
  }

  /** @param {number} index @returns {T} */
  entry(index) {
    if (this.#last?.index !== index) {
      const { templates, starts, numbers } = this.#unpacked();
      this.#last = { index, value: /** @type {T} */ (templates[index].fill(numbers, starts[index])) };
    }
    return this.#last.value;
  }

  #unpacked() {
    if (this.#entries) return this.#entries;
    this.#entries = { frames: [], templates: [], starts: [], numbers: [] };
    const { frames, templates, starts, numbers } = this.#entries;
    let offset = 0;
    const next = () => {
      let bits = 0;
      for (let scale = 1, more = true; more; scale *= 128) {
        bits += (this.bytes[offset] & 127) * scale;
        more = this.bytes[offset++] >= 128;
      }
      return bits % 2 ? (1 - bits) / 2 : bits / 2;
    };
    /** @type {Map<Template, number>} */
    const lastStart = new Map();
    for (let frame = 0; offset < this.bytes.length; ) {
      frames.push((frame += next()));
      const template = this.template(next());
      const before = lastStart.get(template);
      templates.push(template);
      starts.push(numbers.length);
      lastStart.set(template, numbers.length);
      for (let i = 0; i < template.isPadded.length; i++) numbers.push(next() + (before === undefined ? 0 : numbers[before + i]));
    }
    return this.#entries;
  }
}

/** How many of the sorted `frames` are at or before `frame`. @param {number[]} frames @param {number} frame */
export function countUpTo(frames, frame) {
  let [low, high] = [0, frames.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (frames[middle] <= frame) low = middle + 1;
    else high = middle;
  }
  return low;
}
