// The trace, and the indices that drawing and picking need. Nothing here changes once it is loaded.

const model = {};
const flag = { failed: 1, skipped: 2, sampled: 4, critical: 8 };
const eventKinds = ["tasks", "transfers", "builds", "evictions", "gaps"];

function loadModel(trace) {
  Object.assign(model, trace);
  const { tasks, lanes, codelets } = trace;
  tasks.waited = new Float64Array(tasks.start.length);
  trace.waits.task.forEach((task, i) => (tasks.waited[task] += trace.waits.end[i] - trace.waits.start[i]));
  const totals = new Float64Array(codelets.length);
  for (let i = 0; i < tasks.start.length; i++) totals[tasks.codelet[i]] += lengthOf(i);
  // The codelets that take most time get the most distinct colours.
  model.ranking = codelets.map((_, i) => i).sort((a, b) => totals[b] - totals[a]);
  model.shade = new Uint8Array(codelets.length);
  model.ranking.forEach((codelet, rank) => (model.shade[codelet] = rank % paletteSize));
  for (const task of trace.path.task) tasks.flags[task] |= flag.critical;

  model.rows = makeRows(trace, lanes.length);
  model.series = tasks.start.length ? [readySeries(tasks)] : [];
  model.series.push(...memorySeries(trace.memory, trace.strings));
  model.from = 0;
  model.to = Math.max(trace.end, 1000);
  for (const { track } of model.rows.filter((row) => row.track.rows.length)) {
    model.from = Math.min(model.from, track.start[0]);
    model.to = Math.max(model.to, track.end.at(-1));
  }
}

// makeRows gives the critical path a row, and then each lane. A row's kind names the table that it shows.
function makeRows(trace, count) {
  const { tasks, lanes } = trace;
  const kinds = lanes.map(({ kind }) => ({ link: "transfers", build: "builds", memory: "evictions" })[kind] ?? "tasks");
  const tracks = {};
  for (const kind of eventKinds) tracks[kind] = tracksByLane(trace[kind], count);
  const failed = {
    tasks: tracksByLane(tasks, count, (i) => tasks.flags[i] & flag.failed),
    builds: tracksByLane(trace.builds, count, (i) => trace.builds.error[i]),
  };
  const [skipped, sampled] = [flag.skipped, flag.sampled].map((bit) => tracksByLane(tasks, count, (i) => tasks.flags[i] & bit));
  const waits = tracksByLane(trace.waits, count);
  const all = lanes.map(({ name, device }, lane) => ({
    name, lane, device,
    kind: kinds[lane],
    track: tracks[kinds[lane]][lane],
    gaps: tracks.gaps[lane],
    failed: failed[kinds[lane]]?.[lane],
    skipped: skipped[lane],
    sampled: sampled[lane],
    waits: waits[lane],
  }));
  // The last lane has the tasks that never ran, which should not be scrolled out of sight.
  const rows = withoutUnused([all.at(-1), ...all.slice(0, -1)]);
  if (trace.path.task.length) rows.unshift({ name: "critical path", lane: -1, kind: "tasks", track: pathTrack(() => true) });
  model.rowOfLane = new Int32Array(count);
  rows.forEach((row, i) => (model.rowOfLane[row.lane] = i));
  return rows;
}

// Workers that ran nothing were idle for the same reasons, so one row stands for them all. Other empty lanes say nothing.
function withoutUnused(rows) {
  const idle = rows.filter(({ lane, track }) => model.lanes[lane].kind === "worker" && !track.rows.length);
  if (idle.length > 1) idle[0].name = `${idle.length} idle workers`;
  return rows.filter((row) => row.track.rows.length || row === idle[0]);
}

const pathTrack = (keep) => trackOfSteps(model.path, Int32Array.from(model.path.task.keys()).filter((step) => keep(model.path.task[step])));

// withoutWaits cuts the waits for nested groups out of a track of tasks.
function withoutWaits(track) {
  const { tasks, waits } = model, steps = { task: [], start: [], end: [] };
  for (const task of track.rows) {
    steps.task.push(task);
    steps.start.push(tasks.start[task]);
    for (let wait = firstAtLeast(waits.task, task); waits.task[wait] === task; wait++) {
      steps.end.push(waits.start[wait]);
      steps.task.push(task);
      steps.start.push(waits.end[wait]);
    }
    steps.end.push(tasks.end[task]);
  }
  return trackOfSteps(steps, Int32Array.from(steps.task.keys()));
}

// tracksOf returns, for each row of tasks, a track of those whose byte in chosen is set.
function tracksOf(chosen) {
  const keep = (task) => chosen[task], tracks = tracksByLane(model.tasks, model.lanes.length, keep);
  return model.rows.map(({ kind, lane }) => {
    if (kind !== "tasks") return null;
    return lane < 0 ? pathTrack(keep) : tracks[lane];
  });
}

const dataName = (data) => (data < 0 ? "" : model.strings[model.data.name[data]]);
const codeletName = (task) => model.codelets[model.tasks.codelet[task]];
// A task's waits for its nested groups are no part of its length.
const lengthOf = (task) => model.tasks.end[task] - model.tasks.start[task] - model.tasks.waited[task];
// Each rank numbers its own tasks, so any but rank 0's are named with their rank.
const taskId = (task) => `${model.tasks.id[task]}${model.tasks.rank[task] ? `@${model.tasks.rank[task]}` : ""}`;

// These give -1 for none.
const awaitedBy = (task) => (model.tasks.awaited[task] ? task - model.tasks.awaited[task] : -1);
const causeOf = (task) => model.tasks.cause[task];
const messageOf = (task) => Math.max(model.transfers.send.indexOf(task), model.transfers.receive.indexOf(task));

const isMessage = (from, to) => model.tasks.rank[from] !== model.tasks.rank[to];

// placesOf returns the rows at which a column has a value.
function placesOf(column, value) {
  const found = [];
  for (let row = column.indexOf(value); row >= 0; row = column.indexOf(value, row + 1)) found.push(row);
  return found;
}

const effectsOf = (task) => placesOf(model.tasks.cause, task);

// childrenOf lists the tasks of a task's nested groups, those that failed first.
function childrenOf(task) {
  const failed = (child) => model.tasks.flags[child] & flag.failed;
  return placesOf(model.tasks.parent, task).sort((a, b) => failed(b) - failed(a));
}

// A dependency is the task at its other end, and its place in the table `after`.
function predecessors(task) {
  const first = task ? model.after.end[task - 1] : 0;
  const found = Array.from(listAt(model.after, task), (other, i) => ({ task: other, edge: first + i }));
  return found.sort((a, b) => model.tasks.end[b.task] - model.tasks.end[a.task]);
}

// One scan for each click costs less than an index of every dependency.
function successors(task) {
  return placesOf(model.after.values, task).map((edge) => ({ task: firstAtLeast(model.after.end, edge + 1), edge }));
}

function dataBehind(edge) {
  return Array.from(listAt(model.behind, edge), dataName).join(", ");
}
