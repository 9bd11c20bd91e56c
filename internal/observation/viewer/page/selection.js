// The selected event, and the side panel that describes it.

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
  byId("details").replaceChildren(...(event ? detailsOf(event) : breakdown()));
  byId("details").scrollTop = 0;
  redraw();
}

function jumpTo(index) {
  select({ kind: "tasks", index });
  reveal(selection.event);
}

// follow prefers the critical path, and then the nearest in time.
function follow(dependencies) {
  const critical = (task) => model.tasks.flags[task] & flag.critical;
  if (!dependencies.length) return;
  const onPath = critical(selection.event.index) && dependencies.find(({ task }) => critical(task));
  jumpTo((onPath || dependencies[0]).task);
}

function detailsOf(event) {
  const close = button(".close", () => select(null), "✕");
  close.ariaLabel = "Close";
  const related = event.kind === "gaps" && model.gaps.task[event.index] >= 0 ? [{ task: model.gaps.task[event.index] }] : [];
  return [
    close,
    ...describe(event, true),
    ...jumpList("Predecessors", selection.before),
    ...jumpList("Successors", selection.after),
    ...jumpList(model.reasons[model.gaps.reason[event.index]] === "dependency" ? "Waited for" : "Next to start", related),
  ];
}

function jumpList(title, dependencies) {
  if (!dependencies.length) return [];
  const jump = ({ task, edge }) => {
    const event = { kind: "tasks", index: task };
    const reason = edge === undefined ? "" : dataBehind(edge) || "order only";
    return button(".jump", () => jumpTo(task), swatch(colourOf(event)), userText(captionOf(event)), element("small", userText(reason)));
  };
  const more = dependencies.length > mostArrows && element("small", `and ${formatCount(dependencies.length - mostArrows)} more`);
  return [element("h3", title), element(`div.${title.split(" ")[0].toLowerCase()}`, ...dependencies.slice(0, mostArrows).map(jump), more)];
}
