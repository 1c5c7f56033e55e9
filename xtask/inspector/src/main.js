// Starts the page, and turns the mouse and the keyboard into changes of view.
import { WORLD, unpack } from "./data.js";
import { differencesColumn, eventsColumn, fieldsColumn, whyColumn } from "./details.js";
import { byId, clockText, make } from "./dom.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { countUpTo } from "./tracks.js";

/** @import { View } from "./data.js" */

/** The menu lists at most this many entities, those with states first. Any other can be clicked. */
const MOST_IN_MENU = 2000;

const film = await unpack(byId("data", HTMLScriptElement).text).catch((error) => {
  byId("title", HTMLElement).textContent = "This page is damaged. Make it again with x view.";
  throw error;
});
/** @type {View} */
const view = { frame: film.start, selected: null, hiddenLayers: new Set(), camera: { x: 0, y: 0, zoom: 1 } };
const stages = film.sides.map((side) => new Stage(side, view));
const timeline = new Timeline(byId("timeline", HTMLCanvasElement), film, view);
const [frameBox, scrub, search, own] = ["frame", "scrub", "search", "own"].map((id) => byId(id, HTMLInputElement));
const [menu, speed] = ["entity", "speed"].map((id) => byId(id, HTMLSelectElement));
const tabs = [...byId("tabs", HTMLElement).querySelectorAll("button")];
const actors = [...new Map(film.sides.flatMap((side) => [...side.actors])).values()]
  .filter((actor) => actor.id !== WORLD && actor.single.kind)
  .sort((a, b) => Number(!a.single.state) - Number(!b.single.state) || a.id - b.id);

let tab = "why";
/** The camera fits the map until the user moves it, or follows the selected entity. @type {"fit" | "free" | "follow"} */
let cameraMode = "fit";
/** While playing: when that began, and from which frame. @type {{ time: number, frame: number } | null} */
let playing = null;
let isDrawPending = false;

/** Makes a change, and draws the page again. @param {() => unknown} change */
function update(change) {
  change();
  if (!isDrawPending) requestAnimationFrame(drawPage);
  isDrawPending = true;
}

/** @param {number} frame */
function seek(frame) {
  playing = null;
  if (Number.isFinite(frame)) view.frame = Math.min(Math.max(Math.round(frame), film.start), film.end - 1);
}

function togglePlay() {
  playing = playing ? null : { time: performance.now(), frame: view.frame === film.end - 1 ? film.start : view.frame };
}

function drawPage() {
  isDrawPending = false;
  if (playing) {
    view.frame = Math.min(playing.frame + Math.floor((performance.now() - playing.time) * 0.06 * Number(speed.value)), film.end - 1);
    update(() => view.frame === film.end - 1 && (playing = null));
  }
  timeline.draw();
  aimCamera();
  for (const stage of stages) {
    stage.draw();
    const ended = view.frame >= stage.side.end ? ` (ended on frame ${stage.side.end - 1})` : "";
    stage.caption.textContent = stages.length > 1 ? stage.side.name + ended : "";
  }
  scrub.value = String(view.frame);
  if (document.activeElement !== frameBox) frameBox.value = scrub.value;
  menu.value = String(view.selected ?? "");
  byId("clock", HTMLElement).textContent = `${clockText(view.frame)} of ${clockText(film.end - 1)}`;
  byId("play", HTMLElement).textContent = playing ? "Pause" : "Play";
  drawDetails();
}

function drawDetails() {
  tabs.forEach((button) => (button.ariaSelected = String(button.dataset.tab === tab)));
  byId("filter", HTMLElement).hidden = tab !== "events";
  const go = (/** @type {number} */ frame, /** @type {number} */ entity) =>
    update(() => {
      seek(frame);
      if (entity !== WORLD) view.selected = entity;
    });
  const columns = film.sides.map((side, i) => {
    if (tab === "events") return eventsColumn(side, view, search.value, own.checked, go);
    return tab === "fields" ? fieldsColumn(side, view, film.sides[1 - i]) : whyColumn(side, view);
  });
  const details = byId("details", HTMLElement);
  details.replaceChildren(...(tab === "differences" && film.parting ? [differencesColumn(film.parting, film.sides)] : columns));
  details.querySelector(".latest")?.scrollIntoView({ block: "center" });
}

