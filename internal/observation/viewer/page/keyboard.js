// The keys that the help line lists.

function zoomByKey(factor) {
  const start = selection.event && boundsOf(selection.event).start;
  zoom(factor, selection.event && start >= view.from && start <= view.to ? start : undefined);
}

const shortcuts = [
  [["w", "+", "="], () => zoomByKey(1 / 1.5)],
  [["s", "-"], () => zoomByKey(1.5)],
  [["a", "arrowleft"], () => pan((view.from - view.to) / 6)],
  [["d", "arrowright"], () => pan((view.to - view.from) / 6)],
  [["0"], () => showAll()],
  [["f"], () => selection.event && frame(selection.event)],
  [["["], () => follow(selection.before)],
  [["]"], () => follow(selection.after)],
  [["c"], () => toggleCritical()],
  [["n"], (event) => nextMatch(event.shiftKey ? -1 : 1)],
  [["/"], () => byId("search").select()],
  [["escape"], () => (selection.event ? select(null) : clearFilter())],
];

function onKey(event) {
  // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
  if (event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(event.key))) return;
  if (event.target === byId("search")) {
    if (event.key === "Enter") nextMatch(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") {
      // It leaves the box with the search still on, so that the other keys work.
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  if (event.key.startsWith("Arrow") && byId("tables").contains(event.target)) return; // they scroll a table
  const shortcut = shortcuts.find(([keys]) => keys.includes(event.key.toLowerCase()));
  if (!shortcut) return;
  event.preventDefault();
  hideTooltip();
  shortcut[1](event);
}
