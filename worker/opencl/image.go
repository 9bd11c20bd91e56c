package opencl

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// ReadImage passes one of the task's inputs as a read_only image, which is a
// copy made on the device. size is the width, then any height and depth. The
// data is rows of pixels with no gaps, and T is one channel or one whole pixel.
func ReadImage[T any](in data.In[T], format Format, size ...int) Arg {
	return imageArg(access.HandleIn(reflect.ValueOf(in)), false, format, size)
}

// WriteImage is like [ReadImage] for a write_only image, which is copied to the
// output after the kernel. The kernel must write every pixel, as for any [data.Out].
func WriteImage[T any](out data.Out[T], format Format, size ...int) Arg {
	return imageArg(access.HandleIn(reflect.ValueOf(out)), true, format, size)
}

// imageUse is the detail of an image's Arg.
type imageUse struct {
	format Format
	shape  driver.ImageShape
	bytes  int64
}

func imageArg(handle *access.Handle, written bool, format Format, size []int) Arg {
	if err := checkPixels(handle, format, size); err != nil {
		return newArg(spec.Special{Err: err})
	}
	use := &imageUse{format: format, bytes: int64(handle.Bytes()), shape: driver.ImageShape{
		Format: driver.ImageFormat{Order: orders[format.Channels].code, Type: channelTypes[format.Type].code},
		Dims:   len(size), Size: [3]int{1, 1, 1}, Written: written,
	}}
	copy(use.shape.Size[:], size)
	argument := abi.Argument{Kind: abi.Image, Type: handle.Elem, Writes: written, Dims: len(size)}
	return newArg(spec.Special{Argument: argument, Handle: handle, Detail: use})
}

func checkPixels(handle *access.Handle, format Format, size []int) error {
	switch {
	case handle == nil:
		return errors.New("the image's data is not one of the task's accesses")
	case len(size) < 1 || len(size) > 3:
		return fmt.Errorf("an image has 1 to 3 dimensions, not %d", len(size))
	}
	elements, err := format.elementsPerPixel(handle.Elem)
	if err != nil {
		return err
	}
	for _, side := range size {
		if side < 0 || side > math.MaxInt/max(1, elements) {
			return fmt.Errorf("an image cannot have the size %v", size)
		}
		elements *= side
	}
	if elements != handle.Len {
		return fmt.Errorf("an image of %v pixels of %v needs %d elements, but the data is %v", size, format, elements, handle)
	}
	return nil
}
