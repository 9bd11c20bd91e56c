// Opens the trace and connects the parts.

function restyle() {
  readTheme();
  layOut();
}

function listen() {
  listenToPointer();
  addEventListener("keydown", onKey);
  addEventListener("hashchange", ({ newURL }) => restoreState(newURL));
  addEventListener("resize", layOut);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
  byId("search").addEventListener("input", applyFilter);
  byId("critical").addEventListener("click", toggleCritical);
  byId("fit").addEventListener("click", showAll);
  byId("theme").addEventListener("click", () => {
    toggleTheme();
    restyle();
  });
  watchResolution();
}

// Moving the window to another screen changes its resolution without resizing it.
function watchResolution() {
  const changed = () => {
    layOut();
    watchResolution();
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
}

async function openTrace() {
  const payload = byId("payload");
  loadModel(await decode(payload.textContent));
  payload.remove();
  showHeading();
  showFindings();
  showLegend();
  showTables();
  document.body.dataset.state = "ready";
  restyle();
  restoreState(location.href);
  listen();
}

// page.go has this called once the page is parsed.
function start() {
  recallTheme();
  openTrace().catch((error) => {
    document.body.dataset.state = "failed";
    byId("status").textContent = `This page could not be opened: ${error.message}`;
    throw error;
  });
}
