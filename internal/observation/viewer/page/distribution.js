// The side panel while tasks are filtered and none is selected: how their times are spread, and the slowest of them.

const bins = 24, mostSlowest = 10;

function distribution() {
  const ran = filter.found.filter((task) => lengthOf(task) > 0);
  return [
    element("h2", plural(filter.found.length, "matching task")),
    ...(ran.length > 1 ? histogram(ran) : []),
    ...jumpList("slowest", ran.length ? "Slowest" : "First", slowest(filter.found).map((task) => ({ task, note: model.strings[model.tasks.device[task]] }))),
  ];
}

// slowest keeps a short list in order, which costs less than sorting a million tasks.
function slowest(tasks) {
  const list = [];
  for (const task of tasks) {
    if (list.length === mostSlowest && lengthOf(task) <= lengthOf(list.at(-1))) continue;
    list.splice(list.findLastIndex((other) => lengthOf(other) >= lengthOf(task)) + 1, 0, task);
    list.length = Math.min(list.length, mostSlowest);
  }
  return list;
}

// Each bin is a fixed multiple of the one before, so that an outlier does not squeeze the rest together.
function histogram(tasks) {
  const least = tasks.reduce((time, task) => Math.min(time, lengthOf(task)), Infinity);
  const most = tasks.reduce((time, task) => Math.max(time, lengthOf(task)), 0);
  const step = Math.log(most / least) / bins, edge = (bin) => formatTime(least * Math.exp(bin * step));
  const counts = new Int32Array(bins), longest = new Int32Array(bins);
  for (const task of tasks) {
    const bin = Math.min(bins - 1, Math.floor(Math.log(lengthOf(task) / least) / step) || 0);
    if (!counts[bin] || lengthOf(task) > lengthOf(longest[bin])) longest[bin] = task;
    counts[bin]++;
  }
  const bar = (count, bin) => {
    if (!count) return element("span");
    const fill = element("i"), node = button("", () => jumpTo(longest[bin]), fill);
    Object.assign(fill.style, { height: `${(100 * count) / Math.max(...counts)}%`, background: colourOf({ kind: "tasks", index: longest[bin] }) });
    node.title = node.ariaLabel = `${plural(count, "task")} of ${edge(bin)} to ${edge(bin + 1)}`;
    return node;
  };
  return [element("div.histogram", ...Array.from(counts, bar)), element("div.scale", ...[0, bins / 2, bins].map((bin) => element("small", edge(bin))))];
}
