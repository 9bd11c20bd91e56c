// The selected event.

// tracks has the selected task and its neighbours in the graph, or is null if it has none.
const selection = { event: null, before: [], after: [], tracks: null };

function select(event) {
  const isTask = event?.kind === "tasks";
  selection.event = event;
  selection.before = isTask ? predecessors(event.index) : [];
  selection.after = isTask ? successors(event.index) : [];
  selection.tracks = null;
  if (selection.before.length || selection.after.length) {
    const related = new Uint8Array(model.tasks.start.length);
    for (const { task } of [{ task: event.index }, ...selection.before, ...selection.after]) related[task] = 1;
    selection.tracks = tracksOf(related);
  }
  showMatches();
  showPanel();
  redraw();
}

function goTo(event) {
  select(event);
  reveal(event);
}

const jumpTo = (index) => goTo({ kind: "tasks", index });

// follow prefers the critical path, and then the nearest in time.
function follow(dependencies) {
  const critical = (task) => model.tasks.flags[task] & flag.critical;
  if (!dependencies.length) return;
  const onPath = critical(selection.event.index) && dependencies.find(({ task }) => critical(task));
  jumpTo((onPath || dependencies[0]).task);
}
