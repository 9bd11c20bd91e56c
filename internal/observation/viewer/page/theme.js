// Colours. The style sheet holds them, and the canvases read them from here.

const theme = {};
const paletteSize = 16;

function readTheme() {
  const probe = document.body.appendChild(element("i"));
  const read = (name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const names = ["card", "stripe", "line", "text", "muted", "accent", "failed", "ink", "transfer", "build", "eviction"];
  for (const name of names) theme[name] = read(name);
  theme.codelets = Array.from({ length: paletteSize }, (_, i) => read(`codelet-${i}`));
  theme.reasons = model.reasons.map((name) => read(reasonVariable(name)));
  theme.font = getComputedStyle(document.body).fontFamily;
  probe.remove();
}

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

const codeletColour = (codelet) => `var(--codelet-${model.shade[codelet]})`;

// pixelOf turns "rgb(r, g, b)" into a little-endian pixel that lacks its opacity.
function pixelOf(colour) {
  const [red, green, blue] = colour.match(/\d+/g).map(Number);
  return red | (green << 8) | (blue << 16);
}
