// Sounding notes with Web Audio. They are scheduled a little ahead, so a long piece starts as fast as a short one.

const AHEAD_SECONDS = 1.5; // more than a timer's step in a background tab
const HARMONICS = [0, 1, 0.45, 0.22, 0.1, 0.05, 0.02];

let audio = null;
let playing = null;

function sound(output, periodicWave, { pitch, loudness = 1 }, start, end) {
  const oscillator = new OscillatorNode(audio, { periodicWave, frequency: 440 * 2 ** ((pitch - 69) / 12) });
  const envelope = new GainNode(audio, { gain: 0 });
  envelope.gain.setTargetAtTime(loudness, start, 0.006);
  envelope.gain.setTargetAtTime(0.45 * loudness, start + 0.03, 0.25);
  envelope.gain.setTargetAtTime(0, Math.max(end - 0.04, start + 0.04), 0.015);
  oscillator.connect(envelope).connect(output);
  oscillator.start(start);
  oscillator.stop(end + 0.2);
}

export const isPlaying = () => playing !== null;

export function stopPlaying() {
  if (!playing) return;
  const { timer, output, onStep } = playing;
  playing = null;
  clearInterval(timer);
  output.gain.setTargetAtTime(0, audio.currentTime, 0.01);
  onStep([]);
}

/** How many seconds into its passage the playing is, at the file's own tempo. */
export function position() {
  const { origin, speed, length, loop } = playing;
  const time = Math.max((audio.currentTime - origin) * speed, 0);
  return loop ? time % length : time;
}

/**
 * Notes have a pitch, and a start and an end in seconds, and come in order. A loop starts again after `length`.
 * `onStep` is told which ones sound.
 */
export function play({ notes, length, loop, speed, from }, onStep) {
  stopPlaying();
  audio ??= new AudioContext();
  audio.resume();
  const output = new GainNode(audio, { gain: 0.2 });
  // A full chord would be too loud for the output.
  output.connect(new DynamicsCompressorNode(audio, { threshold: -6, knee: 6 })).connect(audio.destination);
  const wave = new PeriodicWave(audio, { imag: HARMONICS });
  const start = from ?? notes[0]?.start ?? 0;
  const origin = audio.currentTime + (from === undefined ? 0.08 : 0.01) - start / speed;
  let [next, scheduled, shown] = [0, [], null];
  const at = (time) => origin + (time + length * Math.floor(next / notes.length)) / speed;
  const more = () => next < notes.length || (loop && notes.length > 0);
  const step = () => {
    const now = audio.currentTime;
    for (; more() && at(notes[next % notes.length].start) < now + AHEAD_SECONDS; next++) {
      const note = notes[next % notes.length];
      const [on, off] = [at(next < notes.length ? Math.max(note.start, start) : note.start), at(note.end)];
      if (off - on < 0.01) continue;
      sound(output, wave, note, on, off);
      scheduled.push({ note, on, off });
    }
    scheduled = scheduled.filter(({ off }) => off > now);
    // With every voice muted the time runs on, so that one can be brought back.
    if (!scheduled.length && !more() && (notes.length || (!loop && position() > length))) return stopPlaying();
    const sounding = scheduled.filter(({ on }) => on <= now);
    const state = String(sounding.map(({ on }) => on));
    if (state !== shown) onStep(sounding.map(({ note }) => note));
    shown = state;
  };
  playing = { timer: setInterval(step, 20), output, onStep, origin, speed, length, loop };
  step();
}
