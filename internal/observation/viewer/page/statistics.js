// Which tables there are. A column is its heading, its unit, and its key in a row of diagnose.Report or a function of that row.
// searchFor gives the search that a click on a row makes.

const statistics = [
  {
    id: "codelets", title: "Codelets", sortedBy: "Total",
    searchFor: ({ name, device }) => `${exactTerm("codelet", name)} ${exactTerm("device", device)}`,
    columns: [
      ["Codelet", "text", "name"], ["Device", "text", "device"], ["Tasks", "count", "count"], ["Failed", "count", "failed"],
      ["Skipped", "count", "skipped"], ["Total", "time", "total"], ["p50", "time", "p50"], ["p99", "time", "p99"], ["Max", "time", "max"],
      ["Actual ÷ predicted", "ratio", (row) => (row.predicted ? row.actual / row.predicted : null)],
    ],
  },
  {
    id: "devices", title: "Devices", sortedBy: "Utilisation",
    searchFor: ({ name }) => (name === "no device" ? 'device:"no device"' : exactTerm("device", name)),
    rowsOf: ({ devices, noDevice }) => (noDevice ? [...devices, { name: "no device", tasks: noDevice }] : devices),
    columns: [
      ["Device", "text", "name"], ["Tasks", "count", "tasks"], ["Off the workers", "count", (row) => row.offWorkers || null],
      ["Utilisation", "share", "utilisation"], ["Peak memory", "bytes", (row) => row.peakBytes || null], ["Evictions", "count", "evictions"],
    ],
  },
  {
    id: "data", title: "Data", sortedBy: "Moved",
    searchFor: ({ name }) => exactTerm("data", name),
    columns: [
      ["Data", "text", "name"], ["Handles", "count", "handles"], ["Size", "bytes", "size"], ["Copies", "count", "copies"],
      ["Moved", "bytes", "bytes"], ["Total", "time", "total"], ["Waited for", "time", "waited"], ["Packed", "count", "packed"],
    ],
  },
  {
    id: "links", title: "Links", sortedBy: "Busy",
    columns: [
      ["From", "text", "from"], ["To", "text", "to"], ["Transfers", "count", "count"], ["Size", "bytes", "bytes"], ["Busy", "time", "busy"],
      ["Rate", "rate", (row) => (row.busy ? (row.bytes / row.busy) * 1e9 : null)],
    ],
  },
  {
    id: "builds", title: "Builds", sortedBy: "Total",
    columns: [
      ["Codelet", "text", "codelet"], ["Device", "text", "device"], ["Compiled", "count", "compiled"], ["Failed", "count", "failed"],
      ["Total", "time", "total"],
    ],
  },
  {
    id: "bouncing", title: "Data that bounces", sortedBy: "Total",
    searchFor: ({ name }) => exactTerm("data", name),
    columns: [
      ["Data", "text", "name"], ["Between", "text", (row) => row.between.join(", ")], ["Transfers", "count", "transfers"],
      ["Size", "bytes", "bytes"], ["Total", "time", "total"], ["Waited for", "time", "waited"],
    ],
  },
];
