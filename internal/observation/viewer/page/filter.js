// Which tasks stand out: those that match the search, the legend and the critical path's switch.

const filter = {
  codelets: new Set(),
  critical: false,
  // matches has a byte for each task and tracks a track for each row. Both are null if nothing is filtered.
  matches: null,
  tracks: null,
};

// termTest matches each distinct string once, however many tasks share it.
function termTest(key, value) {
  const { tasks } = model, wanted = value.toLowerCase();
  const hits = (texts) => Uint8Array.from(texts, (text) => text.toLowerCase().includes(wanted));
  if (key === "group" || key === "id") return (i) => tasks[key][i] === Number(value);
  if (key === "is") return (i) => tasks.flags[i] & flag[wanted];
  const codelets = hits(model.codelets), strings = hits(model.strings);
  if (key === "codelet") return (i) => codelets[tasks.codelet[i]];
  if (key) return (i) => tasks[key][i] && strings[tasks[key][i]];
  return (i) => codelets[tasks.codelet[i]] || strings[tasks.label[i]] || strings[tasks.error[i]];
}

function filterTests() {
  const terms = byId("search").value.matchAll(/(?:(codelet|label|error|group|id|is):)?(?:"([^"]*)"?|(\S+))/g);
  const tests = Array.from(terms, ([, key, quoted, word]) => termTest(key, quoted ?? word));
  if (filter.codelets.size) tests.push((i) => filter.codelets.has(model.tasks.codelet[i]));
  if (filter.critical) tests.push(termTest("is", "critical"));
  return tests;
}

function applyFilter() {
  const { tasks } = model, tests = filterTests();
  filter.matches = filter.tracks = null;
  byId("matches").textContent = "";
  if (tests.length) {
    const matches = (filter.matches = new Uint8Array(tasks.start.length).fill(1));
    for (const test of tests) {
      for (let i = 0; i < matches.length; i++) if (matches[i] && !test(i)) matches[i] = 0;
    }
    filter.tracks = tracksOf(matches);
    const tracks = filter.tracks.filter((track, place) => track && model.rows[place].lane >= 0);
    const count = tracks.reduce((sum, track) => sum + track.rows.length, 0);
    const time = tracks.reduce((sum, track) => sum + track.busy.at(-1), 0);
    byId("matches").textContent = count ? `${plural(count, "task")}, ${formatTime(time)}` : "No task matches";
  }
  byId("critical").ariaPressed = filter.critical;
  for (const chip of byId("legend").querySelectorAll("[data-codelet]")) chip.ariaPressed = filter.codelets.has(Number(chip.dataset.codelet));
  layOut();
}

function search(text) {
  byId("search").value = text;
  applyFilter();
}

function toggleCritical() {
  filter.critical = !filter.critical;
  applyFilter();
}

function toggleCodelet(codelet) {
  if (!filter.codelets.delete(codelet)) filter.codelets.add(codelet);
  applyFilter();
}

function clearFilter() {
  filter.codelets.clear();
  filter.critical = false;
  search("");
}

// nextMatch goes round in order of time. With no filter, every task matches.
function nextMatch(direction) {
  const count = model.tasks.start.length;
  const current = selection.event?.kind === "tasks" ? selection.event.index : direction > 0 ? -1 : 0;
  for (let step = 1; step <= count; step++) {
    const task = (current + direction * step + count) % count;
    if (filter.matches?.[task] ?? true) return jumpTo(task);
  }
}
