// Paints tracks as lines of pixels and stretches them, so that a frame costs the same however many events it shows.

class Strips {
  canvas = document.createElement("canvas");

  // begin makes room for some lines, each `width` CSS pixels from one time to another.
  begin(lines, width, from, to) {
    this.cells = Math.max(1, Math.round(width * devicePixelRatio));
    this.from = from;
    this.perCell = (to - from) / this.cells;
    if (this.image?.width !== this.cells || this.image.height < lines) {
      this.image = new ImageData((this.canvas.width = this.cells), (this.canvas.height = Math.max(1, lines)));
      this.pixels = new Uint32Array(this.image.data.buffer);
    }
    this.pixels.fill(0);
  }

  // paint tells onWide of each event with room for a name.
  paint(line, track, pixelFor, strength, onWide) {
    const { pixels, cells } = this, base = line * cells, wide = 30 * devicePixelRatio;
    track.sweep(this.from, this.perCell, cells, (left, right, index, cover) => {
      const pixel = pixelFor(index) | ((strength * (140 + 115 * cover)) << 24);
      // A hairline keeps neighbours of one colour apart.
      const stop = right - left > 3 && right < cells ? right - 1 : right;
      for (let cell = left; cell < stop; cell++) pixels[base + cell] = pixel;
      if (right - left > wide) onWide?.(left / devicePixelRatio, right / devicePixelRatio, index);
    });
  }

  finish() {
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
  }

  stretch(context, line, x, y, height) {
    context.imageSmoothingEnabled = false;
    context.drawImage(this.canvas, 0, line, this.cells, 1, snap(x), snap(y), this.cells / devicePixelRatio, snap(height));
  }
}

// painters returns, for each table, the function that gives an event's colour.
function painters() {
  const shades = theme.codelets.map(pixelOf), reasons = theme.reasons.map(pixelOf);
  const { shade, tasks: { codelet }, gaps: { reason } } = model;
  const always = (colour, pixel = pixelOf(colour)) => () => pixel;
  return {
    tasks: (i) => shades[shade[codelet[i]]],
    gaps: (i) => reasons[reason[i]],
    transfers: always(theme.transfer),
    builds: always(theme.build),
    evictions: always(theme.eviction),
  };
}
