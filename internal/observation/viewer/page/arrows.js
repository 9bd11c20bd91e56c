// Draws what is selected or hovered over, and the selected task's dependencies.

const mostArrows = 40, tagWidth = 170;

function drawSelection(context) {
  if (view.hovered) drawOutline(context, view.hovered, 1);
  if (!selection.event) return;
  const { kind, index } = selection.event;
  const arrows = [
    ...selection.before.slice(0, mostArrows).map(({ task, edge }) => ({ from: task, to: index, edge, colour: theme.text, bold: task === awaitedBy(index) })),
    ...selection.after.slice(0, mostArrows).map(({ task, edge }) => ({ from: index, to: task, edge, colour: theme.accent })),
  ];
  if (kind === "transfers" && model.transfers.send[index] >= 0) {
    drawArrow(context, { from: model.transfers.send[index], to: model.transfers.receive[index], colour: theme.accent });
  }
  const middles = arrows.map((arrow) => drawArrow(context, arrow));
  drawOutline(context, selection.event, 2);
  const tagged = [];
  arrows.forEach(({ edge }, i) => {
    const { x, y, length } = middles[i], text = dataBehind(edge), outgoing = arrows[i].from === index;
    const clashes = (other) => (other.text === text && other.outgoing === outgoing) || (Math.abs(other.x - x) < tagWidth && Math.abs(other.y - y) < 17);
    if (length < 60 || x < view.gutter + tagWidth / 2 || x > view.width - tagWidth / 2 || tagged.some(clashes)) return;
    tagged.push({ x, y, text, outgoing });
    drawTag(context, text, x, y);
  });
}

// A canvas loses precision far beyond its edges.
const nearX = (time) => clamp(xOf(time), -view.width, 2 * view.width);

function drawOutline(context, event, width) {
  const { start, end, row } = boundsOf(event), { top, height } = barOf(row);
  context.strokeStyle = theme.text;
  context.lineWidth = width;
  context.beginPath();
  context.roundRect(nearX(start) - 1, top - 0.5, nearX(end) - nearX(start) + 2, height + 1, 2);
  context.stroke();
}

function drawArrow(context, { from, to, colour, bold }) {
  const [tail, head] = [from, to].map((index) => boundsOf({ kind: "tasks", index }));
  const [y0, y1] = [tail, head].map(({ row }) => barOf(row).top + barOf(row).height / 2);
  const x0 = nearX(tail.end), x1 = nearX(head.start);
  const reach = clamp((x1 - x0) / 2, 14, 90), lift = y0 === y1 ? Math.min(view.rowHeight, (x1 - x0) / 3) : 0;
  const curve = new Path2D(`M${x0} ${y0}C${x0 + reach} ${y0 - lift} ${x1 - reach} ${y1 - lift} ${x1 - 4} ${y1}`);
  // The halo keeps it legible over bars of any colour.
  for (const [stroke, width, opacity] of [[theme.card, 3.5, 0.6], [colour, bold ? 2.6 : 1.2, 1]]) {
    Object.assign(context, { strokeStyle: stroke, lineWidth: width, globalAlpha: opacity });
    context.stroke(curve);
  }
  context.fillStyle = colour;
  context.fill(new Path2D(`M${x1} ${y1}l-7 -4v8zM${x0 - 2.5} ${y0}a2.5 2.5 0 1 0 0 -0.01z`));
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2 - 0.75 * lift, length: Math.hypot(x1 - x0, y1 - y0) };
}

function drawTag(context, text, x, y) {
  context.font = `10px ${theme.font}`;
  text = fitText(context, text, tagWidth - 10);
  if (!text) return;
  const width = context.measureText(text).width + 10;
  Object.assign(context, { fillStyle: theme.card, strokeStyle: theme.muted, lineWidth: 0.5 });
  context.beginPath();
  context.roundRect(x - width / 2, y - 8, width, 16, 4);
  context.fill();
  context.stroke();
  context.fillStyle = theme.text;
  context.fillText(text, x - width / 2 + 5, y + 0.5);
}
