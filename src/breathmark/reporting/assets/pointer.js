// What the mouse or a finger does in the score. Choosing a note never scrolls, so a second tap finds what the first did.

import { byId, markOnly } from "page/dom.js";

const SLIP_PIXELS = 10; // a press that strays less than this is a tap
const DOUBLE_TAP_MILLISECONDS = 500;

function numberAt(target, name) {
  const value = target?.closest(`[data-${name}]`)?.dataset[name];
  return value === undefined ? undefined : Number(value);
}

/** An event's own target will not do: a browser moves a touch to whatever it thinks is meant. */
function pressOf({ clientX: x, clientY: y, timeStamp, pointerType }) {
  const target = document.elementFromPoint(x, y);
  const [boundary, note, phrase, cadence] = ["boundary", "note", "phrase", "cadence"].map((name) =>
    numberAt(target, name),
  );
  return { x, y, timeStamp, touch: pointerType === "touch", boundary, note: boundary ?? note, phrase, cadence };
}

/** The note nearest a point, on the line under it. */
function noteNear(x, y) {
  const targets = [...(document.elementFromPoint(x, y)?.closest(".line")?.querySelectorAll(".target") ?? [])];
  return numberAt(targets.findLast((target) => target.getBoundingClientRect().left <= x) ?? targets[0], "note");
}

const isNear = (press, x, y) => Math.hypot(x - press.x, y - press.y) < SLIP_PIXELS;

function repeats(first, second) {
  const soon = first?.note !== undefined && second.timeStamp - first.timeStamp < DOUBLE_TAP_MILLISECONDS;
  return soon && (first.note === second.note || isNear(first, second.x, second.y));
}

export function listenToPointer(currentView) {
  const score = byId("score");
  let [press, lastTap] = [null, null];

  function tap(view) {
    const double = repeats(lastTap, press);
    if (double) view.editor.toggle(lastTap.note);
    else if (press.note !== undefined) view.choose({ note: press.note });
    else if (press.phrase !== undefined) view.goTo({ phrase: press.phrase });
    else if (press.cadence !== undefined) view.choose({ label: view.editor.labels("cadence")[press.cadence] });
    lastTap = double ? null : press;
  }

  /** A finger that leaves a dot upwards or downwards is scrolling. */
  function follow(x, y) {
    if (press.strayed || isNear(press, x, y)) return;
    press.strayed = true;
    if (press.touch && Math.abs(y - press.y) > Math.abs(x - press.x)) press.boundary = undefined;
  }

  function release() {
    press = null;
    score.classList.remove("dragging");
    markOnly("aimed", "data-note", []);
  }

  score.onpointerdown = (event) => {
    press = event.isPrimary && !event.button ? pressOf(event) : null;
  };
  addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!press) return;
    follow(clientX, clientY);
    if (!press.strayed || press.boundary === undefined) return;
    press.aim = noteNear(clientX, clientY) ?? press.boundary;
    score.classList.add("dragging");
    markOnly("aimed", "data-note", [press.aim]);
  });
  addEventListener("pointerup", () => {
    if (press?.aim !== undefined) currentView().move(press.boundary, press.aim);
    else if (press && !press.strayed) tap(currentView());
    release();
  });
  addEventListener("pointercancel", release);
  // Browsers ignore touch-action inside an SVG. Whether the page scrolls is settled by a finger's first move.
  const holdPage = (event) => {
    if (press?.boundary === undefined) return;
    const { clientX, clientY } = event.touches[0];
    if (press.strayed || Math.abs(clientX - press.x) >= Math.abs(clientY - press.y)) event.preventDefault();
  };
  score.addEventListener("touchmove", holdPage, { passive: false });
  // The click that follows a touch would land on whatever the touch has opened.
  score.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
}
