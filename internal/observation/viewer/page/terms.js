// The search's language. A term is some text, or a key with ":" and part of a value, or with "=" and all of one.

const searchKeys = ["codelet", "label", "error", "data", "device", "group", "rank", "id", "is"];

function parseTerms(query) {
  const pattern = new RegExp(String.raw`(?:(${searchKeys.join("|")})([:=]))?(?:"((?:[^"\\]|\\.)*)"?|(\S+))`, "g");
  return Array.from(query.matchAll(pattern), ([text, key, sign, quoted, word]) => ({
    text, key,
    whole: sign === "=",
    value: word ?? quoted.replace(/\\(["\\])/g, "$1"),
  }));
}

const quoteValue = (value) => (/^[^\s"]+$/.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`);
const exactTerm = (key, value) => `${key}${key === "is" ? ":" : "="}${quoteValue(value)}`;

// hitsOf matches each distinct string once, however many tasks share it.
function hitsOf({ whole, value }, texts) {
  const wanted = value.toLowerCase();
  return Uint8Array.from(texts, (text) => (whole ? text === value : text.toLowerCase().includes(wanted)));
}

function idTest(text) {
  const [id, rank = 0] = text.split("@").map(Number);
  return (task) => model.tasks.id[task] === id && model.tasks.rank[task] === rank;
}

// dataTest goes by a view's own name, by its whole's, and by the one that it has in the table.
function dataTest(term) {
  const strings = hitsOf(term, model.strings), { name, listedAs, whole } = model.data;
  return (data) => strings[name[data]] || strings[name[whole[data]]] || strings[listedAs[data]];
}

// A task's label in a trace begins with its group's name, if that has one, as in "stream: item 13".
const afterName = ": ";

// labelTest takes the whole of a label with or without its group's name.
function labelTest(term) {
  const hits = hitsOf(term, model.strings);
  if (term.whole) model.strings.forEach((text, i) => (hits[i] ||= text.endsWith(afterName + term.value)));
  return (task) => model.tasks.label[task] && hits[model.tasks.label[task]];
}

// groupNameTest picks the groups in which every label begins with the name. A message's label never does.
function groupNameTest(term) {
  const { tasks, strings } = model, others = new Set();
  const nameIn = (label) => (term.whole && (label + afterName).startsWith(term.value + afterName) ? term.value : label.split(afterName)[0]);
  const hits = hitsOf(term, strings.map(nameIn)), isNamed = (task) => tasks.label[task] && hits[tasks.label[task]];
  const groupKey = (task) => tasks.group[task] * model.lanes.length + tasks.rank[task];
  const isMessageCodelet = model.codelets.map((name) => name.startsWith("cluster."));
  tasks.group.forEach((_, task) => isNamed(task) || isMessageCodelet[tasks.codelet[task]] || others.add(groupKey(task)));
  return (task) => isNamed(task) && !others.has(groupKey(task));
}

function taskTest(term) {
  const { tasks } = model, { key, value } = term;
  if (key === "id") return idTest(value);
  if (key === "label") return labelTest(term);
  if (key === "group" && !/^\d+$/.test(value)) return groupNameTest(term);
  if (key === "group" || key === "rank") return (i) => tasks[key][i] === Number(value);
  if (key === "is") return (i) => tasks.flags[i] & flag[value.toLowerCase()];
  if (key === "data") {
    const isWanted = dataTest(term);
    return (i) => listHas(model.reads, i, isWanted) || listHas(model.writes, i, isWanted);
  }
  const codelets = hitsOf(term, model.codelets), strings = hitsOf(term, model.strings);
  if (key === "codelet") return (i) => codelets[tasks.codelet[i]];
  if (key) return (i) => tasks[key][i] && strings[tasks[key][i]];
  return (i) => codelets[tasks.codelet[i]] || strings[tasks.label[i]] || strings[tasks.error[i]];
}
