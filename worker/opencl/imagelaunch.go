package opencl

import (
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
)

func isImage(arg device.Arg) bool {
	_, is := arg.Detail.(*imageUse)
	return is
}

// boundImage is an image that stands for a buffer during one launch.
type boundImage struct {
	pooledImage
	buffer driver.Buffer
}

// launchWithImages enqueues the kernel between the copies to and from its images.
func (f *function) launchWithImages(s *stream, l *device.Launch, grid driver.Grid, timed bool) (timer, error) {
	var end timer
	images, err := f.bindImages(s, l.Args)
	if err != nil {
		err = fmt.Errorf("kernel %s: %w", f.kernel.Name, err)
	} else {
		end, err = f.enqueueBetweenCopies(s, images, l.Tenant, grid, timed)
		if err != nil {
			_ = s.queue.Finish() // nothing may be left running; a lost device shows again at the next call
		}
	}
	for _, image := range images {
		image.tenant = l.Tenant
		s.images.put(image.pooledImage)
	}
	if err != nil {
		s.images.trim(0, 0) // their memory may be what was lacking
	}
	s.images.trim(maxIdleImages, f.context.device.Memory/idleImagesDivisor)
	return end, err
}

// bindImages takes an image from the pool for each image argument. It returns those that it took, even with an error.
func (f *function) bindImages(s *stream, args []device.Arg) (images []boundImage, err error) {
	for i, arg := range args {
		use, is := arg.Detail.(*imageUse)
		if !is {
			continue
		}
		image, err := s.images.take(f.context, use)
		if err == nil {
			images = append(images, boundImage{image, driver.Buffer(arg.Mem)})
			err = f.handle.SetImage(i, image.Image)
		}
		if err != nil {
			return images, f.paramError(i, err)
		}
	}
	return images, nil
}

func (f *function) enqueueBetweenCopies(s *stream, images []boundImage, tenant uint64, grid driver.Grid, timed bool) (timer, error) {
	for _, image := range images {
		// A kernel may skip pixels, so an image that another group has used is first overwritten from the task's own buffer.
		if image.Shape.Written && image.tenant == tenant {
			continue
		}
		if err := s.queue.CopyToImage(image.Image, image.buffer); err != nil {
			return timer{}, fmt.Errorf("kernel %s: filling an image: %w", f.kernel.Name, err)
		}
	}
	end, err := f.enqueue(s, grid, timed)
	if err != nil {
		return timer{}, err
	}
	for _, image := range images {
		if !image.Shape.Written {
			continue
		}
		if err := s.queue.CopyFromImage(image.buffer, image.Image); err != nil {
			if timed {
				end.Release()
			}
			return timer{}, fmt.Errorf("kernel %s: reading an image back: %w", f.kernel.Name, err)
		}
	}
	return end, nil
}
