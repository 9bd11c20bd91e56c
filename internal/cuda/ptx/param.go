package ptx

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

var (
	paramToken = regexp.MustCompile(`\.?[\w$%]+`)
	scalarType = regexp.MustCompile(`^\.([busf])(8|16|32|64|128)$`)
	// Compilers write .u32 for int too, so the letter says nothing about sign.
	classes = map[string]abi.Class{"b": abi.Bits, "u": abi.Integer, "s": abi.Integer, "f": abi.Float}
)

// maxSize is far more than a parameter or a constant can have.
const maxSize = 1 << 30

// parseParam reads a declaration such as ".param .align 8 .b8 name[24]". Its size is 0 if it makes no sense.
func parseParam(declaration string) (p abi.Param, size int) {
	var (
		class           abi.Class
		width, count    = 0, int64(1)
		align           int
		pointer, onChip bool
		typeName        string
		bounds          strings.Builder
	)
	for _, token := range paramToken.FindAllString(declaration, -1) {
		switch scalar := scalarType.FindStringSubmatch(token); {
		case scalar != nil:
			typeName = token
			class = classes[scalar[1]]
			width = number(scalar[2]) / 8
		case token == ".ptr":
			pointer = true
		case token == ".shared" || token == ".local" || token == ".const":
			onChip = true
		case token[0] == '.':
		case p.Name != "":
			count *= int64(number(token))
			if count > maxSize {
				count = 0
			}
			fmt.Fprintf(&bounds, "[%d]", number(token))
		case number(token) == 0:
			p.Name = token
		default:
			align = number(token)
		}
	}
	if count*int64(width) <= maxSize {
		size = width * int(count)
	}
	length := bounds.String()
	switch {
	case size == 0 || onChip:
		p.Kind = abi.Unsupported
		p.Type.Name = strings.Join(strings.Fields(declaration), " ")
	case pointer:
		p.Kind = abi.Pointer
	case length != "" && (class == abi.Bits || count > abi.MaxScalars) || width > 8:
		p.Type = abi.Type{Name: typeName + length, Size: size, Align: max(align, width)}
	default:
		p.Type = abi.Vector(typeName+length, class, width, int(count))
		if length == "" && width == 8 && class != abi.Float {
			p.Kind = abi.Word
		} else {
			p.Type.Align = max(align, width)
		}
	}
	return p, size
}
