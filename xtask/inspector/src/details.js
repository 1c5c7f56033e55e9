// The tabs: why the selected entity acts as it does, its fields, the event log, and how two replays differ.
import { make, stateColor } from "./dom.js";
import { countUpTo } from "./tracks.js";

/** @import { Actor, Parting, Side, Topic, View } from "./data.js" */

/** Events listed on each side of the current frame. */
const EVENTS_AROUND = 60;

/** @param {Side} side @param {View} view */
export function whyColumn(side, view) {
  const error = side.error !== null && view.frame >= side.end - 1 ? [make("pre", "", side.error)] : [];
  return column(side, view, error, (actor, frame) => {
    const inspected = (actor.single.inspected?.at(frame) ?? []).map((topic) => topicSection(topic, ""));
    const chapters = [...actor.grouped.notes.values()].map((track) => track.at(frame)).filter((chapter) => chapter !== null);
    const told = chapters.flatMap(([at, topics]) => topics.map((topic) => topicSection(topic, at === frame ? "" : `frame ${at}`)));
    return [...inspected, ...(told.length > 0 ? told : [make("p", "faint", "Nothing has explained it. Its fields are in the next tab.")])];
  });
}

/** A value is marked if it is not what `other` has, or without `other`, if it has just changed.
 * @param {Side} side @param {View} view @param {Side | undefined} other
 */
export function fieldsColumn(side, view, other) {
  return column(side, view, [], (actor, frame) => {
    const sampled = actor.single.sampled?.at(frame) ?? frame;
    const sections = [...actor.grouped.fields].flatMap(([property, track]) => {
      const fields = track.at(frame);
      if (!fields) return [];
      const rival = new Map(other ? other.actors.get(actor.id)?.grouped.fields.get(property)?.at(frame) : (track.at(sampled - 1) ?? fields));
      const row = (/** @type {string[]} */ [name, value]) =>
        make("tr", rival.get(name) === value ? "" : "changed", make("td", "faint", name), make("td", "", value));
      const heading = make("h3", "", make("span", "", property), make("span", "", sampled === frame ? "" : `frame ${sampled}`));
      return [make("section", "", heading, make("table", "", ...fields.map(row)))];
    });
    return sections;
  });
}

/** @param {Side} side @param {View} view @param {string} search @param {boolean} ownOnly @param {(frame: number, entity: number) => void} go */
export function eventsColumn(side, { frame, selected }, search, ownOnly, go) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = side.log.filter(({ text, entities }) => {
    if (ownOnly && selected !== null && !entities.includes(selected)) return false;
    return words.every((word) => text.toLowerCase().includes(word));
  });
  const past = countUpTo(found.map((event) => event.frame), frame);
  const [from, to] = [Math.max(past - EVENTS_AROUND, 0), Math.min(past + EVENTS_AROUND, found.length)];
  const rows = found.slice(from, to).map((event, i) => {
    const when = event.frame === frame ? "now" : event.frame > frame ? "later" : "";
    const row = make("button", `event ${when}`, make("span", "", String(event.frame)), make("span", event.vetoed ? "bad" : "", event.text));
    row.classList.toggle("latest", from + i === Math.max(past - 1, 0));
    row.onclick = () => go(event.frame, selected !== null && event.entities.includes(selected) ? selected : event.entities[0]);
    return row;
  });
  const count = `${found.length} of ${side.log.length} events${rows.length < found.length ? `; the ${rows.length} around this frame are listed` : ""}.`;
  return make("div", "", make("p", "faint", `${count} A cancellable event is listed again only when it or its answer changes.`), ...rows);
}

/** @param {Parting} parting @param {Side[]} sides */
export function differencesColumn({ frame, differences, count }, sides) {
  const row = (/** @type {"td" | "th"} */ tag, /** @type {string[]} */ cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
  const head = row("th", [`On frame ${frame}`, ...sides.map((side) => side.name), "First written by"]);
  const rows = differences.map(({ subject, values, system }) => row("td", [subject, ...values, system ?? ""]));
  const rest = count > rows.length ? `${count - rows.length} more are in \`x diff\`.` : "";
  return make("div", "", make("table", "", head, ...rows), make("p", "faint", rest));
}

/** @param {Side} side @param {View} view @param {Node[]} first @param {(actor: Actor, frame: number) => Node[]} describe */
function column(side, view, first, describe) {
  const frame = Math.min(view.frame, side.end - 1);
  const actor = view.selected === null ? undefined : side.actors.get(view.selected);
  const say = (/** @type {string} */ text) => make("div", "", ...first, make("p", "faint", text));
  if (view.selected === null) return say("Click a body on the map, or press ], to see what it knows and why it acts as it does.");
  const life = actor?.single.kind?.frames;
  if (!actor || !life) return say(`${side.name} has no entity ${view.selected} on these frames.`);
  if (frame < life[0]) return say(`${actor.name} does not exist yet. It appears on frame ${life[0]}.`);
  if (!actor.existsOn(frame)) return say(`${actor.name} was despawned on frame ${life[countUpTo(life, frame) - 1]}.`);
  const heading = make("h2", "", actor.name);
  const state = actor.single.state?.at(frame);
  if (state) heading.appendChild(make("span", "chip", state)).style.background = stateColor(state);
  return make("div", "", ...first, heading, ...describe(actor, frame));
}

/** @param {Topic} topic @param {string} when */
function topicSection([name, notes], when) {
  const full = notes.reduce((most, note) => Math.max(most, Number(note[3])), 1);
  const rows = notes.map(([text, depth, tone, value]) => {
    const row = make("div", `note ${tone}`, make("span", "", text));
    row.style.setProperty("--depth", String(depth));
    if (value !== null) {
      row.style.setProperty("--share", `${(100 * Number(value)) / full}%`);
      row.append(make("span", "meter"), make("span", "", value));
    }
    return row;
  });
  return make("section", "", make("h3", "topic", make("span", "", name), make("span", "", when)), ...rows);
}
