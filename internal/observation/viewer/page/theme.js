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
  try {
    themeStore.write(root.dataset.theme);
  } catch {} // the browser may forbid storage, and the choice then lasts as long as the page
}

function recallTheme() {
  try {
    const name = themeStore.read();
    if (name === "light" || name === "dark") document.documentElement.dataset.theme = name;
  } catch {} // as above
}

// The server has a new port each time, which only a cookie outlasts. A file can have no cookie.
const themeStore = location.protocol === "file:" ? {
  read: () => localStorage.getItem("starling-theme"),
  write: (name) => localStorage.setItem("starling-theme", name),
} : {
  read: () => document.cookie.match(/\bstarling-theme=(\w+)/)?.[1],
  write: (name) => (document.cookie = `starling-theme=${name}; path=/; max-age=31536000; samesite=strict`),
};

const codeletColour = (codelet) => `var(--codelet-${model.shade[codelet]})`;

// pixelOf turns "rgb(r, g, b)" into a little-endian pixel that lacks its opacity.
function pixelOf(colour) {
  const [red, green, blue] = colour.match(/\d+/g).map(Number);
  return red | (green << 8) | (blue << 16);
}
