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

/** Notes have a pitch, and a start and an end in seconds, and come in order. `onStep` is told which ones sound. */
export function play(notes, speed, onStep) {
  stopPlaying();
  audio ??= new AudioContext();
  audio.resume();
  const output = new GainNode(audio, { gain: 0.2 });
  // A full chord would be too loud for the output.
  output.connect(new DynamicsCompressorNode(audio, { threshold: -6, knee: 6 })).connect(audio.destination);
  const wave = new PeriodicWave(audio, { imag: HARMONICS });
  const origin = audio.currentTime + 0.08 - notes[0].start / speed;
  const at = (time) => origin + time / speed;
  let [next, scheduled, shown] = [0, [], null];
  const step = () => {
    const now = audio.currentTime;
    for (; next < notes.length && at(notes[next].start) < now + AHEAD_SECONDS; next++) {
      sound(output, wave, notes[next], at(notes[next].start), at(notes[next].end));
      scheduled.push(notes[next]);
    }
    scheduled = scheduled.filter((note) => at(note.end) > now);
    if (!scheduled.length && next === notes.length) return stopPlaying();
    const sounding = scheduled.filter((note) => at(note.start) <= now);
    const state = String(sounding.map((note) => note.start));
    if (state !== shown) onStep(sounding);
    shown = state;
  };
  playing = { timer: setInterval(step, 20), output, onStep };
  step();
}
