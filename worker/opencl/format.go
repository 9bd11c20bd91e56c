package opencl

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// Format is the layout of a pixel.
type Format struct {
	// Channels are in the order of their addresses, and each is of one Type.
	Channels Channels
	Type     ChannelType
}

// String gives a format as "RGBA unorm8".
func (f Format) String() string { return string(f.Channels) + " " + string(f.Type) }

// Channels lists a pixel's channels in the order of their addresses.
type Channels string

// The orders of channels. Every device that has images has RGBA.
const (
	R         Channels = "R"
	A         Channels = "A"
	RG        Channels = "RG"
	RA        Channels = "RA"
	RGBA      Channels = "RGBA"
	BGRA      Channels = "BGRA"
	ARGB      Channels = "ARGB"
	Intensity Channels = "intensity" // one value, read in all four channels
	Luminance Channels = "luminance" // one value, read as red, green and blue
)

// ChannelType says how a channel is stored, and how a kernel reads it.
type ChannelType string

// The types of channel. Go holds each as the type of that name, unless noted.
const (
	Unorm8  ChannelType = "unorm8"  // a uint8, read as a float from 0 to 1
	Unorm16 ChannelType = "unorm16" // a uint16, likewise
	Snorm8  ChannelType = "snorm8"  // an int8, read as a float from -1 to 1
	Snorm16 ChannelType = "snorm16" // an int16, likewise
	Int8    ChannelType = "int8"
	Int16   ChannelType = "int16"
	Int32   ChannelType = "int32"
	Uint8   ChannelType = "uint8"
	Uint16  ChannelType = "uint16"
	Uint32  ChannelType = "uint32"
	Float16 ChannelType = "float16" // its bits, in a uint16
	Float32 ChannelType = "float32"
)

var orders = map[Channels]struct {
	code  uint32
	count int
}{
	R: {0x10B0, 1}, A: {0x10B1, 1}, RG: {0x10B2, 2}, RA: {0x10B3, 2},
	RGBA: {0x10B5, 4}, BGRA: {0x10B6, 4}, ARGB: {0x10B7, 4}, Intensity: {0x10B8, 1}, Luminance: {0x10B9, 1},
}

var channelTypes = map[ChannelType]struct {
	code  uint32
	class abi.Class
	size  int
}{
	Snorm8: {0x10D0, abi.Signed, 1}, Snorm16: {0x10D1, abi.Signed, 2},
	Unorm8: {0x10D2, abi.Unsigned, 1}, Unorm16: {0x10D3, abi.Unsigned, 2},
	Int8: {0x10D7, abi.Signed, 1}, Int16: {0x10D8, abi.Signed, 2}, Int32: {0x10D9, abi.Signed, 4},
	Uint8: {0x10DA, abi.Unsigned, 1}, Uint16: {0x10DB, abi.Unsigned, 2}, Uint32: {0x10DC, abi.Unsigned, 4},
	Float16: {0x10DD, abi.Unsigned, 2}, Float32: {0x10DE, abi.Float, 4},
}

// elementsPerPixel checks that a Go type is one channel of the format, or one whole pixel.
func (f Format) elementsPerPixel(element reflect.Type) (int, error) {
	channels, channel := orders[f.Channels].count, channelTypes[f.Type]
	if channels == 0 || channel.size == 0 {
		return 0, fmt.Errorf("there is no format with the Channels %q and the Type %q", f.Channels, f.Type)
	}
	layout, err := abi.Layout(element)
	if err != nil {
		return 0, err
	}
	for _, lanes := range []int{1, channels} {
		if want := abi.Vector("", channel.class, channel.size, lanes); layout.Size == want.Size && slices.Equal(layout.Scalars, want.Scalars) {
			return channels / lanes, nil
		}
	}
	return 0, fmt.Errorf("a pixel of %v is %d of %v, but the data's elements are %v",
		f, channels, abi.Scalar{Size: channel.size, Class: channel.class}, layout)
}
