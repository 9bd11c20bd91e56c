package driver

import "unsafe" // the driver takes descriptions and returns statuses through pointers

const (
	memWriteOnly = 1 << 1
	memReadOnly  = 1 << 2
)

// imageTypes is indexed by the number of dimensions.
var imageTypes = [...]uint32{1: 0x10F4, 2: 0x10F1, 3: 0x10F2}

// ImageFormat is a cl_image_format.
type ImageFormat struct{ Order, Type uint32 }

// ImageShape is all that tells one image from another, but for its pixels.
type ImageShape struct {
	Format ImageFormat
	Dims   int
	Size   [3]int // 1 past Dims
	// Written says that kernels write the image. Otherwise they read it.
	Written bool
}

func (s ImageShape) flags() uintptr {
	if s.Written {
		return memWriteOnly
	}
	return memReadOnly
}

// imageDescription is a cl_image_desc.
type imageDescription struct {
	imageType uint32
	size      [3]int
	_         [5]uintptr // for arrays, pitches, mipmaps, samples and a backing buffer
}

// Image is a cl_mem that holds pixels.
type Image struct {
	object
	Shape ImageShape
}

// ImageFormats lists the formats that an image could have, given the rest of its shape.
func (c Context) ImageFormats(shape ImageShape) ([]ImageFormat, error) {
	var count uint32
	get := func(formats []ImageFormat) error {
		return status(c.call(api.getSupportedImageFormats, c.id, shape.flags(), uintptr(imageTypes[shape.Dims]), uintptr(len(formats)),
			uintptr(unsafe.Pointer(unsafe.SliceData(formats))), uintptr(unsafe.Pointer(&count)))).err("clGetSupportedImageFormats")
	}
	if err := get(nil); err != nil || count == 0 {
		return nil, err
	}
	formats := make([]ImageFormat, count)
	return formats, get(formats)
}

// NewImage returns an image, which the driver may give memory only at its first use.
func (c Context) NewImage(shape ImageShape) (Image, error) {
	description := imageDescription{imageType: imageTypes[shape.Dims]}
	copy(description.size[:shape.Dims], shape.Size[:])
	var s status
	id := c.call(api.createImage, c.id, shape.flags(), uintptr(unsafe.Pointer(&shape.Format)), uintptr(unsafe.Pointer(&description)), 0, uintptr(unsafe.Pointer(&s)))
	return Image{c.sibling(id), shape}, s.allocationErr("clCreateImage")
}

// Release frees the image once the commands that use it have ended.
func (i Image) Release() { i.release(api.releaseMemObject) }

// CopyToImage enqueues a copy of every pixel, from rows with no gaps.
func (q Queue) CopyToImage(dst Image, src Buffer) error {
	f := newFrame()
	defer f.release()
	f.offset = [3]int{}
	f.global = dst.Shape.Size
	s := f.call(q.object, api.enqueueCopyBufferToImage, q.id, uintptr(src), dst.id, 0, address(&f.offset), address(&f.global), 0, 0, 0)
	return s.allocationErr("clEnqueueCopyBufferToImage")
}

// CopyFromImage enqueues a copy of every pixel, to rows with no gaps.
func (q Queue) CopyFromImage(dst Buffer, src Image) error {
	f := newFrame()
	defer f.release()
	f.offset = [3]int{}
	f.global = src.Shape.Size
	s := f.call(q.object, api.enqueueCopyImageToBuffer, q.id, src.id, uintptr(dst), address(&f.offset), address(&f.global), 0, 0, 0, 0)
	return s.allocationErr("clEnqueueCopyImageToBuffer")
}

// Sampler is a cl_sampler.
type Sampler struct{ object }

// NewSampler returns a sampler with a cl_addressing_mode and a cl_filter_mode.
func (c Context) NewSampler(normalized bool, addressing, filter uint32) (Sampler, error) {
	var coordinates uintptr
	if normalized {
		coordinates = 1
	}
	var s status
	id := c.call(api.createSampler, c.id, coordinates, uintptr(addressing), uintptr(filter), uintptr(unsafe.Pointer(&s)))
	return Sampler{c.sibling(id)}, s.allocationErr("clCreateSampler")
}

// Release frees the sampler.
func (s Sampler) Release() { s.release(api.releaseSampler) }
