// The voices of a piece as lanes, with the entries of its subject. Lengths are in pixels.

import { button, byId, counted, element, escaped } from "./dom.js";

const LANE_HEIGHT = 54;
const NAME_WIDTH = 52;
const MOST_SYSTEMS = 40;
const SHORT_KINDS = {
  inversion: "inv.",
  retrograde: "retr.",
  augmentation: "aug.",
  diminution: "dim.",
  ornamentation: "orn.",
};

const ROLE_LETTERS = { subject: "S", "real answer": "A", "tonal answer": "A", motif: "M" };

const devicesOf = (entry) => entry.kinds.filter((kind) => kind in SHORT_KINDS);
const barAt = (lanes, time) => lanes.bars.findLast(([start]) => start <= time)?.[1];

function drawLane(lanes, number, from, to, x) {
  const { name, notes } = lanes.voices[number];
  const pitches = notes.map((note) => note[2]);
  const [low, high] = [Math.min(...pitches), Math.max(...pitches)];
  const y = (pitch) => (LANE_HEIGHT - 6 - ((pitch - low) / (high - low || 1)) * (LANE_HEIGHT - 23)).toFixed(1);
  const entries = lanes.entries.map((entry, index) => {
    if (entry.voice !== number || entry.end <= from || entry.start >= to) return "";
    const label = [ROLE_LETTERS[entry.role], ...devicesOf(entry).map((kind) => SHORT_KINDS[kind])].join(" ");
    return `<g class="entry" data-entry="${index}">
      <rect x="${x(entry.start)}" y="2" width="${x(entry.end) - x(entry.start)}" height="${LANE_HEIGHT - 4}" rx="3"/>
      <text x="${x(entry.start) + 3}" y="13">${entry.start >= from ? label : ""}</text></g>`;
  });
  const marks = notes.map(([start, length, pitch], index) => {
    if (start + length <= from || start >= to) return "";
    const width = Math.max(x(start + length) - x(start) - 0.4, 0.8).toFixed(1);
    return `<path data-lane-note="${number}-${index}" d="M${x(start)} ${y(pitch)}h${width}"/>`;
  });
  return `<g transform="translate(0 ${16 + number * LANE_HEIGHT})">
    <rect class="lane" x="${NAME_WIDTH}" y="1" width="${x(to) - NAME_WIDTH}" height="${LANE_HEIGHT - 2}"/>
    <text y="${LANE_HEIGHT / 2 + 4}">${escaped(name.slice(0, 8))}</text>${entries.join("")}${marks.join("")}</g>`;
}

export function drawLanes(lanes, pixels) {
  const end = Math.max(...lanes.voices.map(({ notes }) => notes.at(-1)[0] + notes.at(-1)[1]));
  const busiest = Math.max(...lanes.voices.map(({ notes }) => notes.length));
  const count = Math.min(Math.ceil((3.6 * busiest) / (pixels - NAME_WIDTH)), MOST_SYSTEMS);
  const cuts = Array.from({ length: count }, (_, system) => {
    const time = (system * end) / count;
    return (system && lanes.bars.find(([start]) => start >= time && start < time + end / count)?.[0]) || time;
  });
  cuts.push(end);
  const scale = (pixels - NAME_WIDTH) / Math.max(...cuts.slice(1).map((to, system) => to - cuts[system]));
  const height = 24 + LANE_HEIGHT * lanes.voices.length;
  const systems = cuts.slice(1).map((to, system) => {
    const from = cuts[system];
    const x = (time) => Math.round(10 * (NAME_WIDTH + (Math.min(Math.max(time, from), to) - from) * scale)) / 10;
    let numberedAt = -Infinity;
    const bars = lanes.bars.map(([start, bar]) => {
      if (start < from || start >= to || x(start) < numberedAt + 26) return "";
      numberedAt = x(start);
      return `<path class="barline" d="M${x(start)} 4V${height - 8}"/><text x="${x(start) + 3}" y="12">${escaped(bar)}</text>`;
    });
    const voices = lanes.voices.map((_, number) => drawLane(lanes, number, from, to, x));
    return `<svg viewBox="0 0 ${pixels} ${height}" aria-hidden="true">${voices.join("")}${bars.join("")}</svg>`;
  });
  byId("lanes").innerHTML = systems.join("");
}

function notesBetween(lanes, from, to, onlyVoice) {
  const quarter = 60 / Math.min(Math.max(lanes.tempo ?? 100, 10), 1000);
  return lanes.voices
    .flatMap(({ notes }, voice) =>
      notes
        .map(([start, length, pitch], index) => ({ id: `${voice}-${index}`, pitch, start, length }))
        .filter(({ start }) => (onlyVoice ?? voice) === voice && start >= from && start < to),
    )
    .map((note) => ({ ...note, start: note.start * quarter, length: note.length * quarter }))
    .sort((one, other) => one.start - other.start);
}

/** The heading and the buttons. `playNotes` is given what to sound. */
export function describeLanes(lanes, playNotes) {
  const entries = counted(lanes.entries.length, ...(lanes.fugue ? ["entry", "entries"] : ["occurrence"]));
  const subject = lanes.entries.length
    ? `, ${entries} of the ${lanes.fugue ? "subject (S) or its answer (A)" : "main motif (M)"}`
    : "";
  byId("voices-title").textContent = counted(lanes.voices.length, "voice") + subject;
  const playEntry = ({ start, end, voice }) => playNotes(notesBetween(lanes, start, end, voice));
  byId("lanes").onclick = ({ target }) => {
    const entry = target.closest("[data-entry]");
    if (entry) playEntry(lanes.entries[entry.dataset.entry]);
  };
  const entryButton = (entry, index) => {
    const bar = barAt(lanes, entry.start);
    const words = [
      bar ? `bar ${bar}` : `no. ${index + 1}`,
      lanes.voices[entry.voice].name,
      entry.role,
      ...devicesOf(entry),
      entry.stretto && "in stretto",
    ];
    return button(words.filter(Boolean).join(", "), () => playEntry(entry), { className: "plain", title: "Play it" });
  };
  const playAll = button("Play all voices", () => playNotes(notesBetween(lanes, 0, Infinity)));
  const list = element(
    "ol",
    {},
    lanes.entries.map((entry, index) => element("li", {}, entryButton(entry, index))),
  );
  const details = element("details", {}, element("summary", {}, `List the ${entries}`), list);
  byId("entries").replaceChildren(playAll, lanes.entries.length ? details : "");
}
