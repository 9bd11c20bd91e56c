package main

import "image"

// orientation says how to show a picture that a camera stored as its sensor lay:
// reverse the stored axes as marked, and then perhaps swap them.
type orientation struct{ reverseX, reverseY, swap bool }

// exifOrientations has the values of the EXIF tag that ask for a change.
var exifOrientations = map[uint32]orientation{
	2: {reverseX: true},
	3: {reverseX: true, reverseY: true},
	4: {reverseY: true},
	5: {swap: true},
	6: {reverseY: true, swap: true},
	7: {reverseX: true, reverseY: true, swap: true},
	8: {reverseX: true, swap: true},
}

func (o orientation) upright(stored *image.Gray) *image.Gray {
	if o == (orientation{}) {
		return stored
	}
	w, h := stored.Rect.Dx(), stored.Rect.Dy()
	bounds := stored.Rect
	start := 0
	stepX := 1
	stepY := w
	if o.swap {
		bounds = image.Rect(0, 0, h, w)
		stepX = h
		stepY = 1
	}
	if o.reverseX {
		start, stepX = start+(w-1)*stepX, -stepX
	}
	if o.reverseY {
		start, stepY = start+(h-1)*stepY, -stepY
	}
	shown := image.NewGray(bounds)
	for y := range h {
		for x, shade := range stored.Pix[y*stored.Stride:][:w] {
			shown.Pix[start+x*stepX+y*stepY] = shade
		}
	}
	return shown
}
