// The heading, the findings and the legend.

const mostChips = 60;

const countFlag = (bit) => model.tasks.flags.reduce((count, flags) => count + (flags & bit ? 1 : 0), 0);

function showHeading() {
  const total = (value, what) => element("span", element("b", value), ` ${what}`);
  const { tasks, failed, skipped, links } = model.report;
  const moved = links.reduce((sum, { from, to, bytes }) => sum + (from === to ? 0 : bytes), 0);
  document.title = `${model.name} – Starling trace`;
  byId("name").textContent = model.name;
  byId("name").title = `Run ${model.report.run}`;
  byId("totals").append(...[
    total(formatTime(model.end), "recorded"),
    total(formatCount(tasks), tasks === 1 ? "task" : "tasks"),
    failed && total(formatCount(failed), "failed"),
    skipped && total(formatCount(skipped), "skipped"),
    moved && total(formatBytes(moved), "transferred"),
  ].filter(Boolean));
}

function showFindings() {
  const lead = ({ key, value }) => key && button(".link", () => lookAt(exactTerm(key, value)), "Show");
  byId("findings").append(
    ...model.report.warnings.map((text) => element("li.warning", "Warning: ", userText(text))),
    ...model.report.findings.map((text, i) => element("li", userText(text), lead(model.leads[i]))),
  );
  const { findings, tasks, start, end } = model.report;
  const notes = [
    tasks && !findings.length && "No common cause of slowness stands out while tasks ran.",
    workIsBrief() && `Tasks span only ${formatTime(end - start)} of the ${formatTime(model.end)} recorded, from ${formatTime(start)} on. Press 0 to see the rest.`,
  ].filter(Boolean);
  if (notes.length) byId("findings").append(element("li.note", notes.join(" ")));
}

function showLegend() {
  const chips = model.ranking.slice(0, mostChips).map((codelet) => {
    const chip = button(".chip", () => toggleCodelet(codelet), swatch(codeletColour(codelet)), userText(model.codelets[codelet]));
    chip.dataset.codelet = codelet;
    return chip;
  });
  if (model.codelets.length > mostChips) chips.push(element("small", `and ${formatCount(model.codelets.length - mostChips)} more`));
  const marks = {
    failed: swatch("var(--failed)", ".pointer"),
    skipped: swatch("var(--muted)", ".pointer"),
    sampled: swatch("linear-gradient(#b4bccb 55%, var(--ink) 0 75%, #b4bccb 0)"),
  };
  for (const [name, mark] of Object.entries(marks)) {
    const query = `is:${name}`;
    if (countFlag(flag[name])) chips.push(button(".chip", () => search(byId("search").value === query ? "" : query), mark, name));
  }
  byId("legend").append(...chips);
}
