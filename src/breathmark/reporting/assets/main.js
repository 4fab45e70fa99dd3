// Starts the page, and shows the view that the address names: #3 is the third melody.

import { listedRows, listenToCollection, relist } from "./collection.js";
import { listenToControls } from "./controls.js";
import { countCorrections, downloadCorrections, hasUnsavedCorrections } from "./corrections.js";
import { loadLanes, loadMelody, report } from "./data.js";
import { byId, warn } from "./dom.js";
import { MelodyView } from "./melody.js";
import { stopPlaying } from "./player.js";

const PAPER_PIXELS = 780;
let view = null;
let tableScroll = 0;

const wantedMelody = () => (report.rows.length === 1 ? 0 : Number(location.hash.slice(1)) - 1);

function linkNeighbours(number) {
  const order = listedRows().map((row) => row.number);
  for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
    const neighbour = order[order.indexOf(number) + step];
    Object.assign(byId(id), { href: `#${neighbour + 1}`, hidden: neighbour === undefined });
  }
}

async function show() {
  stopPlaying();
  if (!byId("collection").hidden) tableScroll = scrollY;
  const number = wantedMelody();
  const row = report.rows[number];
  const contents = row && (await Promise.all([loadMelody(number), row.lanes === null ? null : loadLanes(row.lanes)]));
  if (!Object.is(number, wantedMelody())) return;
  byId("collection").hidden = Boolean(row);
  byId("melody").hidden = !row;
  byId("neighbours").hidden = !row || report.rows.length === 1;
  view = row ? new MelodyView(...contents) : null;
  if (row) linkNeighbours(number);
  else relist();
  scrollTo(0, row ? 0 : tableScroll);
}

function redrawOnResize() {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) view?.draw();
    width = innerWidth;
  });
}

listenToControls(() => view);
listenToCollection();
redrawOnResize();
countCorrections();
byId("download").onclick = downloadCorrections;
addEventListener("hashchange", show);
addEventListener("beforeprint", () => (view ? view.draw(PAPER_PIXELS) : relist({ shown: report.rows.length })));
addEventListener("afterprint", () => view?.draw());
addEventListener("beforeunload", (event) => hasUnsavedCorrections() && event.preventDefault());
// Another tab has changed a correction.
addEventListener("storage", () => {
  countCorrections();
  view?.editor.read();
  if (view) view.draw();
  else relist();
});
if (globalThis.DecompressionStream) show();
else warn("This browser is too old to show the music. Any browser from mid-2023 on will do.");
