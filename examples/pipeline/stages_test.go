package main

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
	"github.com/starling-go/starling/worker/cuda"
)

// awkwardSizes are smaller than the filters, prime, and on both sides of a whole group.
var awkwardSizes = []size{{1, 1}, {1, 9}, {9, 1}, {2, 2}, {3, 5}, {16, 16}, {257, 1}, {51, 5}, {23, 19}}

// backEnd is a way to run the stages. Each OpenCL driver gets a process in which it is the only one.
type backEnd struct {
	name, on, icd string
	driver        testenv.Driver
	// large are the sizes that it has time for besides the awkward ones.
	large []size
}

var (
	cpuSizes = []size{{509, 251}}
	gpuSizes = []size{{4001, 2999}, {1, 1_000_003}, {1_000_003, 1}}
	backEnds = []backEnd{
		{name: "cpu", on: "cpu", large: cpuSizes},
		{name: "pocl", on: "opencl", icd: "libpocl.so.2", driver: testenv.PoCL, large: cpuSizes},
		{name: "oclgrind", on: "opencl", icd: testenv.OclgrindLibrary, driver: testenv.Oclgrind},
		{name: "nvidia-opencl", on: "opencl", icd: "libnvidia-opencl.so.1", driver: testenv.NVIDIAOpenCL, large: gpuSizes},
		{name: "cuda", on: "cuda", driver: testenv.CUDA, large: gpuSizes},
	}
)

func TestEachBackEnd(t *testing.T) {
	for _, b := range backEnds {
		t.Run(b.name, func(t *testing.T) {
			if b.icd != "" {
				inChild, output := testenv.Child(t, append(testenv.OnlyICD(t, b.icd), "OCLGRIND_DATA_RACES=1")...)
				if strings.Contains(output, "Invalid ") || strings.Contains(output, "data race") { // Oclgrind only prints these
					t.Error(output)
				}
				if !inChild {
					return
				}
			}
			rt := newRuntime(t, runtime.Config{})
			for _, stage := range computeStages(b.denoises()) {
				switch err := rt.Prepare(t.Context(), stage, runtime.On(b.on)); {
				case errors.Is(err, runtime.ErrNoDevice):
					b.driver.Missing(t, err)
				case errors.Is(err, toolkit.ErrMissing):
					testenv.CUDACompilers.Missing(t, err)
				case err != nil:
					t.Error(err)
				}
			}
			t.Run("matches the reference", func(t *testing.T) { b.testStages(t, rt) })
			t.Run("writes each Out whole", b.testModes)
			t.Run("writes the same file as the CPU", b.testCommand)
			if b.denoises() {
				t.Run("denoises as the reference does", func(t *testing.T) { b.testDenoise(t, rt) })
				t.Run("denoises before it finds edges", b.testDenoiseCommand)
			}
		})
	}
}

func (b backEnd) testStages(t *testing.T, rt *runtime.Runtime) {
	t.Helper()
	flat := image.NewNRGBA(image.Rect(0, 0, 40, 30))
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	speck := image.NewGray(image.Rect(0, 0, 80, 60)) // its edges are all outliers
	speck.SetGray(30, 20, color.Gray{Y: 255})
	pictures := []image.Image{flat, speck}
	for i, s := range slices.Concat(awkwardSizes, b.large) {
		pictures = append(pictures, scene(int(s.width), int(s.height), uint64(i)))
	}
	for _, picture := range pictures {
		t.Run(picture.Bounds().Max.String(), func(t *testing.T) {
			got, stats := b.edges(t, rt, picture)
			wantSame(t, got, reference(picture))
			if b.on != "cpu" && !severalDevices(stats) {
				wantOneRoundTrip(t, stats, int64(len(got.Pix)))
			}
		})
	}
}

func (b backEnd) testModes(t *testing.T) {
	picture := scene(31, 23, 1)
	got, _ := b.edges(t, newRuntime(t, runtime.Config{Check: true}), picture)
	wantSame(t, got, reference(picture))
}

func (b backEnd) testCommand(t *testing.T) {
	saveScenes(t, "x.jpg")
	runOnCPU(t, exitOK, "-o", "want", "x.jpg")
	stdout, _ := runWith(t.Context(), t, exitOK, "-on", b.on, "-o", "got", "x.jpg")
	wantText(t, strings.Join(strings.Fields(stdout), " "), "grey "+b.on, "blur "+b.on, "sobel "+b.on, "histogram "+b.on, "stretch "+b.on)
	got, err := os.ReadFile("got/x.edges.png")
	must(t, err)
	want, err := os.ReadFile("want/x.edges.png")
	must(t, err)
	if !slices.Equal(got, want) {
		t.Error("the files differ")
	}
}