function aimCamera() {
  const [stage] = stages;
  if (cameraMode === "fit") {
    const [left, top, right, bottom] = stage.bounds();
    const zoom = 0.97 * Math.min(stage.canvas.clientWidth / (right - left), stage.canvas.clientHeight / (bottom - top));
    view.camera = { x: (left + right) / 2, y: (top + bottom) / 2, zoom: zoom || 1 };
  }
  const followed = cameraMode === "follow" && stage.side.actors.get(view.selected ?? WORLD)?.center(stage.frame);
  if (followed) [view.camera.x, view.camera.y] = followed;
}

/** In screen pixels. @param {number} right @param {number} down */
function pan(right, down) {
  cameraMode = "free";
  view.camera.x += right / view.camera.zoom;
  view.camera.y += down / view.camera.zoom;
}

/** Keeps in place the point that is this far from the middle of the stage. */
function zoom(/** @type {number} */ factor, right = 0, down = 0) {
  const isFollowing = cameraMode === "follow";
  pan(right, down);
  view.camera.zoom = Math.min(Math.max(view.camera.zoom * factor, 1e-6), 64);
  pan(-right, -down);
  if (isFollowing) cameraMode = "follow";
}

/** @param {1 | -1} way */
function cycleEntity(way) {
  const living = actors.filter(({ id }) => stages.some(({ side, frame }) => side.actors.get(id)?.existsOn(frame)));
  const index = living.findIndex(({ id }) => id === view.selected);
  view.selected = living.at((index < 0 ? Math.min(way, 0) : index + way) % living.length)?.id ?? null;
}

/** @param {1 | -1} way */
function jumpToChange(way) {
  const changes = film.sides.flatMap((side) => side.actors.get(view.selected ?? WORLD)?.single.state?.frames ?? []).sort((a, b) => a - b);
  seek(changes[way > 0 ? countUpTo(changes, view.frame) : countUpTo(changes, view.frame - 1) - 1] ?? view.frame);
}

/** @param {HTMLButtonElement} button */
function openTab(button) {
  if (!button.hidden) tab = button.dataset.tab ?? tab;
  byId("details", HTMLElement).scrollTop = 0;
}

/** @type {Record<string, (event: KeyboardEvent) => unknown>} */
const KEYS = {
  " ": togglePlay,
  arrowleft: (event) => seek(view.frame - (event.shiftKey ? 60 : 1)),
  arrowright: (event) => seek(view.frame + (event.shiftKey ? 60 : 1)),
  home: () => seek(film.start),
  end: () => seek(film.end),
  ",": () => jumpToChange(-1),
  ".": () => jumpToChange(1),
  "[": () => cycleEntity(-1),
  "]": () => cycleEntity(1),
  w: () => pan(0, -60),
  a: () => pan(-60, 0),
  s: () => pan(0, 60),
  d: () => pan(60, 0),
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
  f: () => (cameraMode = "fit"),
  c: () => (cameraMode = cameraMode === "follow" ? "free" : "follow"),
  "/": () => {
    tab = "events";
    drawDetails();
    search.focus();
  },
  ...Object.fromEntries(tabs.map((button, i) => [i + 1, () => openTab(button)])),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const { target, key } = event;
  if (target === search || target === frameBox) {
    if (key === "Escape" || key === "Enter") /** @type {HTMLElement} */ (target).blur();
    return;
  }
  if (key === "Escape" && !document.querySelector(":popover-open")) return update(() => (view.selected = null));
  // A control that was reached with the keyboard keeps its space bar.
  const isOwnKey = key === " " && target instanceof Element && target.matches(":is(button, select, [type=checkbox]):focus-visible");
  const action = KEYS[key.toLowerCase()];
  if (!action || isOwnKey || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  update(() => action(event));
}

/** @param {Stage} stage */
function listenToStage(stage) {
  const { canvas } = stage;
  let dragged = 0;
  canvas.onpointerdown = (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ buttons, movementX, movementY }) => {
    dragged += buttons ? Math.hypot(movementX, movementY) : 0;
    if (buttons && dragged > 4) update(() => pan(-movementX, -movementY));
  };
  canvas.onclick = ({ offsetX, offsetY }) => dragged <= 4 && update(() => (view.selected = stage.pick(offsetX, offsetY)));
  canvas.onwheel = (event) => {
    event.preventDefault();
    update(() => zoom(Math.exp(-event.deltaY / 500), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2));
  };
  new ResizeObserver(() => update(() => {})).observe(canvas);
}

