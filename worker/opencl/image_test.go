package opencl

import (
	"image/color"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/runtime"
)

const imaging = `
#define X (int)get_global_id(0)
#define Y (int)get_global_id(1)
#define Z (int)get_global_id(2)
__kernel void mirror1(__read_only image1d_t in, __write_only image1d_t out) {
	write_imagei(out, X, read_imagei(in, get_image_width(in) - 1 - X));
}
__kernel void transpose(__read_only image2d_t in, __write_only image2d_t out) {
	write_imagef(out, (int2)(Y, X), read_imagef(in, (int2)(X, Y)));
}
__kernel void flatten(__read_only image3d_t in, __write_only image2d_t out) {
	write_imagei(out, (int2)(Z, Y), read_imagei(in, (int4)(0, Y, Z, 0)) * 100 + read_imagei(in, (int4)(1, Y, Z, 0)));
}
__kernel void sample(__read_only image2d_t in, sampler_t s, float x, __global float *out) {
	out[0] = read_imagef(in, s, (float2)(x, 0.5f)).x;
}`

const volumeWriter = `
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
__kernel void mirror3(__read_only image3d_t in, __write_only image3d_t out) {
	int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
	write_imagei(out, (int4)(at.xy, 1 - at.z, 0), read_imagei(in, at));
}`

type filterArgs[T any] struct {
	In  data.In[T]
	Out data.Out[T]
}

// filter is a kernel from one image to another, with a work-item for each pixel of the first.
func filter[T any](text, name string, format Format, from, to []int) Kernel[filterArgs[T]] {
	return Kernel[filterArgs[T]]{Name: name, Source: text, Launch: func(a filterArgs[T], l *codelet.Launch) {
		l.Range(from...)
		l.Args(ReadImage(a.In, format, from...), WriteImage(a.Out, format, to...))
	}}
}

func wantFiltered[T comparable](r *rig, rt *runtime.Runtime, k Kernel[filterArgs[T]], in, want []T) {
	r.Helper()
	got := make([]T, len(want))
	r.ok(submit(r, rt, k, filterArgs[T]{data.Wrap(in).In(), data.Wrap(got).Out()}))
	wantSlice(r, got, want)
}

func pixels(values ...int32) (all [][4]int32) {
	for _, v := range values {
		all = append(all, [4]int32{v, -v, 0, 2 * v})
	}
	return all
}

func TestImages(t *testing.T) {
	ints := Format{RGBA, Int32}
	inParallel(t, func(r *rig) {
		rt := r.newRuntime(runtime.Config{})
		r.sub("1-D, by channel", func(r *rig) {
			wantFiltered(r, rt, filter[int16](imaging, "mirror1", Format{RGBA, Int16}, []int{2}, []int{2}), []int16{1, 2, 3, 4, 5, 6, 7, -8}, []int16{5, 6, 7, -8, 1, 2, 3, 4})
		})
		r.sub("2-D, by pixel", func(r *rig) {
			in := []color.RGBA{{R: 1}, {G: 2}, {B: 3}, {A: 4}, {R: 255}, {G: 6}}
			wantFiltered(r, rt, filter[color.RGBA](imaging, "transpose", Format{RGBA, Unorm8}, []int{3, 2}, []int{2, 3}), in, []color.RGBA{in[0], in[3], in[1], in[4], in[2], in[5]})
		})
		r.sub("3-D, read", func(r *rig) {
			k := filter[[4]int32](imaging, "flatten", ints, []int{2, 2, 2}, []int{2, 2})
			hook := k.Launch
			k.Launch = func(a filterArgs[[4]int32], l *codelet.Launch) { hook(a, l); l.Range(1, 2, 2) }
			wantFiltered(r, rt, k, pixels(1, 2, 3, 4, 5, 6, 7, 8), pixels(102, 506, 304, 708))
		})
		r.sub("3-D, written", func(r *rig) {
			if !r.abilities().Has("cl_khr_3d_image_writes") {
				r.Skip("the device cannot write them")
			}
			wantFiltered(r, rt, filter[[4]int32](volumeWriter, "mirror3", ints, []int{3, 1, 2}, []int{3, 1, 2}), pixels(1, 2, 3, 4, 5, 6), pixels(4, 5, 6, 1, 2, 3))
		})
		r.sub("in place, by many tasks at once", func(r *rig) {
			g := rt.Group(r.Context())
			mirror := codelet.New("mirror", filter[[4]int32](imaging, "mirror1", ints, []int{3}, []int{3}))
			var all [][][4]int32
			for i := range int32(12) {
				all = append(all, pixels(i, 100, 200))
				h := data.Wrap(all[i])
				for range 3 {
					runtime.Submit(g, mirror, filterArgs[[4]int32]{h.In(), h.Out()})
				}
			}
			r.ok(g.Wait())
			for i, got := range all {
				wantSlice(r, got, pixels(200, 100, int32(i)))
			}
		})
		r.sub("mistakes", func(r *rig) {
			try := func(elements int, format Format, size ...int) error {
				k := filter[int32](imaging, "mirror1", format, size, size)
				hook := k.Launch
				k.Launch = func(a filterArgs[int32], l *codelet.Launch) { hook(a, l); l.Range(1) }
				return submit(r, rt, k, filterArgs[int32]{data.Wrap(make([]int32, elements)).In(), data.Wrap(make([]int32, elements)).Out()})
			}
			tooWide := r.abilities().MaxImage2D[0] + 1
			for want, err := range map[string]error{
				"4 of float32, but the data's elements are int32": try(8, Format{RGBA, Float32}, 2),
				"4 of uint32":          try(8, Format{RGBA, Uint32}, 2),
				"no format":            try(8, Format{}, 2),
				"needs 12 elements":    try(8, ints, 3),
				"cannot have the size": try(8, ints, -1, -2),
				"1 to 3 dimensions":    try(8, ints),
				"a read_only 1-D image, but the hook's argument 1 is a read_only 2-D image": try(8, ints, 2, 1),
				"has no pixels": try(0, ints, 0),
				"is too large":  try(4*tooWide, ints, tooWide),
			} {
				wantError(r, err, "kernel mirror1", want)
			}
			unlisted := &imageUse{format: Format{R, "unlisted"}, bytes: 1}
			unlisted.shape.Dims = 2
			wantError(r, r.context.(*context).checkImage(unlisted), "cannot read 2-D images of R unlisted")
		})
		r.sub("samplers", func(r *rig) { r.checkSamplers(rt) })
		r.sub("the pool", (*rig).checkImagePool)
	})
}

