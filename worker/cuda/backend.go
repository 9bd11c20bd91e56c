package cuda

import (
	"errors"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

var backend = &device.Backend{Name: device.CUDA, Devices: devices, Fold: foldKernel, Compare: compareKernel}

func devices() ([]device.Device, error) {
	if err := driver.Init(); err != nil {
		return nil, err
	}
	found, err := driver.Devices()
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errors.New("the CUDA driver found no device")
	}
	gpus := make([]device.Device, len(found))
	for i, d := range found {
		gpus[i] = &gpu{d}
	}
	return gpus, nil
}

type gpu struct{ driver.Device }

// Info gives all of memory as the largest allocation: CUDA sets no other limit.
func (g *gpu) Info() device.Info {
	return device.Info{Model: g.Name, UUID: g.UUID, Captures: driver.HasGraphs(), Memory: g.Memory, MaxAlloc: g.Memory}
}

func (g *gpu) Open() (device.Context, error) {
	primary, err := g.Retain()
	if err != nil {
		return nil, err
	}
	return &context{gpu: g, primary: primary}, nil
}