function listen() {
  const onClick = (/** @type {string} */ id, /** @type {() => unknown} */ change) => (byId(id, HTMLElement).onclick = () => update(change));
  onClick("play", togglePlay);
  onClick("back", () => seek(view.frame - 1));
  onClick("forward", () => seek(view.frame + 1));
  onClick("fit", () => (cameraMode = "fit"));
  tabs.forEach((button) => (button.onclick = () => update(() => openTab(button))));
  for (const input of [scrub, frameBox]) input.oninput = () => update(() => seek(input.valueAsNumber));
  search.oninput = own.oninput = frameBox.onblur = () => update(() => {});
  speed.oninput = () => playing && (playing = { time: performance.now(), frame: view.frame });
  menu.oninput = () => update(() => (view.selected = menu.value === "" ? null : Number(menu.value)));
  timeline.canvas.onpointerdown = timeline.canvas.onpointermove = ({ buttons, offsetX, pointerId }) => {
    if (!buttons) return;
    timeline.canvas.setPointerCapture(pointerId);
    update(() => seek(timeline.frameAt(offsetX)));
  };
  stages.forEach(listenToStage);
  addEventListener("keydown", pressKey);
  // After a click, the space bar goes back to playing.
  addEventListener("click", ({ detail, target }) => detail > 0 && target instanceof HTMLButtonElement && target.blur());
  addEventListener("hashchange", () => update(readAddress));
}

function build() {
  document.title = byId("title", HTMLElement).textContent = film.sides.map((side) => side.name).join(" and ");
  document.body.classList.toggle("two", stages.length > 1);
  byId("stages", HTMLElement).append(...stages.map((stage) => stage.element));
  for (const input of [scrub, frameBox]) Object.assign(input, { min: film.start, max: film.end - 1 });
  menu.append(new Option("No entity", ""), ...actors.slice(0, MOST_IN_MENU).map((actor) => new Option(actor.name, String(actor.id))));
  const layers = new Set(film.sides.flatMap((side) => [...side.actors.values()].flatMap((actor) => [...actor.grouped.layer.keys()])));
  for (const layer of layers.add("labels")) {
    const box = Object.assign(make("input"), { type: "checkbox", checked: true });
    box.oninput = () => update(() => (box.checked ? view.hiddenLayers.delete(layer) : view.hiddenLayers.add(layer)));
    byId("layers", HTMLElement).append(make("label", "", box, layer));
  }
  const notices = film.leftOut.map((text) => make("p", "", `${text}.`));
  if (film.parting) {
    const { frame, differences } = film.parting;
    const [first] = differences;
    notices.unshift(make("p", "loud", `They part on frame ${frame}${first ? `: ${first.subject} is ${first.values.join(" against ")}` : ""}.`));
    tabs[3].hidden = false;
    seek(frame);
    view.selected = differences.find(({ entity }) => entity !== null)?.entity ?? null;
  } else if (stages.length > 1) {
    notices.unshift(make("p", "loud", "They are the same on every frame that both hold."));
  }
  byId("notices", HTMLElement).append(...notices);
}

/** A link such as `page.html#frame=120&entity=4` opens at that moment. */
function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [frame, entity] = ["frame", "entity"].map((name) => parseInt(address.get(name) ?? "", 10));
  seek(frame);
  if (entity >= 0) view.selected = entity;
}

build();
listen();
update(readAddress);
