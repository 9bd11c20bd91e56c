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
  const isInstant = kind === "evictions" || (kind !== "gaps" && end === start), when = formatInstant(start, Math.max(1, (end - start || start / 100) / 10));
  const facts = [
    isInstant ? ["At", when] : [kind === "gaps" ? "Idle for" : "Took", `${formatTime(end - start)}, from ${when}`],
    ["Lane", userText(model.rows[row].name)],
    ["Size", table.bytes && formatBytes(table.bytes[index])],
    ["Data", kind === "gaps" && table.data[index] >= 0 && userText(dataName(table.data[index]))],
    ...(kind === "transfers" ? transferFacts(index, end - start) : []),
    ...(kind === "tasks" ? taskFacts(index, inFull) : []),
  ];
  const error = model.strings[table.error?.[index]], skipped = table.flags?.[index] & flag.skipped;
  return [
    element("h2", swatch(colourOf(event)), userText(captionOf(event))),
    error && element(skipped ? "p.error.skipped" : "p.error", userText(error)),
    factList(facts),
  ].filter(Boolean);
}

// Only a copy that was timed alone, by one clock, has a rate of its own.
function transferFacts(transfer, time) {
  const { bytes, queued, estimated } = model.transfers;
  return [
    ["Rate", !queued[transfer] && !estimated[transfer] && formatRate(bytes[transfer], time)],
    ["Behind", queued[transfer] && `earlier copies, for ${formatTime(queued[transfer])} of that`],
    ["Timing", estimated[transfer] && "estimated: the ranks' clocks disagree"],
  ];
}

function taskFacts(task, inFull) {
  const { tasks } = model, group = tasks.group[task], has = (name) => tasks.flags[task] & flag[name];
  const brief = [
    ["Of that", tasks.waited[task] && `${formatTime(lengthOf(task))} working, ${formatTime(tasks.waited[task])} waiting for nested groups`],
    ["Outcome", ["failed", "skipped"].find(has)],
    ["Predicted", tasks.predicted[task] && formatTime(tasks.predicted[task])],
    ["Timing", has("sampled") && "sampled: worked out from other tasks"],
    ["Path", has("critical") && "on the critical path"],
  ];
  if (!inFull) return brief;
  return [
    ["Task", element("span", `id ${taskId(task)}, in `, button(".link", () => search(`group:${group}`), `group ${group}`))],
    ["Waited", `${formatTime(tasks.ready[task] - tasks.submitted[task])} blocked, ${formatTime(tasks.start[task] - tasks.ready[task])} ready`],
    ...brief,
  ];
}

function callFacts(task) {
  const { tasks, strings } = model, text = (column) => column[task] && userText(strings[column[task]]);
  return [
    ["Reads", dataList(listAt(model.reads, task))],
    ["Writes", dataList(listAt(model.writes, task))],
    ["Range", text(tasks.range)],
    ["Block", text(tasks.block)],
    ["Placed", text(tasks.why)],
    ["Line", text(tasks.line)],
  ];
}

function dataList(list) {
  const link = (name) => button(".link", () => search(exactTerm("data", name)), userText(name));
  const line = (data) => element("div", link(dataName(data)), " ", element("small", formatBytes(model.data.bytes[data])));
  const more = list.length > mostNames && element("small", `and ${formatCount(list.length - mostNames)} more`);
  return list.length && element("div", ...Array.from(list.subarray(0, mostNames), line), more);
}
