package compile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// A kernel with no group size must be right for any group that divides its range, and a group of one
// work-item always does. Its padded variant sees just that, whatever its real group is, and work-items
// outside the range end at once. The launch passes the range as its global offset, because
// every function can read that without a parameter.
const (
	padPrelude = `size_t starling_id(uint d) { return (uint)get_group_id(d) * (uint)get_local_size(d) + (uint)get_local_id(d); }
size_t starling_side(uint d) { uint side = get_global_offset(d); return side ? side : 1; }
size_t starling_zero(uint d) { return 0; }
size_t starling_one(uint d) { return 1; }
#define get_global_id starling_id
#define get_group_id starling_id
#define get_global_size starling_side
#define get_num_groups starling_side
#define get_global_offset starling_zero
#define get_local_id starling_zero
#define get_local_size starling_one
`
	padGuard = " if ((starling_id(0) >= starling_side(0)) | (starling_id(1) >= starling_side(1)) | (starling_id(2) >= starling_side(2))) return; "
	// PaddedKernel is the variant's name. The outline is only a guess, and that this exists proves that the guard is in it.
	PaddedKernel = "starling_padded"
)

// groupWord matches what reaches a work-item's real group in spite of padPrelude.
var groupWord = regexp.MustCompile(`^(?:_*local|barrier|get_\w*(?:sub_group|linear_id|enqueued)\w*|` + foreignWords + `)$`)

// Pad builds a program that has the padded variant of a kernel. The caller releases it.
// The error completes a sentence about why the kernel has no such variant.
func (c *Compiler) Pad(s *Source, kernel string, all []Kernel) (driver.Program, error) {
	b := c.newBuilder(s)
	if s.executable() != nil || len(b.units) != 1 {
		return driver.Program{}, errors.New("its program is a binary, or is linked from parts")
	}
	o, u := b.outline(), b.units[0].wrapped("", "")
	for i := range o.tokensOf(kernel, all) {
		if groupWord.MatchString(o.text(i)) {
			return driver.Program{}, fmt.Errorf("its source uses %s", o.text(i))
		}
	}
	// Later versions have global variables, of which the variant would have its own.
	if slices.ContainsFunc(u.Options.flags(), func(flag string) bool {
		return strings.HasPrefix(flag, "-cl-std=") && !strings.HasPrefix(flag, "-cl-std=CL1")
	}) {
		return driver.Program{}, errors.New("it is in a version of OpenCL C after 1.2")
	}
	if u.Options.Language == "" {
		u.Options.Language = "CL1.2"
	}
	edits := map[int]string{}
	for _, f := range o.functions[kernel] {
		if f.body.to > f.body.from {
			edits[f.params[0].from-2] = PaddedKernel
			edits[f.body.from] = "{" + padGuard
		}
	}
	if len(edits) == 0 {
		return driver.Program{}, errors.New("a macro makes its definition")
	}
	program, _, err := c.compile(u.edited(padPrelude, o.rewrite(edits)), driver.Program.Build)
	if err != nil {
		return driver.Program{}, fmt.Errorf("its padded variant did not build: %w", err)
	}
	return program, nil
}
