// The mouse, the wheel and touch.

function pointIn(canvas, { clientX, clientY }) {
  const { left, top } = canvas.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

// onDrag calls begin for each press. It returns what to do on a move, on a drop, and on a click without a move.
function onDrag(canvas, begin) {
  canvas.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    const origin = pointIn(canvas, down), { move, drop, click } = begin(origin, down.shiftKey);
    const stop = new AbortController(), on = (type, handle) => canvas.addEventListener(type, handle, { signal: stop.signal });
    let moved = false;
    canvas.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      const point = pointIn(canvas, event);
      moved ||= Math.hypot(point.x - origin.x, point.y - origin.y) > 3;
      if (moved) move(point);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      on(type, () => {
        stop.abort();
        if (moved) drop?.();
        else if (type === "pointerup") click?.();
      });
    }
  });
}

function panning(origin) {
  const scroller = byId("scroller"), time = timeAt(origin.x), top = scroller.scrollTop;
  return {
    move({ x, y }) {
      pan(time - timeAt(x));
      scroller.scrollTop = top + origin.y - y;
    },
  };
}

function brushing(origin) {
  return {
    move({ x }) {
      view.brush = [timeAt(origin.x), timeAt(x)];
      redraw();
    },
    drop() {
      show(Math.min(...view.brush), Math.max(...view.brush));
      view.brush = null;
    },
  };
}

// A drag on the overview moves the window if it starts there, and otherwise draws a new one.
function steering(origin) {
  const time = overviewTime(origin.x), offset = time - view.from;
  const inside = view.to - view.from < model.to - model.from && origin.x > overviewX(view.from) - 4 && origin.x < overviewX(view.to) + 4;
  return {
    move({ x }) {
      const now = overviewTime(x);
      if (inside) pan(now - offset - view.from);
      else show(Math.min(time, now), Math.max(time, now));
    },
    click: () => pan(time - (view.from + view.to) / 2),
  };
}

// Over the lanes' names, the wheel is left to scroll.
function onWheel(event) {
  const { x } = pointIn(event.currentTarget, event), unit = event.deltaMode ? 30 : 1;
  if (x < view.gutter) return;
  event.preventDefault();
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan((event.deltaX || event.deltaY) * unit * timePerPixel());
  else zoom(Math.exp(clamp(event.deltaY * unit * (event.ctrlKey ? 0.01 : 0.003), -1, 1)), timeAt(x));
}

function hideTooltip() {
  byId("tooltip").hidden = true;
  view.hovered = null;
}

// describeName gives a name in full, where the gutter may have cut it short.
const describeName = (row) => (row ? [element("h2", userText(row.name))] : []);

function hover({ clientX, clientY }, event, content) {
  const tip = byId("tooltip");
  if (view.hovered?.kind !== event?.kind || view.hovered?.index !== event?.index) redraw();
  view.hovered = event;
  tip.hidden = !content.length;
  tip.replaceChildren(...content);
  if (tip.hidden) return;
  tip.style.left = "0";
  const beside = (at, size, room) => `${Math.max(4, at + size + 20 > room ? at - size - 14 : at + 14)}px`;
  tip.style.left = beside(clientX, tip.offsetWidth, document.documentElement.clientWidth);
  tip.style.top = beside(clientY, tip.offsetHeight, innerHeight);
}

function listenToPointer() {
  const [overview, axis, lanes, levels] = ["overview", "axis", "lanes", "levels"].map(byId);
  const moving = (origin, shift) => (shift ? brushing(origin) : panning(origin));
  onDrag(overview, steering);
  onDrag(axis, brushing);
  onDrag(levels, moving);
  onDrag(lanes, (origin, shift) => ({ ...moving(origin, shift), click: () => select(eventAt(origin.x, origin.y)) }));
  lanes.addEventListener("dblclick", () => selection.event && frame(selection.event));
  lanes.addEventListener("pointermove", (move) => {
    const { x, y } = pointIn(lanes, move), event = move.buttons ? null : eventAt(x, y);
    lanes.style.cursor = move.buttons ? "grabbing" : event ? "pointer" : "";
    if (event) hover(move, event, describe(event, false));
    else hover(move, null, x < view.gutter ? describeName(model.rows[placeAt(y)]) : []);
  });
  levels.addEventListener("pointermove", (move) => {
    const { x, y } = pointIn(levels, move);
    hover(move, null, describeLevel(x, y));
  });
  for (const canvas of [axis, lanes, levels]) {
    canvas.addEventListener("wheel", onWheel, { passive: false });
    canvas.addEventListener("pointerleave", (leave) => hover(leave, null, []));
  }
  byId("scroller").addEventListener("scroll", redraw);
}
