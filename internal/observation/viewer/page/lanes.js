// Draws the rows: events, the reasons for the gaps beneath them, names and marks.

let laneStrips = null;
// How much is left of what a filter rejects, and of what a selected task is not linked to.
const dimmed = 0.18, faded = 0.45;

// barOf gives the top and height of a row's events, which leave room below for the gaps' line.
function barOf(row) {
  const above = view.rowHeight >= 28 ? 5 : 2;
  return { top: topOf(row) + above, height: view.rowHeight - 2 * above - (view.rowHeight >= 28 ? 2 : 1) };
}

function drawLanes() {
  const context = surface(byId("lanes"), view.width, view.height);
  if (!model.rows.length) {
    context.fillStyle = theme.muted;
    context.textAlign = "center";
    context.fillText("Nothing was recorded.", view.width / 2, view.height / 2);
    return;
  }
  const first = Math.max(0, Math.floor(byId("scroller").scrollTop / view.rowHeight));
  const rows = model.rows.slice(first, first + Math.ceil(view.height / view.rowHeight) + 1);
  rows.forEach((row, i) => drawRowHeading(context, row, first + i));
  drawGrid(context, view.height);
  context.beginPath();
  context.rect(view.gutter - 5, 0, plotWidth() + 10, view.height);
  context.clip();
  drawEvents(context, rows, first);
  rows.forEach((row, i) => drawMarks(context, row, barOf(first + i)));
  drawSelection(context);
  drawBrush(context);
}

function drawRowHeading(context, row, place) {
  const top = topOf(place);
  if (place % 2) {
    context.fillStyle = theme.stripe;
    context.fillRect(0, top, view.width, view.rowHeight);
  }
  if (place > 0 && groupOf(row) !== groupOf(model.rows[place - 1])) {
    context.fillStyle = theme.line;
    context.fillRect(0, top, view.width, 1);
  }
  context.fillStyle = row.lane < 0 ? theme.accent : row.kind === "tasks" ? theme.text : theme.muted;
  context.fillText(fitText(context, row.name, view.gutter - 20), 14, top + view.rowHeight / 2);
}

// A link to the host belongs with the device that it comes from.
const groupOf = (row) => (row.device === "host" ? model.lanes[row.lane].from : row.device);

function drawEvents(context, rows, first) {
  const colours = painters(), captions = new Map();
  laneStrips ??= new Strips();
  laneStrips.begin(2 * rows.length, plotWidth(), view.from, view.to);
  rows.forEach((row, i) => {
    const place = first + i, colour = colours[row.kind];
    const caption = (kind, ink) => (left, right, index) => captions.set(`${place} ${kind} ${index}`, { kind, index, left, right, place, ink });
    const bright = (filter.tracks ?? selection.tracks)?.[place];
    if (filter.tracks) laneStrips.paint(2 * i, row.track, colour, dimmed);
    else if (bright) laneStrips.paint(2 * i, row.track, colour, faded, caption(row.kind, theme.text));
    if (bright || !filter.tracks) laneStrips.paint(2 * i, bright ?? row.track, colour, 1, caption(row.kind, theme.ink));
    if (row.gaps) laneStrips.paint(2 * i + 1, row.gaps, colours.gaps, filter.tracks ? faded : 1, caption("gaps", theme.muted));
  });
  laneStrips.finish();
  rows.forEach((row, i) => {
    const { top, height } = barOf(first + i);
    laneStrips.stretch(context, 2 * i, view.gutter, top, height);
    if (row.gaps?.rows.length) laneStrips.stretch(context, 2 * i + 1, view.gutter, top + height + 0.5, view.rowHeight >= 28 ? 3 : 2);
  });
  context.font = `${view.rowHeight >= 22 ? 11 : 10}px ${theme.font}`;
  for (const { kind, index, left, right, place, ink } of captions.values()) {
    if (kind === "gaps" && right - left < 140) continue;
    const { top, height } = barOf(place);
    context.fillStyle = ink;
    context.fillText(fitText(context, captionOf({ kind, index }), right - left - 8), view.gutter + left + 4, top + height / 2 + 0.5);
  }
}

function drawMarks(context, row, { top, height }) {
  const mark = (track, cell, colour, draw) => {
    context.fillStyle = colour;
    track?.sweep(view.from, cell * timePerPixel(), Math.ceil(plotWidth() / cell), draw);
  };
  const pointer = (table) => (_left, _right, index) => {
    const x = Math.max(view.gutter, xOf(table.start[index]));
    context.fill(new Path2D(`M${x - 5.5} ${top - 2}h11l-5.5 10z`));
  };
  mark(row.waits, 1, theme.card, (left, right, _wait, cover) => {
    context.globalAlpha = 0.6 * cover;
    context.fillRect(view.gutter + left, top, right - left, height);
    context.globalAlpha = 1;
  });
  mark(row.sampled, 1, `${theme.ink.slice(0, -1)}, 0.6)`, (left, right) => {
    context.fillRect(view.gutter + left, top + height - 5, right - left, 2);
  });
  mark(row.skipped, 6, theme.muted, pointer(model.tasks));
  mark(row.failed, 1, theme.failed, (left, right) => context.fillRect(view.gutter + left, top, right - left, 3));
  mark(row.failed, 6, theme.failed, pointer(model[row.kind]));
  if (row.kind === "evictions") mark(row.track, 6, theme.eviction, pointer(model.evictions));
}

function drawBrush(context) {
  if (!view.brush) return;
  const [from, to] = view.brush, left = xOf(Math.min(from, to));
  context.fillStyle = theme.accent;
  context.globalAlpha = 0.18;
  context.fillRect(left, 0, Math.abs(to - from) / timePerPixel(), view.height);
  context.globalAlpha = 1;
  drawTag(context, formatTime(Math.abs(to - from)), xOf((from + to) / 2), 12);
}
