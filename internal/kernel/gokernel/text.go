package gokernel

import (
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/gokernel/prelude"
)

// A block of fault words starts with two 32-bit words, at HaltOffset and BaseOffset, and
// has FaultWords 64-bit ones from FirstWordOffset. The protocol is in the runner's faults.go.
const (
	HaltOffset      = 0
	BaseOffset      = 4
	FirstWordOffset = 8
	FaultWords      = 2048
)

// macros give device code its fault word. Only CUDA holds launches back and maps the host's memory, so OpenCL needs neither the base nor the flags.
var macros = fmt.Sprintf(`#ifdef __OPENCL_VERSION__
#define STARLING_WORD starling_position
#define GO_RAISE()
#else
#define STARLING_HEADER(offset) ((unsigned int *)starling_words)[offset / 4]
#define STARLING_WORD ((STARLING_HEADER(%d) + starling_position) %% %d)
#define GO_RAISE() (STARLING_HEADER(%d) = 1, starling_flags[STARLING_WORD] = 1)
#endif
#define GO_FAULT (starling_words + %d + STARLING_WORD)
#define GO_FRAME starling_frame
#define GO_TABLES starling_tables
`, BaseOffset, FaultWords, HaltOffset, FirstWordOffset/wordBytes)

// runtimeParam is declared as its prefix and then its name.
type runtimeParam struct{ prefix, name string }

// runtimeParams returns the parameters that each entry of a program starts with.
func (k *Kernel) runtimeParams(p *Program) []runtimeParam {
	params := []runtimeParam{{"GLOBAL u64 *", "starling_words"}, {"GLOBAL u64 *", "starling_flags"}, {"unsigned int ", "starling_position"}}
	if p.FrameBytes > 0 {
		params = append(params, runtimeParam{"GLOBAL u8 *", "starling_frame"})
	}
	if k.Mirror.HasTables() {
		params = append(params, runtimeParam{"GLOBAL u8 *", "starling_tables"})
	}
	return params
}

// text returns all that a compiler is given for a program.
func (k *Kernel) text(p *Program) string {
	var text strings.Builder
	if k.FastMath {
		text.WriteString("#define GO_FAST\n")
	}
	var params, args []string
	for _, param := range k.runtimeParams(p) {
		params, args = append(params, param.prefix+param.name), append(args, param.name)
	}
	fmt.Fprintf(&text, "#define GO_RUNTIME_PARAMS %s\n#define GO_RUNTIME_ARGS %s\n", strings.Join(params, ", "), strings.Join(args, ", "))
	fmt.Fprintf(&text, "%s%s\n%s\n", macros, prelude.Text, p.Text)
	if k.Mirror.HasTables() {
		text.WriteString(storeText())
	}
	return text.String()
}

// CheckParams reports an entry that does not take what its launches will pass.
func (k *Kernel) CheckParams(p *Program, entry string, params []abi.Param) error {
	block := len(k.runtimeParams(p))
	if want := block + 1 + len(k.Mirror.Pointers); len(params) != want {
		return fmt.Errorf("entry %s has %d parameters, and should have %d: %s", entry, len(params), want, GenerateAgain)
	}
	size := params[block].Type.Size // 0 if it is not known
	if want := wordBytes * k.blockWords(); size != 0 && size != want {
		return fmt.Errorf("entry %s takes a block of %d bytes, and should take %d: %s", entry, size, want, GenerateAgain)
	}
	return nil
}

// GenerateAgain is the cure for a translation that does not fit.
const GenerateAgain = "run `go generate` or `starling gen` again"
