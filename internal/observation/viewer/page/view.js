// What part of the trace is on screen, and where.

const view = {
  from: 0,
  to: 1,
  // In CSS pixels: the canvases, the names at their left, one row, and the rows' window.
  width: 0,
  gutter: 0,
  rowHeight: 0,
  height: 0,
  hovered: null,
  // The two times between which a shift-drag is going.
  brush: null,
  dirty: false,
};
const shortestSpan = 20, rightMargin = 12, pointerReach = 9;

const plotWidth = () => Math.max(1, view.width - view.gutter - rightMargin);
const timePerPixel = () => (view.to - view.from) / plotWidth();
const xOf = (time) => view.gutter + (time - view.from) / timePerPixel();
const timeAt = (x) => view.from + (x - view.gutter) * timePerPixel();
const topOf = (row) => snap(row * view.rowHeight - byId("scroller").scrollTop);

function redraw() {
  if (view.dirty) return;
  view.dirty = true;
  requestAnimationFrame(drawFrame);
}

function drawFrame() {
  view.dirty = false;
  drawOverview();
  drawAxis();
  drawLanes();
  drawLevels();
  keepAddress();
}

function layOut() {
  const scroller = byId("scroller"), rows = Math.max(1, model.rows.length);
  const above = byId("plots").getBoundingClientRect().top + scrollY + overviewHeight + axisHeight;
  const room = Math.max(200, Math.floor(innerHeight - above - model.series.length * levelHeight - 48));
  view.rowHeight = clamp(Math.floor(room / rows), 16, rows < 6 ? 60 : 44);
  view.height = clamp(rows * view.rowHeight, 80, room);
  scroller.style.height = `${view.height}px`;
  byId("extent").style.height = `${Math.max(view.height, rows * view.rowHeight)}px`;
  view.width = scroller.clientWidth;
  view.gutter = view.width < 560 ? 112 : clamp(widestName() + 24, 136, 200);
  forgetOverview();
  redraw();
}

function widestName() {
  const longest = [...model.rows, ...model.series].reduce((most, { name }) => (name.length > most.length ? name : most), "");
  const context = document.createElement("canvas").getContext("2d");
  context.font = `11px ${theme.font}`;
  return Math.ceil(context.measureText(longest).width);
}

function show(from, to) {
  const span = clamp(to - from, shortestSpan, model.to - model.from);
  view.from = clamp((from + to - span) / 2, model.from, model.to - span);
  view.to = view.from + span;
  hideTooltip();
  redraw();
}

const showAll = () => show(model.from, model.to);

// A program may spend much of a recording on setting up, before its first task.
function workIsBrief() {
  const { start, end } = model.report;
  return end > start && end - start < 0.8 * (model.to - model.from);
}

function openingWindow() {
  const { start, end } = model.report, margin = (end - start) / 50;
  if (!workIsBrief()) return [model.from, model.to];
  const span = Math.max(shortestSpan, end - start + 2 * margin), from = clamp(start - margin, model.from, model.to - span);
  return [from, from + span];
}

const pan = (time) => show(view.from + time, view.to + time);

function zoom(factor, around = (view.from + view.to) / 2) {
  factor = Math.max(factor, shortestSpan / (view.to - view.from));
  show(around - (around - view.from) * factor, around + (view.to - around) * factor);
}

// An event is {kind, index}: a table of the model, and a row of it. A transfer's bounds include its time behind others.
function boundsOf({ kind, index }) {
  const { start, end, lane, queued } = model[kind];
  return { start: start[index] - (queued?.[index] ?? 0), end: end[index], row: model.rowOfLane[lane[index]] };
}

function frame(event) {
  const { start, end } = boundsOf(event), margin = Math.max(2 * (end - start), 500);
  show(start - margin, end + margin);
}

// reveal scrolls to an event, and zooms only if it would be too thin to see.
function reveal(event) {
  const { start, end, row } = boundsOf(event);
  const span = end > start ? Math.min(view.to - view.from, ((end - start) * plotWidth()) / 12) : view.to - view.from;
  if (span < view.to - view.from || start < view.from || end > view.to) show((start + end - span) / 2, (start + end + span) / 2);
  scrollToRow(row);
}

function scrollToRow(row) {
  const scroller = byId("scroller");
  scroller.scrollTop = clamp(scroller.scrollTop, (row + 1) * view.rowHeight - view.height, row * view.rowHeight);
}

// These take a point on the lanes' canvas.
const placeAt = (y) => Math.floor((y + byId("scroller").scrollTop) / view.rowHeight);

function eventAt(x, y) {
  const place = placeAt(y), row = model.rows[place];
  if (!row) return null;
  const { top, height } = barOf(place), pointed = pointedAt(row, x);
  const index = row.track.nearest(timeAt(x), 2 * timePerPixel()), gap = row.gaps?.nearest(timeAt(x), 0) ?? -1;
  if (pointed >= 0 && y <= top + (index < 0 ? height : pointerReach)) return { kind: row.kind, index: pointed };
  if (x < view.gutter) return null;
  if (gap >= 0 && (index < 0 || y > top + height)) return { kind: "gaps", index: gap };
  return index < 0 ? null : { kind: row.kind, index };
}

// pointedAt returns the event whose pointer is near, or -1. A pointer is far wider than what it marks may be.
function pointedAt(row, x) {
  const tracks = [row.failed, row.skipped, row.kind === "evictions" ? row.track : null];
  const near = tracks.map((track) => track?.nearest(timeAt(x), pointerReach * timePerPixel()) ?? -1);
  return near.find((index) => index >= 0 && Math.abs(Math.max(view.gutter, xOf(model[row.kind].start[index])) - x) <= pointerReach) ?? -1;
}
