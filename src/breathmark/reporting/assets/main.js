// Starts the page, and shows the view that the address names: #3 is the third melody, #family-2 a family, and #all
// the table.

import { drawCollection, listenToCollection } from "page/collection.js";
import { listenToControls } from "page/controls.js";
import { countCorrections, downloadCorrections, hasUnsavedCorrections } from "page/corrections.js";
import { loadMelody, loadPiece, report } from "page/data.js";
import { byId, warn } from "page/dom.js";
import { drawFamily, loadFamily } from "page/family.js";
import { changeListing, correctedRows, listed, listing } from "page/listing.js";
import { MelodyView } from "page/melody.js";
import { stopPlaying } from "page/player.js";
import { listenToPointer } from "page/pointer.js";

const PAPER_PIXELS = 780;
let view = null;
let family = null; // its melodies, while one is shown
let order = []; // of Previous and Next: the table's, as the user left it, which corrections do not reshuffle
let awaitedEntry = null;

function wantedMelody() {
  const onePiece = report.rows.every(({ piece }) => piece === 0);
  if (report.rows.length === 1 || (onePiece && !location.hash)) return 0;
  return Number(location.hash.slice(1)) - 1;
}

function wantedFamily() {
  const number = Number(location.hash.match(/^#family-(\d+)$/)?.[1]);
  return report.rows.some((row) => row.family === number) ? number : null;
}

function linkNeighbours(number) {
  if (!order.includes(number)) order = listed(correctedRows()).map((row) => row.number);
  if (!order.includes(number)) order = [...report.rows.keys()];
  const place = order.indexOf(number);
  for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
    if (place + step in order) byId(id).href = `#${order[place + step] + 1}`;
    else byId(id).removeAttribute("href");
  }
  byId("position").textContent = `${place + 1} of ${order.length}`;
  byId("position").style.width = `${2 * String(order.length).length + 3}ch`;
}

function showParts(ofMelody) {
  byId("collection").hidden = ofMelody || Boolean(family);
  byId("family").hidden = !family;
  byId("melody").hidden = byId("tools").hidden = !ofMelody;
  byId("neighbours").hidden = !ofMelody || report.rows.length === 1;
  document.documentElement.classList.toggle("one-melody", ofMelody);
}

function openEntry(number, entry) {
  awaitedEntry = entry;
  location.hash = number + 1;
}

async function showMelody(number) {
  linkNeighbours(number);
  const [melody, piece] = await Promise.all([loadMelody(number), loadPiece(report.rows[number].piece)]);
  if (number !== wantedMelody()) return;
  showParts(true);
  view = new MelodyView(melody, piece, openEntry);
  scrollTo(0, 0);
  if (awaitedEntry) view.followEntry(awaitedEntry);
  awaitedEntry = null;
}

async function showFamily(number) {
  const melodies = await loadFamily(number);
  if (number !== wantedFamily()) return;
  [view, order, family] = [null, [], melodies];
  showParts(false);
  drawFamily(family);
  scrollTo(0, 0);
}

function showCollection() {
  [view, order] = [null, []];
  showParts(false);
  drawCollection();
  scrollTo(0, listing.scroll);
}

function rememberScroll() {
  if (!byId("collection").hidden) changeListing({ scroll: scrollY });
}

function show() {
  stopPlaying();
  rememberScroll();
  family = null;
  if (wantedMelody() in report.rows) showMelody(wantedMelody());
  else if (wantedFamily()) showFamily(wantedFamily());
  else showCollection();
}

function redraw() {
  if (view) view.layOut();
  else if (family) drawFamily(family);
  else drawCollection();
}

function redrawOnResize() {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width && (view || family)) redraw();
    width = innerWidth;
  });
}

function drawForPaper() {
  if (view) view.layOut(PAPER_PIXELS);
  else if (family) drawFamily(family, PAPER_PIXELS);
  else drawCollection(Infinity);
  // Firefox prints no note heads from a drawing that it has not yet laid out.
  document.body.getBoundingClientRect();
}

function followOtherTabs() {
  countCorrections();
  if (view) view.editor.catchUp();
  else redraw();
}

history.scrollRestoration = "manual";
listenToControls(() => view);
listenToPointer(() => view);
listenToCollection();
redrawOnResize();
countCorrections();
byId("download").onclick = downloadCorrections;
addEventListener("hashchange", show);
addEventListener("pagehide", rememberScroll);
addEventListener("storage", followOtherTabs);
addEventListener("beforeprint", drawForPaper);
addEventListener("afterprint", redraw);
addEventListener("beforeunload", (event) => hasUnsavedCorrections() && event.preventDefault());
if (globalThis.DecompressionStream) show();
else warn("This browser is too old to show the music. Any browser from mid-2023 on will do.");