func (b backEnd) edges(t *testing.T, rt *runtime.Runtime, picture image.Image) (*image.Gray, trace.Stats) {
	t.Helper()
	bounds := picture.Bounds()
	rgba, result := image.NewRGBA(bounds), image.NewGray(bounds)
	draw.Draw(rgba, bounds, picture, image.Point{}, draw.Src)
	g := rt.Group(t.Context())
	defer g.Close()
	edges := submitEdges(g, size{int32(bounds.Dx()), int32(bounds.Dy())}, data.Wrap(rgba.Pix), false, runtime.On(b.on))
	must(t, errors.Join(runtime.Read(g, edges, result.Pix), g.Wait()))
	return result, g.Stats()
}

func severalDevices(stats trace.Stats) bool {
	devices := map[string]bool{}
	for _, task := range stats.Tasks {
		if task.Device != "cpu" {
			devices[task.Device] = true
		}
	}
	return len(devices) > 1
}

func wantOneRoundTrip(t *testing.T, stats trace.Stats, pixels int64) {
	t.Helper()
	var up, down, copies int64
	for _, link := range stats.Links {
		if copies += link.Copies; link.From == "host" {
			up += link.Bytes
		} else {
			down += link.Bytes
		}
	}
	if copies != 2 || up != 4*pixels || down != pixels {
		t.Errorf("want one upload of %d bytes and one download of %d:\n%v", 4*pixels, pixels, stats)
	}
}

func TestCUDAKernelsCompileAndFitTheirArguments(t *testing.T) {
	programs := []struct {
		language string
		cuda.Program
		kernels map[string]any
	}{
		{"NVVM", cuda.Program{NVVM: greyNVVM}, map[string]any{"grey": greyArgs{}}},
		{"C++", cuda.Program{Source: cudaCXX}, map[string]any{
			"blur": filterArgs{}, "sobel": filterArgs{}, "histogram": histogramArgs{}, "levels": levelsArgs{}, "stretch": stretchArgs{},
		}},
		{"PTX", cuda.Program{PTX: zeroPTX}, map[string]any{"zero": zeroArgs{}}},
	}
	for _, program := range programs {
		for _, arch := range []int{75, 90} {
			t.Run(fmt.Sprint(program.language, " for ", arch), func(t *testing.T) {
				program.Options.Target = fmt.Sprint("sm_", arch)
				built, err := program.Build("")
				if errors.Is(err, toolkit.ErrMissing) {
					testenv.CUDACompilers.Missing(t, err)
				}
				must(t, err)
				if built.Log != "" {
					t.Errorf("the compiler warns:\n%s", built.Log)
				}
				for name, args := range program.kernels {
					at := slices.IndexFunc(built.Kernels, func(k kernel.Info) bool { return k.Name == name })
					if at < 0 {
						t.Fatalf("there is no kernel %s", name)
					}
					wantParameters(t, built.Kernels[at], reflect.TypeOf(args), program.PTX == "")
				}
			})
		}
	}
}

// wantParameters compares sizes and, if the language has types, those of the buffers' elements.
func wantParameters(t *testing.T, k kernel.Info, args reflect.Type, typed bool) {
	t.Helper()
	if len(k.Params) != args.NumField() {
		t.Fatalf("%s has %d parameters for the %d fields of %v", k.Name, len(k.Params), args.NumField(), args)
	}
	for i, param := range k.Params {
		field := args.Field(i)
		kind, size := kernel.Scalar, int(field.Type.Size())
		if slice, isBuffer := field.Type.MethodByName("Slice"); isBuffer {
			kind, size = kernel.Global, int(slice.Type.Out(0).Elem().Size())
		}
		if field.Name == "RGBA" { // read a pixel at a time
			size *= 4
		}
		if param.Kind.Known && param.Kind.Value != kind || (typed || kind == kernel.Scalar) && param.Size.Value != size {
			t.Errorf("%s takes %+v for field %s, a %v", k.Name, param, field.Name, field.Type)
		}
	}
}
