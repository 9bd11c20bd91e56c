// Builds elements. Strings only ever become text nodes, which the page's policy enforces.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// element takes "tag.class.class", and leaves out children that are empty.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

function button(selector, onClick, ...children) {
  const node = element(`button${selector}`, ...children);
  node.addEventListener("click", onClick);
  return node;
}

function swatch(colour, shape = "") {
  const node = element(`i.swatch${shape}`);
  node.style.background = colour;
  return node;
}

// userText keeps right-to-left marks from reordering what is around them.
const userText = (text) => element("bdi", text);

function factList(facts) {
  const rows = facts.filter(([, value]) => value);
  return element("dl", ...rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

// surface clears a canvas, gives it the screen's resolution, and returns a context that draws in CSS pixels.
function surface(canvas, width, height) {
  const across = Math.round(width * devicePixelRatio), down = Math.round(height * devicePixelRatio);
  if (canvas.width !== across || canvas.height !== down) {
    canvas.width = across;
    canvas.height = down;
  }
  canvas.style.width = `${across / devicePixelRatio}px`;
  canvas.style.height = `${down / devicePixelRatio}px`;
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  context.font = `11px ${theme.font}`;
  return context;
}

const snap = (position) => Math.round(position * devicePixelRatio) / devicePixelRatio;

// fitText shortens text to a width, or returns "" if too little would be left.
function fitText(context, text, width) {
  const letters = Array.from(text.slice(0, 200));
  const whole = context.measureText(letters.join("")).width;
  if (whole <= width) return letters.join("");
  for (let keep = Math.floor((letters.length * width) / whole) - 1; keep >= 4; keep--) {
    const short = `${letters.slice(0, keep).join("")}…`;
    if (context.measureText(short).width <= width) return short;
  }
  return "";
}
