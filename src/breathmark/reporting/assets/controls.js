// What the mouse, a finger and the keyboard do to the melody in view.

import { byId } from "./dom.js";

function numberAt(target, name) {
  const value = target?.closest(`[data-${name}]`)?.dataset[name];
  return value === undefined ? undefined : Number(value);
}

/** The note nearest a point, on the line under it. */
function noteNear({ clientX, clientY }) {
  const line = document.elementFromPoint(clientX, clientY)?.closest(".line");
  const targets = [...(line?.querySelectorAll(".target") ?? [])];
  const nearest = targets.findLast((target) => target.getBoundingClientRect().left <= clientX) ?? targets[0];
  return numberAt(nearest, "note");
}

function listenToPointer(score, currentView) {
  let drag = null;
  const endDrag = () => {
    drag = null;
    score.classList.remove("dragging");
  };
  score.onpointerdown = (event) => {
    const from = numberAt(event.target, "boundary");
    drag = from === undefined || event.button ? null : { from, x: event.clientX, y: event.clientY };
  };
  addEventListener("pointermove", (event) => {
    if (!drag || (drag.to === undefined && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < 8)) return;
    score.classList.add("dragging");
    const note = noteNear(event) ?? drag.from;
    if (note !== drag.to) currentView().choose({ note }, false);
    drag.to = note;
  });
  addEventListener("pointerup", () => {
    if (drag?.to !== undefined) currentView().move(drag.from, drag.to);
    endDrag();
  });
  addEventListener("pointercancel", endDrag);
  // Browsers ignore touch-action inside an SVG, so a finger on a dot would scroll the page.
  score.addEventListener("touchmove", (event) => drag && event.preventDefault(), { passive: false });
  score.onclick = ({ target }) => {
    const note = numberAt(target, "boundary") ?? numberAt(target, "note");
    const phrase = numberAt(target, "phrase");
    if (note !== undefined) currentView().choose({ note });
    else if (phrase !== undefined) currentView().choose({ phrase });
  };
  score.ondblclick = ({ target }) => {
    const note = numberAt(target, "boundary") ?? numberAt(target, "note");
    if (note !== undefined) currentView().editor.toggle(note);
  };
}

function scoreKeys(view, shift) {
  const { editor, choice } = view;
  const note = choice.note ?? view.chosenPhrase?.last ?? -1;
  const go = (to) => view.choose({ note: Math.min(Math.max(to ?? note, 0), editor.lastNote) });
  const step = (by) => (shift ? view.move(note, note + by) : go(note + by));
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
    r: () => view.choose({ phrase: view.chosenPhrase?.number ?? 0 }),
    " ": () => view.playOrStop(view.chosenPhrase),
  };
}

function actionFor(event, view) {
  const key = event.key.toLowerCase();
  if (event.altKey) return undefined;
  if (event.ctrlKey || event.metaKey) {
    const redo = () => view.editor.redo();
    return { z: event.shiftKey ? redo : () => view.editor.undo(), y: redo }[key];
  }
  if (key === "escape") return () => view.choose({});
  return event.target === byId("score") ? scoreKeys(view, event.shiftKey)[key] : undefined;
}

export function listenToControls(currentView) {
  listenToPointer(byId("score"), currentView);
  addEventListener("keydown", (event) => {
    const action = currentView() && actionFor(event, currentView());
    if (!action) return;
    event.preventDefault();
    action();
  });
  byId("play").onclick = () => currentView().playOrStop();
  byId("by-phrase").onchange = () => currentView().draw();
  byId("undo").onclick = () => currentView().editor.undo();
  byId("redo").onclick = () => currentView().editor.redo();
  byId("close").onclick = () => currentView().choose({});
  byId("confirm").onclick = () => {
    const { editor } = currentView();
    editor.set(editor.corrected ? null : editor.ends);
  };
}
