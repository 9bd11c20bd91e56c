// Suggests other terms: for one that is misspelt, and for an id that other ranks have too.

const mostWords = 2000, mostRanks = 4;

function hintsFor(terms, anyMatch) {
  const { value: query } = byId("search");
  const offer = (term, text) => button(".link", () => search(query.replace(term.text, () => text)), userText(text));
  for (const term of terms) {
    const others = term.key === "id" ? sameIdElsewhere(term) : [];
    if (others.length) return ["On other ranks: ", ...others.flatMap((text) => [offer(term, text), " "])];
    if (anyMatch || matchesAny(term) || (term.key === "is" && Object.hasOwn(flag, term.value))) continue;
    const better = corrections(term).find((text) => matchesAny(parseTerms(text)[0]));
    if (better) return ["Did you mean ", offer(term, better), "?"];
    if (term.key === "is") return [`After is: comes one of ${Object.keys(flag).join(", ")}.`];
    if (!term.key && /^\w+:/.test(term.text)) return [`The keys are ${searchKeys.join(", ")}.`];
  }
  return [];
}

function matchesAny(term) {
  const test = taskTest(term);
  return model.tasks.start.some((_, task) => test(task));
}

function sameIdElsewhere({ value }) {
  const isNamed = idTest(value), others = placesOf(model.tasks.id, parseInt(value)).filter((task) => !isNamed(task));
  return others.slice(0, mostRanks).map((task) => `id:${taskId(task)}`);
}

// corrections returns the few terms that are nearest to one, and then the same for part of a value, or its text as the name of some data or a device.
function corrections({ text, key, value }) {
  const words = (prefix, names) => names.slice(0, mostWords).map((name) => prefix + quoteValue(name));
  const namesIn = (table) => model.report[table].map(({ name }) => name);
  const [, rest] = text.match(/^\w+([:=].+)/) ?? [];
  const known = [
    ...words("", model.codelets), ...words("codelet:", model.codelets), ...words("is:", Object.keys(flag)),
    ...words("data:", namesIn("data")), ...words("device:", namesIn("devices")),
    ...(rest && !key ? searchKeys.map((other) => other + rest) : []),
  ];
  const limit = text.length > 5 ? 2 : 1;
  const near = known.filter((word) => Math.abs(word.length - text.length) <= limit)
    .map((word) => ({ word, edits: editsBetween(text.toLowerCase(), word.toLowerCase()) }))
    .filter(({ edits }) => edits <= limit)
    .sort((a, b) => a.edits - b.edits);
  return [...near.slice(0, 3).map(({ word }) => word), ...(key ? [`${key}:${quoteValue(value)}`] : [`data:${text}`, `device:${text}`])];
}

// editsBetween counts the letters to add, drop, change or swap.
function editsBetween(a, b) {
  let earlier = [], last = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], earlier[j - 2] + 1);
    }
    [earlier, last] = [last, row];
  }
  return last[b.length];
}
