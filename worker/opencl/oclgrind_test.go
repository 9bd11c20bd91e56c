package opencl

import (
	stdcontext "context"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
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

func TestOclgrindLinksWhatPartsMayShare(t *testing.T) {
	const common = "static int own(int n) { return n + 1; }\nstatic inline int small(int n) { return n; }\nint elsewhere(int);\n"
	on(t, []testDriver{oclgrind}, func(r *rig) {
		part := &Program{Source: common + "__constant int table[] = {1, 2};\nint elsewhere(int n) { return own(small(n)) + table[n]; }"}
		r.wantInts(&Program{Source: common + "__kernel void k(__global int *x) { x[0] = own(elsewhere(small(x[0]))); }", Parts: []*Program{part}}, 3)
		_, err := (&Program{Source: "__constant int table[] = {3};", Binaries: [][]byte{r.output(part.Library).Binary}}).Build(r.deviceName())
		r.wantRefusal(err, "table is defined in two parts")
	})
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
		runtime.Submit(g, codelet.New("with a fallback", library, cpu.Func(func(_ stdcontext.Context, a intsArgs) error {
			a.X.Slice()[0] = 1
			return nil
		})), intsArgs{data.Wrap(x).InOut()})
		r.ok(g.Wait())
		wantSlice(r, x, []int32{1})
	})
}
