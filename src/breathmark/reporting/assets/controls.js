// What the keyboard and the buttons do to the melody in view.

import { byId } from "page/dom.js";
import { groupKeys } from "page/focus.js";

function scoreKeys(view, shift) {
  const { editor, choice } = view;
  const note = choice.note ?? view.chosenPhrase?.last ?? choice.passage?.last ?? -1;
  const go = (to) => view.goTo({ note: Math.min(Math.max(to ?? note, 0), editor.lastNote) });
  const step = (by) => (shift ? view.nudge(note, by) : go(note + by));
  const remove = () => editor.ends.includes(choice.note) && editor.toggle(note);
  return {
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    arrowup: () => go(editor.ends.findLast((end) => end < note)),
    arrowdown: () => go(editor.ends.find((end) => end > note)),
    home: () => go(0),
    end: () => go(editor.lastNote),
    enter: () => choice.note !== undefined && editor.toggle(note),
    delete: remove,
    backspace: remove,
    k: () => editor.keep(choice.note),
    r: () => view.goTo({ phrase: view.chosenPhrase?.number ?? 0 }),
    "-": () => editor.stepLevel(-1),
    "+": () => editor.stepLevel(1),
    " ": () => view.playback.toggle(view.chosenPassage ?? view.toPlay),
  };
}

function actionFor(event, view) {
  const key = event.key.toLowerCase();
  if (event.altKey || event.target.matches?.("select, input:not([type=checkbox])")) return undefined;
  if (event.ctrlKey || event.metaKey) {
    const redo = () => view.editor.redo();
    return { z: event.shiftKey ? redo : () => view.editor.undo(), y: redo }[key];
  }
  if (key === "escape") return () => view.choose({});
  return (event.target === byId("score") ? scoreKeys(view, event.shiftKey) : groupKeys(event.target))?.[key];
}

const BUTTONS = {
  play: (view) => view.playback.toggle(view.toPlay),
  loop: ({ playback }) => playback.resume(),
  undo: ({ editor }) => editor.undo(),
  redo: ({ editor }) => editor.redo(),
  confirm: ({ editor }) => editor.accept(),
  discard: ({ editor }) => editor.discard(),
  "take-file": ({ editor }) => editor.resolveDispute(false),
  "take-mine": ({ editor }) => editor.resolveDispute(true),
  coarser: ({ editor }) => editor.stepLevel(-1),
  finer: ({ editor }) => editor.stepLevel(1),
  accept: ({ editor }) => editor.accept(),
  zoom: (view) => view.draw(),
  whole: (view) => view.page.reload(),
  "by-phrase": (view) => view.breakLines(),
  toggle: ({ editor, choice }) => editor.toggle(choice.note),
  earlier: (view) => view.nudge(view.choice.note, -1),
  later: (view) => view.nudge(view.choice.note, 1),
  keep: ({ editor, choice }) => editor.keep(choice.note),
  "play-choice": (view) => view.playback.play(view.chosenPassage),
  "to-map": () => {
    byId("overview").open = true;
    byId("map").scrollIntoView({ block: "nearest" });
    byId("map").querySelector("[tabindex='0']").focus({ preventScroll: true });
  },
  "form-name": (view) => {
    const unnamed = { kind: "form", onset: "0", end: view.melody.piece.end, text: "" };
    view.choose({ label: view.editor.labels("form").find(({ depth }) => !depth) ?? unnamed });
  },
  expand: (view) => view.expand(),
  close: (view) => view.choose({}),
};

export function listenToControls(currentView) {
  addEventListener("keydown", (event) => {
    const action = currentView() && actionFor(event, currentView());
    if (!action) return;
    event.preventDefault();
    action();
  });
  byId("tempo").oninput = () => byId("tempo").validity.valid && currentView().playback.resume();
  for (const [id, action] of Object.entries(BUTTONS)) {
    byId(id).onclick = () => {
      action(currentView());
      if (!byId(id).offsetParent || byId(id).disabled) byId("score").focus({ preventScroll: true });
    };
  }
}
