// Which notes sound for a passage, in which voices and how fast, and how the page follows them.

import { button, byId, element, markOnly } from "page/dom.js";
import { stretchesOf } from "page/endings.js";
import { movePlayhead } from "page/map.js";
import { isPlaying, play, position, stopPlaying } from "page/player.js";
import { clockOf } from "page/time.js";

const ACCOMPANIMENT_LOUDNESS = 0.4;
const SLOWEST = 0.25;
const FASTEST = 4;

const soundOf = ({ start, pitch }) => `${start.toFixed(3)} ${pitch}`;

/** The piece's notes without the melody's. Of two in unison, the melody's is in the voice that it mostly keeps to. */
function otherNotes({ notes, piece }) {
  const inTune = new Set(notes.map(soundOf));
  const shared = piece.notes.filter((note) => inTune.has(soundOf(note)));
  const counts = piece.voices.map(() => 0);
  for (const { voice } of shared) counts[voice]++;
  shared.sort((one, other) => counts[one.voice] - counts[other.voice]);
  const taken = new Set(new Map(shared.map((note) => [soundOf(note), note])).values());
  const others = piece.notes.filter((note) => !taken.has(note));
  return others.map((note) => ({ ...note, channel: piece.voices[note.voice], loudness: ACCOMPANIMENT_LOUDNESS }));
}

export class Playback {
  /** It takes over the settings of an `earlier` one, for the same piece. */
  constructor(melody, earlier) {
    this.melody = melody;
    this.clock = clockOf(melody);
    this.notes = [...melody.notes.map((note) => ({ ...note, channel: "" })), ...otherNotes(melody)];
    this.channels = [
      ...new Set(this.notes.toSorted((a, b) => (a.voice ?? -1) - (b.voice ?? -1)).map((note) => note.channel)),
    ];
    this.muted = new Set(earlier?.melody.row.key === melody.row.key ? earlier.muted : []);
    const { tempo } = this.clock;
    Object.assign(byId("tempo"), { min: Math.floor(SLOWEST * tempo), max: FASTEST * tempo });
    if (!earlier) byId("tempo").value = tempo;
    this.listVoices();
  }

  listVoices() {
    const mute = (channels) => {
      this.muted = new Set(channels);
      for (const [at, node] of [...byId("voices").querySelectorAll("input")].entries()) {
        node.checked = !this.muted.has(this.channels[at]);
      }
      this.resume();
    };
    const rows = this.channels.map((channel) => {
      const others = this.channels.filter((other) => other !== channel);
      const onchange = ({ target }) =>
        mute([...this.muted, channel].filter((own) => own !== channel || !target.checked));
      const solo = () => mute(String([...this.muted]) === String(others) ? [] : others);
      const name = channel || `${this.melody.row.part || "The melody"}, as shown`;
      const box = element("input", { type: "checkbox", checked: !this.muted.has(channel), onchange });
      return element("li", {}, element("label", {}, box, name), button("Solo", solo, { ariaLabel: `Solo ${name}` }));
    });
    byId("voices").replaceChildren(...rows);
    byId("mixer").hidden = this.channels.length < 2;
  }

  get speed() {
    return Math.min(Math.max(byId("tempo").valueAsNumber / this.clock.tempo || 1, SLOWEST), FASTEST);
  }

  /** The notes of a passage in seconds from its start, and how long one time through lasts. */
  rendered(passage) {
    const { at } = this.clock;
    const heard = passage.solo ?? this.notes.filter((note) => !this.muted.has(note.channel));
    const alone = heard.every((note) => note.channel === heard[0].channel);
    const notes = [];
    let length = 0;
    for (const { start, end } of stretchesOf(this.melody, passage)) {
      for (const note of heard.filter((own) => own.end > start + 0.01 && own.start < end - 0.01)) {
        const written = Math.max(note.start, start);
        const [from, to] = [written, Math.min(note.end, end)].map((time) => length + at(time) - at(start));
        notes.push({ ...note, written, start: from, end: to, loudness: alone ? 1 : note.loudness });
      }
      length += at(end) - at(start);
    }
    return {
      notes: notes.sort((one, other) => one.start - other.start),
      length: length + at(passage.until ?? passage.end) - at(passage.end),
    };
  }

  /** A passage is a stretch of time. It may have a `lead` that comes first, or be for a `solo` line. */
  play(passage, from) {
    this.passage = passage;
    let line = null;
    play({ ...this.rendered(passage), loop: byId("loop").checked, speed: this.speed, from }, (sounding) => {
      const ids = sounding.filter((note) => "id" in note).map((note) => note.id);
      const lit = markOnly("sounding", "data-ink", ids).at(-1)?.closest(".line");
      if (lit && lit !== line) lit.scrollIntoView({ block: "nearest", behavior: "smooth" });
      line = lit ?? line;
      if (sounding.length || !isPlaying()) movePlayhead(sounding.at(-1)?.written);
      byId("play").textContent = isPlaying() ? "Stop" : "Play";
    });
  }

  /** Go on from the same place, with the tempo, the loop and the voices as they are now. */
  resume() {
    if (isPlaying()) this.play(this.passage, position());
  }

  toggle(passage) {
    if (isPlaying()) stopPlaying();
    else this.play(passage);
  }
}
