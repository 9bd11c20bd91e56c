// The whole run as stacked activity by codelet, with the part on screen marked.

const overviewHeight = 48;
let overviewPicture = null;

const forgetOverview = () => (overviewPicture = null);
const overviewX = (time) => view.gutter + ((time - model.from) / (model.to - model.from)) * plotWidth();
const overviewTime = (x) => model.from + ((x - view.gutter) / plotWidth()) * (model.to - model.from);

function paintOverview() {
  const picture = document.createElement("canvas");
  const cells = (picture.width = Math.max(1, Math.round(plotWidth() * devicePixelRatio)));
  const height = (picture.height = Math.round((overviewHeight - 12) * devicePixelRatio));
  const loads = theme.codelets.map(() => new Float32Array(cells)), totals = new Float32Array(cells);
  model.rows.forEach((row, place) => {
    if (row.kind !== "tasks" || row.lane < 0) return;
    const track = filter.tracks?.[place] ?? row.track;
    (row.waits.rows.length ? withoutWaits(track) : track).sweep(model.from, (model.to - model.from) / cells, cells, (left, right, task, cover) => {
      const load = loads[model.shade[model.tasks.codelet[task]]];
      for (let cell = left; cell < right; cell++) {
        load[cell] += cover;
        totals[cell] += cover;
      }
    });
  });
  const context = picture.getContext("2d"), scale = height / totals.reduce((a, b) => Math.max(a, b), 1e-9);
  const floor = new Float32Array(cells).fill(height);
  loads.forEach((load, shade) => {
    context.fillStyle = theme.codelets[shade];
    load.forEach((value, cell) => {
      if (value) context.fillRect(cell, (floor[cell] -= value * scale), 1, value * scale);
    });
  });
  return picture;
}

function drawOverview() {
  const context = surface(byId("overview"), view.width, overviewHeight);
  const picture = (overviewPicture ??= paintOverview());
  context.fillStyle = theme.muted;
  context.fillText("whole run", 14, overviewHeight / 2);
  context.drawImage(picture, snap(view.gutter), 8, picture.width / devicePixelRatio, picture.height / devicePixelRatio);
  context.fillStyle = theme.line;
  context.fillRect(0, overviewHeight - 1, view.width, 1);
  if (view.to - view.from >= model.to - model.from) return;
  const left = overviewX(view.from), width = Math.max(2, overviewX(view.to) - left);
  Object.assign(context, { fillStyle: theme.card, globalAlpha: 0.55 });
  context.fillRect(view.gutter, 0, left - view.gutter, overviewHeight - 1);
  context.fillRect(left + width, 0, view.width, overviewHeight - 1);
  Object.assign(context, { strokeStyle: theme.accent, lineWidth: 1.5, globalAlpha: 1 });
  context.beginPath();
  context.roundRect(left, 4, width, overviewHeight - 7, 3);
  context.stroke();
}
