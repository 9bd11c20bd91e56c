package mutation

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"
)

const prelude = "kernel/gokernel/prelude/"

// on is the back end that can show a mistake. Only Oclgrind runs a group's work-items side by side without a GPU.
var mistakes = []struct{ name, on, file, right, wrong string }{
	{"a small integer is not truncated", "pocl", "kernelgen/device/numbers.go", "e.Type.Size < 4 {", "e.Type.Size < 0 {"},
	{"a long shift wraps", "pocl", prelude + "numbers.h", "n < bits ? (U)(x << (u32)n) : (U)0", "(U)(x << (u32)n)"},
	{"a signed shift brings in zeros", "pocl", "kernelgen/device/numbers.go", "case isSigned && op == ir.Shr:", "case isSigned && op == ir.Shr && false:"},
	{"a multiplication fuses", "pocl", prelude + "dialect.h", "FP_CONTRACT OFF", "FP_CONTRACT ON"},
	{"min drops a NaN", "pocl", prelude + "numbers.h", "{ return x < y ? x : y < x ?", "{ return x < y || y != y ? x : y < x || x != x ?"},
	{"a copy ignores an overlap", "pocl", "kernelgen/device/stmt.go", "if (to.at > from.at)", "if (0)"},
	{"an In is never the same data as an output", "pocl", "kernelgen/device/form.go", "return true, read.Any(", "return true, false && read.Any("},
	{"any turn's panic is reported", "pocl", prelude + "atomics.h", "go_min_u64(turn, ((u64)1 << 50) - 2) << 14 | site", "(u64)site"},
	{"no barrier follows a write", "oclgrind", "kernelgen/device/group_print.go", "} else {\n\t\tf.line(\"GO_BARRIER();\")\n", "} else {\n"},
	{"no barrier precedes a write", "oclgrind", "kernelgen/device/group_print.go", "if f.mayBeReading {", "if f.mayBeReading && false {"},
	{"every work-item makes a group's update", "oclgrind", "kernelgen/device/group.go", "ir.Has[*ir.Atomic](all) || ir.Written(all).Any(isShared) || ", ""},
	{"a swap has no temporaries", "cpu", "kernelgen/lower/assign.go", "if len(left) == 1 {", "if len(left) > 0 {"},
	{"a value moves past a write", "cpu", "kernelgen/tidy/forward.go", ".MayOverlap(reads) {", ".MayOverlap(reads[:0]) {"},
	{"a guard vouches for a negative index", "cpu", "kernelgen/tidy/guards.go", "p.rangeOf(index).low.Sign() < 0", "false"},
	{"a loop's last turn is not tested", "pocl", "kernelgen/precheck/nest.go", "test(fails.Op, index.high, limit)", "test(fails.Op, index.low, limit)"},
	{"a check is dropped one element early", "cpu", "kernelgen/tidy/bounds.go", ">= 0 && x.high.Cmp(y.low) < 0", ">= 0 && x.high.Cmp(y.low) <= 0"},
}

// disagreed matches a kernel that was built and ran, and then gave another result, another panic, or a sanitizer's report.
var disagreed = regexp.MustCompile(`(k\d+)\.go:\n\s+(with up to \d+ turns:\n\s+(\w+\[|the error is: (<nil>|.*panic))|.*data race|Invalid (read|write))`)

func TestRandomKernelsCatchEachMistake(t *testing.T) {
	for _, m := range mistakes {
		t.Run(m.name, func(t *testing.T) {
			overlay := planted(t, m.file, m.right, m.wrong)
			if !*plant {
				return
			}
			var output []byte
			// Giving a seed leaves out the kernels that were not drawn at random.
			for seed := 1; seed < 1000; seed += seed + 10 {
				test := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-timeout=0", "-run", "TestKernelsAgreeWithGo", "../randomkernel")
				test.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+overlay, "TMPDIR="+t.TempDir(),
					"STARLING_KERNELS_ON="+m.on, fmt.Sprint("STARLING_KERNELS_SEED=", seed), fmt.Sprint("STARLING_KERNELS=", seed+10))
				var err error
				output, err = test.CombinedOutput()
				if found := disagreed.FindSubmatch(output); found != nil {
					t.Logf("%s caught it", found[1])
					return
				}
				if err != nil {
					break
				}
			}
			t.Fatalf("the random kernels did not catch it:\n%.2000s", output)
		})
	}
}
