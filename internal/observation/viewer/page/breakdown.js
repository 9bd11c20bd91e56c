// The side panel while nothing is selected: where each device's time went, and the critical path's.

// Words for the names that diagnose.Reason has.
const reasonTexts = {
  dependency: "waiting for a predecessor",
  transfer: "waiting for a transfer",
  build: "waiting for a build",
  queued: "ready, not yet started",
  "placed elsewhere": "work placed elsewhere",
  "nested group": "waiting for a nested group",
  finishing: "no task left to start",
};

const reasonText = (name) => reasonTexts[name] ?? name;
const reasonVariable = (name) => `idle-${name.replace(" ", "-")}`;
const reasonColour = (name) => `var(--${reasonVariable(name)})`;

const tasksOn = ({ tasks, offWorkers }) => `${plural(tasks, "task")}${offWorkers ? `, ${formatCount(offWorkers)} off the workers` : ""}`;

function breakdown() {
  const { devices, criticalPath: path } = model.report;
  return [
    element("h2", "Where the time went"),
    ...devices.filter(({ tasks }) => tasks).flatMap((device) => shares(device.name, tasksOn(device), device.busy, device.idle)),
    ...(path.tasks ? shares("critical path", plural(path.tasks, "task"), path.running, path.waiting) : []),
    element("p.hint", element("small", "The line under a lane says why it was idle. Click anything for details.")),
  ];
}

function shares(subject, note, running, waiting) {
  const parts = [
    { text: "running", colour: "var(--running)", time: running, shape: "" },
    ...model.reasons
      .map((name) => ({ text: reasonText(name), colour: reasonColour(name), time: waiting[name], shape: ".thin" }))
      .sort((a, b) => b.time - a.time),
  ];
  const total = parts.reduce((sum, { time }) => sum + time, 0) || 1;
  const shown = parts.filter(({ time }, i) => i === 0 || time / total >= 0.005);
  const segment = ({ colour, time }) => {
    const node = element("i");
    Object.assign(node.style, { background: colour, flex: `${time / total} 0 0` });
    return node;
  };
  const line = ({ text, colour, time, shape }) => element("div.share", swatch(colour, shape), text, element("small", formatTime(time)), element("b", formatShare(time / total)));
  return [element("div.subject", element("b", userText(subject)), element("small", note)), element("div.shares", ...shown.map(segment)), ...shown.map(line)];
}
