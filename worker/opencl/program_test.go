package opencl

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
)

func TestBuild(t *testing.T) {
	inParallel(t, func(r *rig) {
		r.sub("failure gives the log", func(r *rig) {
			_, err := r.tryBuild("__kernel void k(__global int *x) {\n\n\tx[0] = undeclared_thing;\n}")
			build, ok := errors.AsType[*codelet.BuildError](err)
			if !ok {
				r.Fatalf("got %v, want a BuildError", err)
			}
			r.Log(build)
			if !strings.Contains(build.Log, "undeclared_thing") || !strings.Contains(build.Log, "Source:3:") || !strings.Contains(build.Compiler, r.abilities().Platform) {
				r.Error("it lacks the mistake, its line or the compiler")
			}
		})
		r.sub("an undefined function is named", func(r *rig) {
			_, err := r.tryBuild("int absent(int);\n__kernel void k(__global int *x) { x[0] = absent(x[0]); }")
			r.wantRefusal(err, "absent")
		})
		r.sub("warnings are kept", func(r *rig) {
			log := r.build("#warning beware\n__kernel void k(__global int *x) { x[0] == 1; }").Log()
			r.wantLog(log, "Source:1:", "beware", "Source:2:", "comparison")
		})
		r.sub("an unknown kernel lists the others", func(r *rig) {
			built := r.build(kernels)
			for _, name := range []string{"Add", "describe", "add\x00"} {
				_, err := built.Kernel(name)
				wantError(r, err, fmt.Sprintf("no kernel %q", name), "add, any_group, churn, divide")
			}
		})
		r.sub("no kernel at all", func(r *rig) {
			_, err := r.build("void k(__global int *x) { x[0] = 1; }").Kernel("k")
			wantError(r, err, "declared __kernel")
		})
		r.sub("a kernel without parameters", func(r *rig) {
			built, err := r.tryBuild("__kernel void none(void) {}")
			if r.driver.name == nvidia.name && err != nil {
				wantError(r, err, "no parameters: give that kernel one")
				return
			}
			r.ok(err)
			r.ok(r.stream.Launch(r.kernel(built, "none"), over(1)))
			r.finish(r.stream)
		})
		r.sub("too much local memory", func(r *rig) {
			built, err := r.tryBuild(fmt.Sprintf(`__kernel void k(__global int *x) {
				__local int tile[%d];
				tile[x[0]] = 1;
				barrier(CLK_LOCAL_MEM_FENCE);
				x[0] = tile[x[1]];
			}`, r.device.(physicalDevice).LocalMemory))
			if r.driver.name == nvidia.name && refused(err) {
				r.Skip("NVIDIA's compiler refuses it first")
			}
			r.ok(err)
			_, err = built.Kernel("k")
			wantError(r, err, "local memory")
		})
	})
}
