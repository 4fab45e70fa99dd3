// Which notes sound for a passage, and how the page follows them.

import { byId, markOnly } from "page/dom.js";
import { movePlayhead } from "page/map.js";
import { isPlaying, play, stopPlaying } from "page/player.js";

const ACCOMPANIMENT_LOUDNESS = 0.4;

const soundOf = ({ start, pitch }) => `${start} ${pitch}`;

/** What sounds from `start` to `end`, moved `later` in time. */
function excerpt(notes, { start, end }, later = 0) {
  return notes
    .filter((note) => note.end > start + 0.01 && note.start < end - 0.01)
    .map((note) => ({
      ...note,
      written: Math.max(note.start, start),
      start: Math.max(note.start, start) + later,
      end: Math.min(note.end, end) + later,
    }));
}

export class Playback {
  constructor(melody, piece) {
    this.tune = melody.notes;
    const inTune = new Set(melody.notes.map(soundOf));
    this.others = piece.notes
      .filter((note) => !inTune.has(soundOf(note)))
      .map((note) => ({ ...note, loudness: ACCOMPANIMENT_LOUDNESS }));
    byId("accompanying").hidden = !this.others.length;
  }

  /** A passage is a stretch of time. It may have a `lead` that comes first, or be for a `solo` line. */
  play(passage = { start: 0, end: Infinity }) {
    const { lead, solo } = passage;
    const all = solo ?? (byId("accompanied").checked ? [...this.tune, ...this.others] : this.tune);
    const notes = [...(lead ? excerpt(all, lead, passage.start - lead.end) : []), ...excerpt(all, passage)];
    if (!notes.length) return;
    notes.sort((one, other) => one.start - other.start);
    let line = null;
    play(notes, 2 ** byId("speed").valueAsNumber, (sounding) => {
      const ids = sounding.filter((note) => "id" in note).map((note) => note.id);
      const lit = markOnly("sounding", "data-ink", ids).at(-1)?.closest(".line");
      if (lit && lit !== line) lit.scrollIntoView({ block: "nearest", behavior: "smooth" });
      line = lit ?? line;
      if (sounding.length || !isPlaying()) movePlayhead(sounding.at(-1)?.written);
      byId("play").textContent = isPlaying() ? "Stop" : "Play";
    });
  }

  toggle(passage) {
    if (isPlaying()) stopPlaying();
    else this.play(passage);
  }
}
