package main

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/par"
)

//go:generate go tool starling gen

// denoise is non-local means. It replaces each pixel with a mean of those in a window around it, in which
// a pixel counts for more the more its surrounding patch is like this one's. So noise goes, and edges stay.
//
// Unlike the other stages it is written once, in Go, and `starling gen` translates it for each back end.
var denoise = codelet.New("denoise", nonLocalMeansKernel)

const (
	patchRadius  = 3  // a patch is 7x7
	windowRadius = 10 // a window is 21x21

	tileSide = 32 // a group makes a square of pixels
	runSize  = 8  // a work-item makes a run of them, one below another
	runs     = tileSide / runSize

	patchSide = 2*patchRadius + 1
	margin    = windowRadius + patchRadius // how far beyond a tile its pixels look
)

// likeness is the weight of a patch whose squared differences add up to distance. It is close to the usual
// exp(-mean / h²) with h = 12 shades, and at most 2¹⁴, so that a window's weighted sum fits a uint32.
func likeness(distance int32) uint32 {
	closeness := uint32(max(1<<15-distance, 0)) >> 8
	square := closeness * closeness
	return square * square >> 14
}

// nonLocalMeans takes the window's offsets one at a time. For one offset, neighbouring pixels' patches overlap, so their
// distances are running sums, first across and then down. That takes a few terms for each pixel instead of 49.
//
//starling:kernel
func nonLocalMeans(r par.Range, a filterArgs) {
	src, dst := a.Src.Slice(), a.Dst.Slice()
	width, height := int(a.Width), int(a.Height)
	for tileRow, tileColumn := range r.Groups2((height+tileSide-1)/tileSide, (width+tileSide-1)/tileSide) {
		top, left := tileRow*tileSide, tileColumn*tileSide
		rows, columns := min(height-top, tileSide), min(width-left, tileSide)

		// The rows of these two are padded to an odd number of words, which lets a GPU read a column at once.
		var pixels [tileSide + 2*margin][tileSide + 2*margin + 2]uint8
		var across [tileSide + 2*patchRadius][tileSide + 1]int32
		var totals, weights [runs][tileSide][runSize]uint32

		for run, x := range par.Items2(runs, tileSide) {
			for y := run; y < rows+2*margin; y += runs {
				row := src[min(max(top+y-margin, 0), height-1)*width:]
				for i := x; i < tileSide+2*margin; i += tileSide {
					pixels[y][i] = row[min(max(left+i-margin, 0), width-1)]
				}
			}
		}
		for dy := range 2*windowRadius + 1 {
			for dx := range 2*windowRadius + 1 {
				for run, y := range par.Items2(runs, tileSide+2*patchRadius) {
					first := run * runSize
					if first >= columns || y >= rows+2*patchRadius {
						continue
					}
					var squares [runSize + patchSide - 1]int32
					here := pixels[y+windowRadius][first+windowRadius:][:len(squares)]
					there := pixels[y+dy][first+dx:][:len(squares)]
					for i := range squares {
						difference := int32(here[i]) - int32(there[i])
						squares[i] = difference * difference
					}
					var sum int32
					for i := range patchSide - 1 {
						sum += squares[i]
					}
					for i := range runSize {
						sum += squares[i+patchSide-1]
						across[y][first+i] = sum
						sum -= squares[i]
					}
				}
				for run, x := range par.Items2(runs, tileSide) {
					first := run * runSize
					if first >= rows || x >= columns {
						continue
					}
					var distance int32
					for i := range patchSide - 1 {
						distance += across[first+i][x]
					}
					for i := range runSize {
						distance += across[first+i+patchSide-1][x]
						weight := likeness(distance)
						totals[run][x][i] += weight * uint32(pixels[first+i+patchRadius+dy][x+patchRadius+dx])
						weights[run][x][i] += weight
						distance -= across[first+i][x]
					}
				}
			}
		}
		for run, x := range par.Items2(runs, tileSide) {
			for i := range runSize {
				if y := run*runSize + i; y < rows && x < columns {
					weight := weights[run][x][i] // never zero, since a patch is like itself
					dst[(top+y)*width+left+x] = uint8((totals[run][x][i] + weight/2) / weight)
				}
			}
		}
	}
}
