// Unpacks what payload.go packs.

async function decode(base64) {
  const packed = Uint8Array.fromBase64?.(base64) ?? bytesOf(atob(base64));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf(10) + 1;
  const trace = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  for (const { table, name, length, wide } of trace.columns) {
    const column = wide ? new Float64Array(length) : new Int32Array(length);
    at = readColumn(bytes, at, column);
    (trace[table] ??= {})[name] = column;
  }
  return trace;
}

function bytesOf(text) {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// It multiplies because JavaScript's shifts stop at 32 bits.
function readColumn(bytes, at, column) {
  for (let i = 0, value = 0; i < column.length; i++) {
    let byte = bytes[at++];
    const negative = byte & 1;
    let size = (byte & 127) >> 1;
    for (let weight = 64; byte & 128; weight *= 128) {
      byte = bytes[at++];
      size += (byte & 127) * weight;
    }
    column[i] = value += negative ? -size - 1 : size;
  }
  return at;
}

// listAt reads one row of a table of lists.
function listAt({ end, values }, row) {
  return values.subarray(row ? end[row - 1] : 0, end[row]);
}

// listHas makes no view of the row, because a search asks this of every task.
function listHas({ end, values }, row, test) {
  for (let at = row ? end[row - 1] : 0; at < end[row]; at++) if (test(values[at])) return true;
  return false;
}
