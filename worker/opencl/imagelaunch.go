package opencl

import (
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/cl"
)

func isImage(arg device.Arg) bool {
	_, is := arg.Detail.(*imageUse)
	return is
}

// boundImage is an image that stands for a buffer during one launch.
type boundImage struct {
	pooledImage
	buffer cl.Buffer
}

// launchWithImages enqueues the kernel between the copies to and from its images.
func (e *entry) launchWithImages(s *stream, l *device.Launch, grid cl.Grid, withEvent bool) (cl.Event, error) {
	var end cl.Event
	images, err := e.bindImages(s, l.Args)
	if err != nil {
		err = fmt.Errorf("kernel %s: %w", e.Name, err)
	} else if end, err = e.enqueueBetweenCopies(s, images, l.Tenant, grid, withEvent); err != nil {
		_ = s.queue.Finish() // nothing may be left running; a lost device shows again at the next call
	}
	for _, image := range images {
		image.tenant = l.Tenant
		s.images.put(image.pooledImage)
	}
	if err != nil {
		s.images.trim(0, 0) // their memory may be what was lacking
	}
	s.images.trim(maxIdleImages, e.context.device.Memory/idleImagesDivisor)
	return end, err
}

// bindImages returns the images that it has taken from the pool, beside an error too.
func (e *entry) bindImages(s *stream, args []device.Arg) (images []boundImage, err error) {
	for i, arg := range args {
		use, is := arg.Detail.(*imageUse)
		if !is {
			continue
		}
		image, err := s.images.take(e.context, use)
		if err == nil {
			images = append(images, boundImage{image, cl.Buffer(arg.Mem)})
			err = e.handle.SetImage(i, image.Image)
		}
		if err != nil {
			return images, e.blame(i, err)
		}
	}
	return images, nil
}

func (e *entry) enqueueBetweenCopies(s *stream, images []boundImage, tenant uint64, grid cl.Grid, withEvent bool) (cl.Event, error) {
	for _, image := range images {
		// A kernel may skip pixels, so an image that another group has used starts as its buffer, which shows nothing foreign.
		if image.Shape.Written && image.tenant == tenant {
			continue
		}
		if err := s.queue.CopyToImage(image.Image, image.buffer); err != nil {
			return cl.Event{}, fmt.Errorf("kernel %s: filling an image: %w", e.Name, err)
		}
	}
	end, err := e.enqueue(s, grid, withEvent)
	if err != nil {
		return cl.Event{}, err
	}
	for _, image := range images {
		if !image.Shape.Written {
			continue
		}
		if err := s.queue.CopyFromImage(image.buffer, image.Image); err != nil {
			if withEvent {
				end.Release()
			}
			return cl.Event{}, fmt.Errorf("kernel %s: reading an image back: %w", e.Name, err)
		}
	}
	return end, nil
}
