// A level that changes in steps, with a tree of maxima so that no spike is lost when zoomed out.

class Series {
  constructor(name, format, at, level) {
    Object.assign(this, { name, format, at });
    const tree = (this.tree = new Float64Array(2 * at.length));
    tree.set(level, at.length);
    for (let i = at.length - 1; i > 0; i--) tree[i] = Math.max(tree[2 * i], tree[2 * i + 1]);
    this.peak = tree[1] ?? 0;
  }

  // highest is the greatest level between two times.
  highest(from, to) {
    const { at, tree } = this;
    const first = firstAtLeast(at, Math.floor(from) + 1);
    let low = Math.max(0, first - 1) + at.length, high = firstAtLeast(at, Math.floor(to) + 1, first) + at.length;
    let most = 0;
    for (; low < high; low >>= 1, high >>= 1) {
      if (low & 1) most = Math.max(most, tree[low++]);
      if (high & 1) most = Math.max(most, tree[--high]);
    }
    return most;
  }
}

// readySeries counts the tasks that are free to run and have not started.
function readySeries({ ready, start }) {
  const arrivals = ready.map((time, i) => Math.min(time, start[i])).sort();
  const at = new Float64Array(2 * start.length), level = new Float64Array(at.length);
  let steps = 0;
  for (let arrived = 0, started = 0; started < start.length; steps++) {
    const now = arrived < arrivals.length ? Math.min(arrivals[arrived], start[started]) : start[started];
    while (arrived < arrivals.length && arrivals[arrived] <= now) arrived++;
    while (started < start.length && start[started] <= now) started++;
    at[steps] = now;
    level[steps] = arrived - started;
  }
  return new Series("ready tasks", formatCount, at.subarray(0, steps), level.subarray(0, steps));
}

function memorySeries({ device, at, bytes }, strings) {
  return Array.from(new Set(device), (name) => {
    const own = (_, i) => device[i] === name;
    return new Series(`${strings[name]} memory`, formatBytes, at.filter(own), bytes.filter(own));
  });
}
