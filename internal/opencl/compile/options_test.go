package compile

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/opencl/driver"
)

func TestOptionsRenderInOrder(t *testing.T) {
	all := Options{
		Language: "CL2.0", SinglePrecisionConstants: true, FlushToZero: true, PreciseDivSqrt: true, NoOptimization: true,
		MultiplyAdd: true, NoSignedZeros: true, UnsafeMath: true, FiniteMath: true, FastMath: true, UniformGroups: true,
		NoSubgroupProgress: true, Debug: true, NoWarnings: true, WarningsAsErrors: true, Raw: []string{"-b", "-a"},
	}
	d := &driver.Device{Abilities: driver.Abilities{Languages: []string{"CL2.0"}, RoundedDivision: true, NonUniformGroups: true, Extensions: []string{"cl_khr_subgroups"}}}
	const want = "-cl-std=CL2.0 -cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable " +
		"-cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math " +
		"-cl-uniform-work-group-size -cl-no-subgroup-ifp -g -w -Werror -b -a"
	if flags, err := all.flagsFor(d); err != nil || strings.Join(flags, " ") != want {
		t.Errorf("got %q and %v", flags, err)
	}
	if flags := new(Options).flags(); len(flags) > 0 {
		t.Errorf("the default is %q", flags)
	}
}
