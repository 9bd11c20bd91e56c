package main

import "context"

func greyOnCPU(_ context.Context, a greyArgs) error {
	rgba, dst := a.RGBA.Slice(), a.Grey.Slice()
	for i := range dst {
		p := rgba[4*i : 4*i+4]
		luma := (77*int(p[0]) + 150*int(p[1]) + 29*int(p[2]) + 128) >> 8
		dst[i] = uint8(luma) + (255-p[3])/2
	}
	return nil
}

// blurOnCPU filters down and then across, which takes 10 terms instead of 25.
// It rounds only at the end, as the kernels do.
func blurOnCPU(_ context.Context, a filterArgs) error {
	w := int(a.Width)
	padded := make([]uint16, 2+w+2)
	sums := padded[2:][:w]
	for y := range int(a.Height) {
		r0 := a.srcRow(y - 2)
		r1 := a.srcRow(y - 1)
		r2 := a.srcRow(y)
		r3 := a.srcRow(y + 1)
		r4 := a.srcRow(y + 2)
		for x := range sums {
			sums[x] = uint16(r0[x]) + 4*uint16(r1[x]) + 6*uint16(r2[x]) + 4*uint16(r3[x]) + uint16(r4[x])
		}
		padded[0] = sums[0]
		padded[1] = sums[0]
		padded[w+2] = sums[w-1]
		padded[w+3] = sums[w-1]
		dst := a.Dst.Slice()[y*w:][:w]
		for x := range dst {
			s := padded[x : x+5]
			dst[x] = uint8((s[0] + 4*s[1] + 6*s[2] + 4*s[3] + s[4] + 128) >> 8)
		}
	}
	return nil
}

func sobelOnCPU(_ context.Context, a filterArgs) error {
	w := int(a.Width)
	for y := range int(a.Height) {
		up := a.srcRow(y - 1)
		mid := a.srcRow(y)
		down := a.srcRow(y + 1)
		dst := a.Dst.Slice()[y*w:][:w]
		for x := range dst {
			l, r := max(x-1, 0), min(x+1, w-1)
			gx := int(up[r]) + 2*int(mid[r]) + int(down[r]) - int(up[l]) - 2*int(mid[l]) - int(down[l])
			gy := int(down[l]) + 2*int(down[x]) + int(down[r]) - int(up[l]) - 2*int(up[x]) - int(up[r])
			dst[x] = uint8(min((max(gx, -gx)+max(gy, -gy))>>2, 255))
		}
	}
	return nil
}

// srcRow returns row y, or the nearest one that exists.
func (a filterArgs) srcRow(y int) []uint8 {
	y = min(max(y, 0), int(a.Height)-1)
	return a.Src.Slice()[y*int(a.Width):][:a.Width]
}

func zeroOnCPU(_ context.Context, a zeroArgs) error {
	clear(a.Counts.Slice())
	return nil
}

func histogramOnCPU(_ context.Context, a histogramArgs) error {
	counts := a.Counts.Slice()[:shades]
	for _, shade := range a.Pixels.Slice() {
		counts[shade]++
	}
	return nil
}

func levelsOnCPU(_ context.Context, a levelsArgs) error {
	counts, table := a.Counts.Slice(), a.Table.Slice()
	low, high := 0, shades-1
	for seen := counts[low]; seen <= a.Outliers; seen += counts[low] {
		low++
	}
	for seen := counts[high]; seen <= a.Outliers; seen += counts[high] {
		high--
	}
	for shade := range table {
		table[shade] = uint8(min(max(shade-low, 0)*255/max(high-low, 1), 255))
	}
	return nil
}

func stretchOnCPU(_ context.Context, a stretchArgs) error {
	table, pixels := a.Table.Slice()[:shades], a.Pixels.Slice()
	for i, shade := range pixels {
		pixels[i] = table[shade]
	}
	return nil
}
