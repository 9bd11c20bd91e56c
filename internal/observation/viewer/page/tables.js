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
  byId("tables").append(...statistics.filter(({ id }) => model.report[id].length).map(tableCard));
}

function tableCard({ id, title, columns: definitions, sortedBy }) {
  const columns = definitions.map(([name, unit]) => ({ name, unit }));
  const rows = model.report[id].map((row) => definitions.map(([, , key]) => (typeof key === "string" ? row[key] : key(row))));
  const body = element("tbody");
  const cell = (tag, { unit }, content) => element(unit === "text" ? tag : `${tag}.number`, content);
  const heads = columns.map((column, i) => cell("th", column, button("", () => sort(i), column.name)));

  function line(row) {
    const cells = columns.map((column, i) => cell("td", column, row[i] === null ? "–" : userText(cellFormats[column.unit](row[i]))));
    const codelet = id === "codelets" ? model.codelets.indexOf(row[0]) : -1;
    if (codelet >= 0) cells[0].prepend(swatch(codeletColour(codelet)));
    return element("tr", ...cells);
  }

  function sort(by) {
    const isText = columns[by].unit === "text", was = heads[by].ariaSort;
    const ascending = was ? was === "descending" : isText;
    const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    rows.sort((a, b) => (ascending ? 1 : -1) * compare(a[by], b[by]));
    for (const head of heads) head.ariaSort = null;
    heads[by].ariaSort = ascending ? "ascending" : "descending";
    body.replaceChildren(...rows.slice(0, mostRows).map(line));
  }

  sort(columns.findIndex(({ name }) => name === sortedBy));
  const heading = element("h2", title, rows.length > mostRows && element("small", ` the first ${mostRows} of ${formatCount(rows.length)}`));
  const card = element("section.card", heading, element("div", element("table", element("thead", element("tr", ...heads)), body)));
  card.id = id;
  return card;
}