func (r *rig) checkSamplers(rt *runtime.Runtime) {
	type args struct {
		In  data.In[[4]float32]
		Out data.Out[float32]
	}
	row := [][4]float32{{10}, {20}, {30}, {40}}
	for _, c := range []struct {
		Sampling
		x, want float32
		refusal string
	}{
		{Sampling: Sampling{}, x: 9, want: 40},
		{Sampling: Sampling{Addressing: ClampToBorder}, x: 9, want: 0},
		{Sampling: Sampling{Addressing: Unchecked}, x: 2.5, want: 30},
		{Sampling: Sampling{Filter: Linear}, x: 1, want: 15},
		{Sampling: Sampling{Normalized: true}, x: 0.375, want: 20},
		{Sampling: Sampling{Addressing: Repeat, Normalized: true}, x: 1.375, want: 20},
		{Sampling: Sampling{Addressing: MirroredRepeat, Normalized: true}, x: 1.375, want: 30},
		{Sampling: Sampling{Addressing: Repeat}, refusal: "needs Normalized"},
		{Sampling: Sampling{Addressing: 9}, refusal: "no Addressing 9"},
		{Sampling: Sampling{Filter: 9}, refusal: "no Filter 9"},
	} {
		got := []float32{-1}
		err := submit(r, rt, Kernel[args]{Name: "sample", Source: imaging, Launch: func(a args, l *codelet.Launch) {
			l.Range(1)
			l.Args(ReadImage(a.In, Format{RGBA, Float32}, 4, 1), Sampler(c.Sampling), c.x, a.Out)
		}}, args{data.Wrap(row).In(), data.Wrap(got).Out()})
		if c.refusal != "" {
			wantError(r, err, c.refusal)
		} else if err != nil || got[0] != c.want {
			r.Errorf("%+v at %v: got %v and %v, want %v", c.Sampling, c.x, got[0], err, c.want)
		}
	}
}

func (r *rig) checkImagePool() {
	mirror, pool := r.kernel(r.build(imaging), "mirror1"), &r.stream.(*stream).images
	in, out := r.upload(make([]int32, 4*maxIdleImages)...), r.alloc(16*maxIdleImages)
	launch := func(width int, out device.Mem) error {
		h := data.Wrap(make([][4]int32, width))
		read, _ := spec.OpenSpecial(ReadImage(h.In(), Format{RGBA, Int32}, width))
		write, _ := spec.OpenSpecial(WriteImage(h.Out(), Format{RGBA, Int32}, width))
		return r.stream.Launch(mirror, over(width, device.Arg{Mem: in, Detail: read.Detail}, device.Arg{Mem: out, Detail: write.Detail}))
	}
	for range 3 {
		r.ok(launch(1, out))
	}
	if len(pool.idle) != 2 {
		r.Errorf("equal launches left %d images, want 2", len(pool.idle))
	}
	for width := range maxIdleImages {
		r.ok(launch(width+1, out))
	}
	if len(pool.idle) != maxIdleImages {
		r.Errorf("the pool has %d images, want %d", len(pool.idle), maxIdleImages)
	}
	if !r.is(pocl) {
		return
	}
	// PoCL refuses to copy to another context's buffer, by which time the kernel has been enqueued.
	if wantError(r, launch(1, newRig(r.T, r.driver, r.device).alloc(16)), "reading an image back"); len(pool.idle) > 0 || pool.bytes != 0 {
		r.Errorf("a failure left %+v", *pool)
	}
}

func TestAnImageShowsNoPixelsOfAnotherGroup(t *testing.T) {
	inParallel(t, func(r *rig) {
		rt, size := r.newRuntime(runtime.Config{}), []int{3}
		whole := filter[[4]int32](imaging, "mirror1", Format{RGBA, Int32}, size, size)
		first := whole
		first.Launch = func(a filterArgs[[4]int32], l *codelet.Launch) {
			whole.Launch(a, l)
			l.Range(1)
		}
		wantFiltered(r, rt, whole, pixels(1, 2, 3), pixels(3, 2, 1))
		wantFiltered(r, rt, first, pixels(4, 5, 6), pixels(6, 0, 0))
	})
}
