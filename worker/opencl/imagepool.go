package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// A stream keeps this many images between launches, in this fraction of the device's memory.
const (
	maxIdleImages     = 16
	idleImagesDivisor = 32
)

var errNoImages = errors.New("the device has no images or samplers")

// imagePool holds one stream's images. The stream runs its commands in order, so
// the next launch may reuse an image at once, and no other stream ever sees it.
type imagePool struct {
	idle  []pooledImage // the least recently used first
	bytes int64
}

type pooledImage struct {
	driver.Image
	bytes int64
	// tenant is the device.Launch.Tenant of the last launch that used the image, and 0 in a new image.
	tenant uint64
}

func (p *imagePool) take(c *context, use *imageUse) (pooledImage, error) {
	if at := slices.IndexFunc(p.idle, func(i pooledImage) bool { return i.Shape == use.shape }); at >= 0 {
		image := p.idle[at]
		p.idle = slices.Delete(p.idle, at, at+1)
		p.bytes -= image.bytes
		return image, nil
	}
	if err := c.checkImage(use); err != nil {
		return pooledImage{}, err
	}
	image, err := c.handle.NewImage(use.shape)
	return pooledImage{Image: image, bytes: use.bytes}, err
}

func (p *imagePool) put(image pooledImage) {
	p.idle = append(p.idle, image)
	p.bytes += image.bytes
}

func (p *imagePool) trim(count int, bytes int64) {
	for len(p.idle) > count || p.bytes > bytes {
		p.idle[0].Release()
		p.bytes -= p.idle[0].bytes
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

func (c *context) checkImage(use *imageUse) error {
	d, s := c.device, use.shape
	limit, verb := d.MaxImage2D, "read"
	if s.Dims == 3 {
		limit = d.MaxImage3D
	}
	if s.Written {
		verb = "write"
	}
	switch {
	case !d.Images:
		return errNoImages
	case use.bytes == 0:
		return fmt.Errorf("an image of %s has no pixels", formatSizes(s.Size, s.Dims))
	case s.Size[0] > limit[0] || s.Size[1] > limit[1] || s.Size[2] > limit[2]:
		return fmt.Errorf("an image of %s is too large: the device allows %s", formatSizes(s.Size, s.Dims), formatSizes(limit, s.Dims))
	case s.Dims == 3 && s.Written && !d.Has("cl_khr_3d_image_writes"):
		return errors.New("the device cannot write 3-D images: it lacks cl_khr_3d_image_writes")
	}
	formats, err := c.handle.ImageFormats(s)
	if err == nil && !slices.Contains(formats, s.Format) {
		err = fmt.Errorf("the device cannot %s %d-D images of %v", verb, s.Dims, use.format)
	}
	return err
}
