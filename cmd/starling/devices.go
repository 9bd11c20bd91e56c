package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

func newDevices(out *printer) *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List the devices and compilers, and say what to install for those that are missing",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			found := findDevices()
			found.addCompilers()
			return out.print(found)
		},
	}
}

// inventory is what a machine has, and lacks.
type inventory struct {
	Devices   []foundDevice   `json:"devices"`
	Compilers []foundCompiler `json:"compilers"`
	Missing   []missingPart   `json:"missing"`
	// Mismatches explains the compilers that do not suit the driver or a card.
	Mismatches []string `json:"mismatches,omitempty"`
}

type foundDevice struct {
	// Index is for build's --device. The CPU has none.
	Index   *int   `json:"index"`
	Name    string `json:"name"`
	Model   string `json:"model"`
	Memory  int64  `json:"memory,omitempty"`
	Standby bool   `json:"standby"`
}

type foundCompiler struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Path    string `json:"path"`
}

type missingPart struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// anywhere is a codelet that is never built. It makes a runtime list the devices of every back end.
var anywhere = codelet.New("anywhere",
	cpu.Func(func(context.Context, struct{}) error { return nil }),
	opencl.Kernel[struct{}]{Name: "anywhere", Source: "kernel void anywhere() {}"},
	cuda.Kernel[struct{}]{Name: "anywhere", Source: "__global__ void anywhere() {}"},
)

// findDevices loads the drivers of the given back ends, or of all.
func findDevices(backends ...string) *inventory {
	found := &inventory{Devices: []foundDevice{}, Compilers: []foundCompiler{}, Missing: []missingPart{}}
	_ = os.Unsetenv("STARLING_TRACE") // or this runtime would replace the user's trace; fails only for a bad name
	var config runtime.Config
	for _, backend := range []string{device.CPU, device.OpenCL, device.CUDA} {
		if len(backends) > 0 && !slices.Contains(backends, backend) {
			config.Exclude = append(config.Exclude, backend)
		}
	}
	rt, _ := runtime.New(config) // those names are valid
	defer rt.Close()
	for _, d := range rt.Devices(anywhere) {
		switch {
		case slices.Contains(config.Exclude, d.Name):
		case d.Err != nil:
			found.Missing = append(found.Missing, missingPart{d.Name, d.Err.Error()})
		default:
			found.Devices = append(found.Devices, foundDevice{Name: d.Name, Model: d.Model, Memory: d.Memory, Standby: d.Standby})
		}
	}
	// OpenCL's come first, so that an index means what it does to ccl_c.
	order := []string{device.CPU, device.OpenCL, device.CUDA}
	slices.SortStableFunc(found.Devices, func(a, b foundDevice) int {
		return cmp.Or(slices.Index(order, backendOf(a.Name))-slices.Index(order, backendOf(b.Name)), len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	next := 0
	for i := range found.Devices {
		if d := &found.Devices[i]; d.Name != device.CPU {
			d.Index = new(next)
			next++
		}
	}
	return found
}

func backendOf(name string) string { return strings.TrimRight(name, "0123456789") }

func (v *inventory) addCompilers() {
	for _, c := range append(compile.Compilers(), compile.NVCC()) {
		if c.Err != nil {
			v.Missing = append(v.Missing, missingPart{c.Name, c.Err.Error()})
		} else {
			v.Compilers = append(v.Compilers, foundCompiler{c.Name, c.Version, c.Path})
		}
	}
	v.Mismatches = compile.Mismatches()
}

func (v *inventory) String() string {
	devices := [][]string{{"INDEX", "DEVICE", "MODEL", "MEMORY", "USED"}}
	for _, d := range v.Devices {
		row := []string{"-", d.Name, d.Model, "-", "by default"}
		if d.Index != nil {
			row[0], row[3] = strconv.Itoa(*d.Index), humanize.IBytes(uint64(d.Memory))
		}
		if d.Standby {
			row[4] = "when named, or when no other can run a codelet"
		}
		devices = append(devices, row)
	}
	text := table("", devices)
	if len(v.Compilers) > 0 {
		compilers := [][]string{{"COMPILER", "VERSION", "PATH"}}
		for _, c := range v.Compilers {
			compilers = append(compilers, []string{c.Name, cmp.Or(c.Version, "-"), c.Path})
		}
		text += "\n" + table("", compilers)
	}
	if len(v.Mismatches) > 0 {
		text += "\nMismatched:\n  " + strings.Join(v.Mismatches, "\n  ") + "\n"
	}
	if len(v.Missing) > 0 {
		text += "\nMissing:\n"
	}
	var reasons strings.Builder
	for _, m := range v.Missing {
		reasons.WriteString("  " + m.Name + ": " + m.Reason + "\n")
	}
	return text + reasons.String()
}
