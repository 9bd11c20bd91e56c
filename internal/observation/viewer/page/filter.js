// Which tasks stand out: those that match the search, the legend and the critical path's switch.

const filter = {
  codelets: new Set(),
  critical: false,
  // found lists the matching tasks in order, and time is their sum. copies counts the transfers of the data that is searched for.
  // tracks has a track for each row. Both found and tracks are null if nothing is filtered.
  found: null,
  time: 0,
  copies: 0,
  tracks: null,
};

function filterTests(terms) {
  const tests = terms.map(taskTest);
  if (filter.codelets.size) tests.push((i) => filter.codelets.has(model.tasks.codelet[i]));
  if (filter.critical) tests.push((i) => model.tasks.flags[i] & flag.critical);
  return tests;
}

function applyFilter() {
  const terms = parseTerms(byId("search").value), tests = filterTests(terms);
  filter.found = filter.tracks = null;
  if (tests.length) {
    findTasks(tests);
    findCopies(terms.filter(({ key }) => key === "data").map(dataTest));
  }
  byId("hint").replaceChildren(...hintsFor(terms, filter.found?.length));
  byId("critical").ariaPressed = filter.critical;
  for (const chip of byId("legend").querySelectorAll("[data-codelet]")) chip.ariaPressed = filter.codelets.has(Number(chip.dataset.codelet));
  showMatches();
  if (!selection.event) showPanel();
  layOut();
}

function findTasks(tests) {
  const matches = new Uint8Array(model.tasks.start.length).fill(1);
  for (const test of tests) {
    for (let i = 0; i < matches.length; i++) if (matches[i] && !test(i)) matches[i] = 0;
  }
  filter.found = placesOf(matches, 1);
  filter.time = filter.found.reduce((sum, task) => sum + lengthOf(task), 0);
  filter.tracks = tracksOf(matches);
}

// findCopies also brings out the transfers and evictions of the data that is searched for.
function findCopies(tests) {
  filter.copies = 0;
  if (!tests.length) return;
  model.rows.forEach(({ kind, track }, place) => {
    const table = model[kind];
    if (!table.data) return;
    filter.tracks[place] = new Track(table, track.rows.filter((row) => tests.every((test) => test(table.data[row]))));
    if (kind === "transfers") filter.copies += filter.tracks[place].rows.length;
  });
}

const selectedTask = () => (selection.event?.kind === "tasks" ? selection.event.index : -1);

function showMatches() {
  const { found, time, copies } = filter, place = found?.indexOf(selectedTask()) + 1;
  const parts = !found ? [] : [
    found.length ? `${place ? `${formatCount(place)} of ` : ""}${plural(found.length, "task")}` : "No task matches",
    time && formatTime(time),
    copies && plural(copies, "transfer"),
  ];
  byId("matches").textContent = parts.filter(Boolean).join(", ");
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

// lookAt replaces the filter and the selection with a search, whose tasks the side panel then sums up.
function lookAt(query) {
  select(null);
  clearFilter();
  search(query);
  byId("timeline").scrollIntoView({ block: "nearest" });
  byId("details").focus({ preventScroll: true });
}

// nextMatch goes round in order of time. With no filter, every task matches.
function nextMatch(direction) {
  const found = filter.found ?? Array.from(model.tasks.start.keys()), current = selectedTask();
  if (!found.length) return;
  if (direction > 0) jumpTo(found[firstAtLeast(found, current + 1) % found.length]);
  else jumpTo(found.at(firstAtLeast(found, current) - 1));
}
