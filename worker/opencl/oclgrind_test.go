package opencl

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/testenv"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cpu"
)

func TestUnderTheOclgrindCommand(t *testing.T) {
	if _, err := exec.LookPath("oclgrind"); err != nil {
		testenv.Oclgrind.Missing(t, err)
	}
	inChild, output := testenv.ChildUnder(t, []string{"oclgrind", "--inst-counts"})
	if !inChild {
		if !strings.Contains(output, "Instructions executed for kernel 'k'") {
			t.Errorf("Oclgrind did not run the kernel:\n%s", output)
		}
		return
	}
	all, err := devices()
	if err != nil {
		t.Fatal(err)
	}
	newRig(t, oclgrind, all[0]).wantInts(&Program{Source: "__kernel void k(__global int *x) { x[get_global_id(0)] = 3; }"}, 3, 3)
}

func TestOclgrindRefusesAFunc(t *testing.T) {
	on(t, []testDriver{oclgrind}, func(r *rig) {
		library := Func[intsArgs]{Run: func(*Call, intsArgs) error { return errors.New("it ran") }}
		rt, err := runtime.New(runtime.Config{Devices: []string{"cpu", r.deviceName()}})
		r.ok(err)
		defer rt.Close()
		g, x := rt.Group(r.Context()), []int32{0}
		runtime.Submit(g, codelet.New("alone", library), intsArgs{data.Wrap(x).InOut()})
		wantError(r, g.Wait(), "Oclgrind is not thread-safe")

		g = rt.Group(r.Context())
		runtime.Submit(g, codelet.New("with a fallback", library, cpu.Func(func(_ context.Context, a intsArgs) error {
			a.X.Slice()[0] = 1
			return nil
		})), intsArgs{data.Wrap(x).InOut()})
		r.ok(g.Wait())
		wantSlice(r, x, []int32{1})
	})
}
