// Sounding notes with Web Audio. They are scheduled a little ahead, so a long piece starts as fast as a short one.

const AHEAD_SECONDS = 1.5; // more than a timer's step in a background tab
const HARMONICS = [0, 1, 0.45, 0.22, 0.1, 0.05, 0.02];

let audio = null;
let playing = null;

function sound(output, periodicWave, { start, end, pitch }) {
  const oscillator = new OscillatorNode(audio, { periodicWave, frequency: 440 * 2 ** ((pitch - 69) / 12) });
  const envelope = new GainNode(audio, { gain: 0 });
  envelope.gain.setTargetAtTime(1, start, 0.006);
  envelope.gain.setTargetAtTime(0.45, start + 0.03, 0.25);
  envelope.gain.setTargetAtTime(0, Math.max(end - 0.04, start + 0.04), 0.015);
  oscillator.connect(envelope).connect(output);
  oscillator.start(start);
  oscillator.stop(end + 0.2);
}

export const isPlaying = () => playing !== null;

export function stopPlaying() {
  if (!playing) return;
  const { timer, output, onSounding } = playing;
  playing = null;
  clearInterval(timer);
  output.gain.setTargetAtTime(0, audio.currentTime, 0.01);
  onSounding([]);
}

/** Notes have an id, a pitch, and a start and a length in seconds. `onSounding` is told which ones sound. */
export function play(notes, speed, onSounding) {
  stopPlaying();
  audio ??= new AudioContext();
  audio.resume();
  const output = new GainNode(audio, { gain: 0.2 });
  output.connect(audio.destination);
  const wave = new PeriodicWave(audio, { imag: HARMONICS });
  const origin = audio.currentTime + 0.08 - notes[0].start / speed;
  const timed = notes.map(({ id, pitch, start, length }) => ({
    id,
    pitch,
    start: origin + start / speed,
    end: origin + (start + length) / speed,
  }));
  let [next, scheduled, shown] = [0, [], null];
  const step = () => {
    const now = audio.currentTime;
    for (; timed[next]?.start < now + AHEAD_SECONDS; next++) {
      sound(output, wave, timed[next]);
      scheduled.push(timed[next]);
    }
    scheduled = scheduled.filter((note) => note.end > now);
    if (!scheduled.length && next === timed.length) return stopPlaying();
    const sounding = scheduled.filter((note) => note.start <= now).map((note) => note.id);
    if (String(sounding) !== shown) onSounding(sounding);
    shown = String(sounding);
  };
  playing = { timer: setInterval(step, 20), output, onSounding };
  step();
}
