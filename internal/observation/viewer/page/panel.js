// The side panel, and what it says of a selected event.

// showPanel keeps the focus in the same list, so that Enter can follow a chain.
function showPanel() {
  const panel = byId("details"), hadFocus = panel.contains(document.activeElement);
  const list = document.activeElement.closest(".jumps")?.classList[1];
  if (selection.event) panel.replaceChildren(...detailsOf(selection.event));
  else panel.replaceChildren(...(filter.found?.length ? distribution() : breakdown()));
  panel.scrollTop = 0;
  if (hadFocus) (panel.querySelector(`.${list} .jump`) ?? panel).focus({ preventScroll: true });
}

function detailsOf(event) {
  const close = button(".close", () => select(null), "✕");
  close.ariaLabel = "Close";
  const { kind, index } = event;
  const links = { tasks: taskLinks, transfers: messageLinks, gaps: gapLinks }[kind]?.(index) ?? [];
  const call = factList(kind === "tasks" ? callFacts(index) : []);
  return [close, ...describe(event, true), ...links, ...(call.hasChildNodes() ? [element("h3", "Call"), call] : [])];
}

function taskLinks(task) {
  const dependency = ({ task: other, edge }) => ({ task: other, note: dataBehind(edge) || (isMessage(other, task) ? "message" : "order only") });
  const awaited = (entry) => ({ ...entry, badge: entry.task === awaitedBy(task) && "waited for" });
  const cause = causeOf(task), message = messageOf(task), parent = model.tasks.parent[task];
  return [
    ...jumpList("cause", "Skipped because of", cause < 0 ? [] : [{ task: cause }]),
    ...jumpList("children", "Nested tasks", childrenOf(task), (child) => ({ task: child })),
    ...jumpList("parent", "Nested in", parent < 0 ? [] : [{ task: parent }]),
    ...jumpList("message", "Message", message < 0 ? [] : [{ event: { kind: "transfers", index: message } }]),
    ...jumpList("predecessors", "Predecessors", selection.before, (entry) => awaited(dependency(entry))),
    ...jumpList("successors", "Successors", selection.after, dependency),
    ...jumpList("effects", "Skipped as a result", effectsOf(task), (other) => ({ task: other })),
  ];
}

function messageLinks(transfer) {
  const { send, receive } = model.transfers;
  if (send[transfer] < 0) return [];
  return [...jumpList("send", "Send", [{ task: send[transfer] }]), ...jumpList("receive", "Receive", [{ task: receive[transfer] }])];
}

function gapLinks(gap) {
  const task = model.gaps.task[gap], isDependency = model.reasons[model.gaps.reason[gap]] === "dependency";
  return jumpList("related", isDependency ? "Waited for" : "Next to start", task < 0 ? [] : [{ task }]);
}

// jumpList shows the first of some items. An entry has a task or another event, and may have a note and a badge.
function jumpList(name, title, items, entryOf = (item) => item) {
  if (!items.length) return [];
  const more = items.length > mostArrows && element("small", `and ${formatCount(items.length - mostArrows)} more`);
  return [element("h3", title), element(`div.jumps.${name}`, ...items.slice(0, mostArrows).map(entryOf).map(jump), more)];
}

function jump({ task, event = { kind: "tasks", index: task }, note, badge }) {
  const { start, end } = boundsOf(event), isTask = event.kind === "tasks";
  const state = isTask && ["failed", "skipped"].find((name) => model.tasks.flags[task] & flag[name]);
  const time = end > start ? formatTime(isTask ? lengthOf(task) : end - start) : `at ${formatInstant(start, start / 1000)}`;
  const node = button(".jump", () => goTo(event),
    element("span", swatch(colourOf(event)), userText(captionOf(event))),
    element("span", time),
    element("small", isTask && `id ${taskId(task)}`, state && ` · ${state}`, note && " · ", note && userText(note)),
    badge && element("em", badge));
  node.title = [captionOf(event), note].filter(Boolean).join("\n");
  return node;
}
