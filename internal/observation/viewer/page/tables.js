// The statistics, in tables that sort by any column.

const cellFormats = {
  text: (text) => text,
  ratio: (ratio) => ratio.toFixed(2),
  count: (count) => formatCount(count),
  time: (time) => formatTime(time),
  bytes: (bytes) => formatBytes(bytes),
  rate: (rate) => `${formatBytes(rate)}/s`,
  share: (share) => formatShare(share),
};
const mostRows = 500;

function showTables() {
  byId("tables").append(...statistics.map(tableCard).filter(Boolean));
}

function tableCard({ id, title, columns: definitions, sortedBy, searchFor, rowsOf = (report) => report[id] }) {
  const columns = definitions.map(([name, unit]) => ({ name, unit }));
  const valuesOf = (source) => definitions.map(([, , key]) => (typeof key === "string" ? source[key] ?? null : key(source)));
  const rows = rowsOf(model.report).map((source) => ({ source, values: valuesOf(source) }));
  if (!rows.length) return null;
  const body = element("tbody");
  const cell = (tag, { unit }, content) => element(unit === "text" ? tag : `${tag}.number`, content);
  const heads = columns.map((column, i) => cell("th", column, button("", () => sort(i), column.name)));

  function line({ source, values }) {
    const cells = columns.map((column, i) => cell("td", column, values[i] === null ? "–" : userText(cellFormats[column.unit](values[i]))));
    if (id === "codelets") cells[0].prepend(swatch(codeletColour(model.codelets.indexOf(source.name))));
    if (!searchFor) return element("tr", ...cells);
    // The button is for the keyboard. Its click reaches the row.
    cells[0].append(element("button", ...cells[0].childNodes));
    const row = element("tr.searches", ...cells);
    row.addEventListener("click", () => lookAt(searchFor(source)));
    return row;
  }

  function sort(by) {
    const isText = columns[by].unit === "text", was = heads[by].ariaSort;
    const ascending = was ? was === "descending" : isText;
    const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    rows.sort((a, b) => (ascending ? 1 : -1) * compare(a.values[by], b.values[by]));
    for (const head of heads) head.ariaSort = null;
    heads[by].ariaSort = ascending ? "ascending" : "descending";
    body.replaceChildren(...rows.slice(0, mostRows).map(line));
  }

  sort(columns.findIndex(({ name }) => name === sortedBy));
  const heading = element("h2", title, rows.length > mostRows && element("small", ` the first ${mostRows} of ${formatCount(rows.length)}`));
  const scroller = element("div", element("table", element("thead", element("tr", ...heads)), body));
  Object.assign(scroller, { tabIndex: 0, role: "region", ariaLabel: title });
  const card = element("section.card", heading, scroller);
  card.id = id;
  return card;
}
