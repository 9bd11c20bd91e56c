// Draws ready tasks and device memory beneath the lanes.

const levelHeight = 42;

function drawLevels() {
  const height = model.series.length * levelHeight;
  const context = surface(byId("levels"), view.width, height);
  drawGrid(context, height);
  model.series.forEach((series, i) => drawLevel(context, series, i * levelHeight, i ? theme.transfer : theme.accent));
}

function drawLevel(context, series, top, colour) {
  context.fillStyle = theme.line;
  context.fillRect(0, top, view.width, 1);
  context.fillStyle = theme.text;
  context.fillText(fitText(context, series.name, view.gutter - 18), 14, top + 15);
  context.fillStyle = theme.muted;
  // The scale follows the window, since one burst would flatten the rest of a run.
  const peak = series.highest(view.from, view.to);
  context.fillText(fitText(context, `peak ${series.format(peak)}`, view.gutter - 18), 14, top + 29);

  const floor = top + levelHeight - 2, step = timePerPixel(), width = Math.floor(plotWidth());
  const heights = Float32Array.from({ length: width }, (_, x) => {
    const time = view.from + x * step;
    return snap((series.highest(time, time + step) / (peak || 1)) * (levelHeight - 9));
  });
  context.fillStyle = colour;
  for (let left = 0, right = 1; left < width; left = right++) {
    const height = heights[left];
    while (heights[right] === height) right++;
    const previous = heights[left - 1] ?? height;
    if (previous !== height) context.fillRect(view.gutter + left, floor - Math.max(previous, height), 1, Math.abs(previous - height));
    if (!height) continue;
    const x = snap(view.gutter + left), across = snap(view.gutter + right) - x;
    context.globalAlpha = 0.3;
    context.fillRect(x, floor - height, across, height);
    context.globalAlpha = 1;
    context.fillRect(x, floor - height, across, 1);
  }
}

// describeLevel takes a point on the levels' canvas.
function describeLevel(x, y) {
  const series = model.series[Math.floor(y / levelHeight)], time = timeAt(x);
  if (!series || x < view.gutter) return describeName(series);
  const level = series.format(series.highest(time, time + timePerPixel()));
  return [element("h2", userText(series.name), `: ${level}`), element("small", `at ${formatInstant(time, timePerPixel())}`)];
}
