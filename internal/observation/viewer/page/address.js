// Keeps the zoom, the selection and the filter in the address's fragment, so that a reload or a colleague sees the same.

// Browsers refuse a page that changes its address at every frame.
const addressDelay = 200;
let addressTimer = 0;

function keepAddress() {
  addressTimer ||= setTimeout(() => {
    addressTimer = 0;
    const fragment = String(describeState());
    if (fragment !== location.hash.slice(1)) history.replaceState(null, "", `#${fragment}`);
  }, addressDelay);
}

// describeState leaves out whatever is as the page opens.
function describeState() {
  const state = new URLSearchParams(), { event } = selection, [from, to] = openingWindow();
  if (Math.abs(view.from - from) >= 1 || Math.abs(view.to - to) >= 1) {
    state.set("from", Math.round(view.from));
    state.set("to", Math.round(view.to));
  }
  if (event) state.set(event.kind, event.kind === "tasks" ? taskId(event.index) : event.index);
  if (byId("search").value) state.set("search", byId("search").value);
  for (const codelet of filter.codelets) state.append("codelet", model.codelets[codelet]);
  if (filter.critical) state.set("critical", "on");
  return state;
}

// restoreState ignores what does not fit this trace, since an address may be edited or come from another.
function restoreState(address) {
  const state = new URLSearchParams(new URL(address).hash.slice(1)), event = eventIn(state);
  filter.codelets = new Set(state.getAll("codelet").map((name) => model.codelets.indexOf(name)).filter((codelet) => codelet >= 0));
  filter.critical = state.has("critical");
  search(state.get("search") ?? "");
  select(event);
  show(...openingWindow());
  if (event) scrollToRow(boundsOf(event).row);
  const [from, to] = ["from", "to"].map((key) => parseFloat(state.get(key)));
  if (from < to && Number.isFinite(to - from)) show(from, to);
}

function eventIn(state) {
  const kind = eventKinds.find((name) => state.get(name));
  if (!kind) return null;
  const { start } = model[kind], isWanted = idTest(state.get(kind));
  const index = kind === "tasks" ? start.findIndex((_, task) => isWanted(task)) : Number(state.get(kind));
  return index in start ? { kind, index } : null;
}
