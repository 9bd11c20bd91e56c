// The time scale and its grid.

const axisHeight = 24;

function ticks() {
  const least = Math.max(1, 100 * timePerPixel()), power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least);
  const times = [];
  for (let i = Math.ceil(view.from / step); i * step <= view.to; i++) times.push(i * step);
  return { step, times };
}

function drawGrid(context, height) {
  context.fillStyle = theme.line;
  for (const time of ticks().times) context.fillRect(snap(xOf(time)), 0, 1 / devicePixelRatio, height);
}

function drawAxis() {
  const context = surface(byId("axis"), view.width, axisHeight), { step, times } = ticks();
  drawGrid(context, axisHeight);
  context.fillRect(0, axisHeight - 1, view.width, 1);
  context.fillStyle = theme.muted;
  context.fillText(`${formatTime(view.to - view.from)} shown`, 14, axisHeight / 2, view.gutter - 18);
  for (const time of times) {
    const text = formatInstant(time, step, view.to), x = xOf(time) + 5;
    if (x + context.measureText(text).width < view.width) context.fillText(text, x, axisHeight / 2);
  }
}
