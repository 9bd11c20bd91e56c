// A row of events that do not overlap, which can be drawn at any scale without visiting them all.

// firstAtLeast gallops from `low`, so a nearby answer is cheap.
function firstAtLeast(sorted, value, low = 0) {
  let high = low;
  for (let step = 1; high < sorted.length && sorted[high] < value; step *= 2) {
    low = high + 1;
    high += step;
  }
  high = Math.min(high, sorted.length);
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Track {
  // rows are indices into table, in order of their start.
  constructor(table, rows) {
    this.rows = rows;
    this.start = new Float64Array(rows.length);
    this.end = new Float64Array(rows.length);
    // busy[i] is the total length of the events before i.
    this.busy = new Float64Array(rows.length + 1);
    for (let i = 0, last = -Infinity; i < rows.length; i++) {
      // The searches need order, which a damaged file may lack.
      this.start[i] = Math.max(table.start[rows[i]], last);
      this.end[i] = last = Math.max(table.end[rows[i]], this.start[i]);
      this.busy[i + 1] = this.busy[i] + last - this.start[i];
    }
  }

  // sweep calls visit(left, right, row, cover) at most once a cell. Events that share a cell
  // are stood for by the one in the middle of their busy time, and cover is how full the cell is.
  sweep(from, perCell, cells, visit) {
    const { start, end, busy, rows } = this;
    for (let i = firstAtLeast(end, from), right = 0; i < rows.length; ) {
      const left = Math.max(right, Math.floor((start[i] - from) / perCell));
      if (left >= cells) return;
      const edge = from + (left + 1) * perCell;
      let next = firstAtLeast(start, edge, i + 1);
      if (next - 1 > i && end[next - 1] > edge + perCell) next--;
      right = clamp(Math.round((end[next - 1] - from) / perCell), left + 1, cells);
      const time = busy[next] - busy[i];
      const middle = next - i > 1 ? firstAtLeast(busy, busy[i] + time / 2, i + 1) - 1 : i;
      const spill = i ? Math.max(0, end[i - 1] - (edge - perCell)) : 0;
      visit(left, right, rows[middle], right - left > 1 && next - i === 1 ? 1 : Math.min(1, (time + spill) / perCell));
      i = next;
    }
  }

  // nearest returns the row of the event closest to time, or -1 if none is within reach.
  nearest(time, reach) {
    const i = firstAtLeast(this.end, time);
    const ahead = i < this.rows.length ? Math.max(0, this.start[i] - time) : Infinity;
    const behind = i > 0 ? time - this.end[i - 1] : Infinity;
    return Math.min(ahead, behind) > reach ? -1 : this.rows[ahead <= behind ? i : i - 1];
  }
}

// trackOfSteps makes a track of tasks from some rows of a table of the times at which they ran. A task may have several.
function trackOfSteps(steps, rows) {
  const track = new Track(steps, rows);
  track.rows = rows.map((row) => steps.task[row]);
  return track;
}

// tracksByLane makes a track for each lane from the rows that pass keep.
function tracksByLane(table, lanes, keep = () => true) {
  const counts = new Int32Array(lanes), kept = new Uint8Array(table.lane.length);
  for (let row = 0; row < kept.length; row++) {
    if (!keep(row)) continue;
    kept[row] = 1;
    counts[table.lane[row]]++;
  }
  const rows = Array.from(counts, (count) => new Int32Array(count));
  for (let row = kept.length - 1; row >= 0; row--) {
    if (kept[row]) rows[table.lane[row]][--counts[table.lane[row]]] = row;
  }
  return rows.map((list) => new Track(table, list));
}
