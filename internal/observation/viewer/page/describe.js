// Puts an event into words, for its bar, its tooltip and the side panel.

const mostNames = 8;

function captionOf({ kind, index }) {
  const table = model[kind];
  switch (kind) {
    case "tasks":
      return table.label[index] ? `${codeletName(index)} · ${model.strings[table.label[index]]}` : codeletName(index);
    case "transfers":
      return dataName(table.data[index]) || "transfer";
    case "builds":
      return `${table.compiled[index] ? "compile " : ""}${model.strings[table.codelet[index]]}`;
    case "evictions":
      return `evict ${dataName(table.data[index])}`;
    default: {
      const reason = model.reasons[table.reason[index]], data = dataName(table.data[index]);
      return reason === "transfer" && data ? `${reasonText(reason)} of ${data}` : reasonText(reason);
    }
  }
}

function colourOf({ kind, index }) {
  if (kind === "tasks") return codeletColour(model.tasks.codelet[index]);
  if (kind === "gaps") return reasonColour(model.reasons[model.gaps.reason[index]]);
  return { transfers: "var(--transfer)", builds: "var(--build)", evictions: "var(--eviction)" }[kind];
}

function describe(event, inFull) {
  const { kind, index } = event, table = model[kind], { start, end, row } = boundsOf(event);
  const facts = [
    [kind === "gaps" ? "Idle for" : "Took", kind !== "evictions" && formatTime(end - start)],
    ["Start", formatInstant(start, Math.max(1, (end - start) / 10))],
    ["Lane", userText(model.rows[row].name)],
    ["Size", table.bytes && formatBytes(table.bytes[index])],
    ["Rate", table.bytes && formatRate(table.bytes[index], end - start)],
    ["Data", kind === "gaps" && table.data[index] >= 0 && userText(dataName(table.data[index]))],
    ...(kind === "tasks" ? taskFacts(index, inFull) : []),
  ];
  const error = model.strings[table.error?.[index]];
  return [element("h2", swatch(colourOf(event)), userText(captionOf(event))), error && element("p.error", userText(error)), factList(facts)].filter(Boolean);
}

function taskFacts(task, inFull) {
  const { tasks, strings } = model, text = (column) => column[task] && userText(strings[column[task]]);
  const brief = [
    ["Predicted", tasks.predicted[task] && formatTime(tasks.predicted[task])],
    ["Timing", tasks.flags[task] & flag.sampled && "sampled: worked out from other tasks"],
    ["Path", tasks.flags[task] & flag.critical && "on the critical path"],
  ];
  if (!inFull) return brief;
  const group = tasks.group[task];
  return [
    ...brief,
    ["Blocked", `${formatTime(tasks.ready[task] - tasks.submitted[task])}, submitted to ready`],
    ["Queued", `${formatTime(tasks.start[task] - tasks.ready[task])}, ready to started`],
    ["Task", String(tasks.id[task])],
    ["Group", button(".link", () => search(`group:${group}`), String(group))],
    ["Reads", dataList(listAt(model.reads, task))],
    ["Writes", dataList(listAt(model.writes, task))],
    ["Range", text(tasks.range)],
    ["Placed", text(tasks.why)],
    ["Line", text(tasks.line)],
  ];
}

function dataList(list) {
  const line = (data) => element("div", userText(dataName(data)), " ", element("small", formatBytes(model.data.bytes[data])));
  const more = list.length > mostNames && element("small", `and ${formatCount(list.length - mostNames)} more`);
  return list.length && element("div", ...Array.from(list.subarray(0, mostNames), line), more);
}
