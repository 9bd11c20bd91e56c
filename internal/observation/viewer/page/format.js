// Numbers as people read them. Times are in nanoseconds.

const timeUnits = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const byteUnits = [[2 ** 40, "TiB"], [2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]];

const unitFor = (units, value) => units.find(([size]) => Math.abs(value) >= size) ?? units.at(-1);

function scaled(units, value) {
  const [size, name] = unitFor(units, value);
  const number = value / size;
  return `${number >= 100 ? Math.round(number) : Number(number.toPrecision(3))} ${name}`;
}

const formatTime = (time) => (time ? scaled(timeUnits, time) : "0");
const formatBytes = (bytes) => scaled(byteUnits, bytes);
const formatRate = (bytes, time) => (time ? `${formatBytes((bytes / time) * 1e9)}/s` : "");
const formatCount = new Intl.NumberFormat("en").format;
const formatShare = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

// formatInstant has enough digits to tell apart times that differ by step.
function formatInstant(time, step, largest = time) {
  const [size, name] = unitFor(timeUnits, largest);
  const digits = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
  return time ? `${(time / size).toFixed(digits)} ${name}` : "0";
}
