// Which tables there are. A column is its heading, its unit, and its key in a row of diagnose.Report or a function of that row.

const statistics = [
  {
    id: "codelets", title: "Codelets", sortedBy: "Total",
    columns: [
      ["Codelet", "text", "name"], ["Device", "text", "device"], ["Tasks", "count", "count"], ["Failed", "count", "failed"],
      ["Total", "time", "total"], ["p50", "time", "p50"], ["p99", "time", "p99"],
      ["Actual ÷ predicted", "ratio", (row) => (row.predicted ? row.actual / row.predicted : null)],
    ],
  },
  {
    id: "devices", title: "Devices", sortedBy: "Utilisation",
    columns: [
      ["Device", "text", "name"], ["Tasks", "count", "tasks"], ["Utilisation", "share", "utilisation"],
      ["Peak memory", "bytes", (row) => row.peakBytes || null], ["Evictions", "count", "evictions"],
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
    columns: [
      ["Data", "text", "name"], ["Between", "text", (row) => row.between.join(", ")], ["Transfers", "count", "transfers"],
      ["Size", "bytes", "bytes"], ["Total", "time", "total"], ["Waited for", "time", "waited"],
    ],
  },
];
