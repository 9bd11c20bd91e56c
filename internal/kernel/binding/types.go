package binding

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// goType is a Go type as text, with its size and alignment.
type goType struct {
	text        string
	size, align int
}

// region is some bytes of a kernel's type. Its offsets and its members' paths start afresh.
type region struct {
	size    int
	scalars []abi.Scalar
	members []abi.Member
}

var (
	errPacked = errors.New("its members are packed more tightly than Go can lay them out")

	vectorName = regexp.MustCompile(`^(u?(char|short|int|long|longlong)|float|double)[1-4](_\d+a)?$`)
	// lane matches the members of CUDA's vectors and halves, which OpenCL's do not have.
	lane = regexp.MustCompile(`^([xyzw]|__x|[xy]\.__x)$`)
)

// typeFor returns a Go type that fits t. One whose layout is not known is bytes.
func typeFor(t abi.Type) (goType, error) {
	r := region{t.Size, t.Scalars, t.Members}
	if vectorName.MatchString(t.Name) || t.IsHalf() && r.isVector() || len(t.Scalars) == 0 {
		r.members = nil
	}
	return r.whole()
}

// whole returns a type of exactly the region's size.
func (r region) whole() (goType, error) {
	switch {
	case r.size == 0:
		return goType{"byte", 1, 1}, nil
	case len(r.members) == 0 && r.isRun() && r.size%r.scalars[0].Size == 0: // three lanes take the room of four
		return arrayOf(r.size/r.scalars[0].Size, scalarType(r.scalars[0])), nil
	}
	t, err := r.part(true)
	if err == nil && t.size != r.size {
		err = errPacked
	}
	return t, err
}

// part returns a type for the region's contents. With padded, a struct also covers the bytes after those.
func (r region) part(padded bool) (goType, error) {
	switch {
	case len(r.scalars) == 0:
		return goType{fmt.Sprintf("[%d]byte", r.size), r.size, 1}, nil
	case !padded && r.isVector():
		return arrayOf(len(r.scalars), scalarType(r.scalars[0])), nil
	case len(r.members) > 0 && strings.HasPrefix(r.members[0].Path, "[0]"):
		return r.array(padded)
	}
	return r.structure(padded)
}

// isRun reports whether the region starts with scalars of one type in a row, and has no others.
func (r region) isRun() bool {
	for i, s := range r.scalars {
		if s != (abi.Scalar{Offset: i * s.Size, Size: r.scalars[0].Size, Class: r.scalars[0].Class}) {
			return false
		}
	}
	return len(r.scalars) > 0
}

func (r region) isVector() bool {
	return r.isRun() && !slices.ContainsFunc(r.members, func(m abi.Member) bool { return !lane.MatchString(m.Path) })
}

// cut returns the bytes from one offset to another, with the members whose paths go on from a prefix.
func (r region) cut(from, to int, prefix string) region {
	part := region{size: to - from}
	for _, s := range r.scalars {
		if s.Offset >= from && s.Offset < to {
			s.Offset -= from
			part.scalars = append(part.scalars, s)
		}
	}
	for _, m := range r.members {
		rest, found := strings.CutPrefix(m.Path, prefix)
		if found && prefix != "" && strings.IndexAny(rest, ".[") == 0 {
			part.members = append(part.members, abi.Member{Path: strings.TrimPrefix(rest, "."), Offset: m.Offset - from})
		}
	}
	return part
}

// array returns an array of structs. Only its first element has members, so the next starts where the scalars past those begin to repeat.
func (r region) array(padded bool) (goType, error) {
	lastMember := slices.MaxFunc(r.members, func(a, b abi.Member) int { return cmp.Compare(a.Offset, b.Offset) })
	for each := 1; each < len(r.scalars); each++ {
		stride, count := r.scalars[each].Offset-r.scalars[0].Offset, len(r.scalars)/each
		fits := count*stride == r.size || count*stride < r.size && !padded
		if stride <= lastMember.Offset || len(r.scalars)%each != 0 || !fits || !r.repeats(each, stride) {
			continue
		}
		element := r.cut(0, stride, "[0]")
		if element.isVector() {
			element.members = nil
		}
		if t, err := element.whole(); err == nil {
			return arrayOf(count, t), nil
		}
	}
	t, err := r.cut(0, r.size, "[0]").part(padded)
	t.text = "[1]" + t.text
	return t, err
}

func (r region) repeats(each, stride int) bool {
	for i, s := range r.scalars[each:] {
		s.Offset -= stride
		if s != r.scalars[i] {
			return false
		}
	}
	return true
}

// fields returns where each field of a struct starts. Scalars that no compiler has named get a field each, with no Path.
func (r region) fields() []abi.Member {
	fields := slices.DeleteFunc(slices.Clone(r.members), func(m abi.Member) bool { return strings.ContainsAny(m.Path, ".[") })
	slices.SortStableFunc(fields, func(a, b abi.Member) int { return cmp.Compare(a.Offset, b.Offset) })
	var unnamed []abi.Member
	for _, s := range r.scalars {
		if len(fields) == 0 || s.Offset < fields[0].Offset {
			unnamed = append(unnamed, abi.Member{Offset: s.Offset})
		}
	}
	return append(unnamed, fields...)
}

func (r region) structure(padded bool) (goType, error) {
	t, fields, taken := goType{text: "struct {\n", align: 1}, r.fields(), names{}
	padTo := func(offset int) {
		if offset > t.size {
			t.text += fmt.Sprintf("_ [%d]byte\n", offset-t.size)
			t.size = offset
		}
	}
	for i, f := range fields {
		end := r.size
		if i+1 < len(fields) {
			end = fields[i+1].Offset
		}
		if end <= f.Offset { // it has no size
			continue
		}
		field, err := r.cut(f.Offset, end, f.Path).part(false)
		if err != nil || f.Offset%field.align != 0 || f.Offset < t.size {
			return t, cmp.Or(err, errPacked)
		}
		padTo(f.Offset)
		t.text += taken.add(exported(f.Path, fmt.Sprint("At", f.Offset))) + " " + field.text + "\n"
		t.size += field.size
		t.align = max(t.align, field.align)
	}
	if padded {
		padTo(r.size)
	}
	padTo((t.size + t.align - 1) / t.align * t.align)
	t.text += "}"
	return t, nil
}

func scalarType(s abi.Scalar) goType {
	switch {
	case s.Class == abi.Integer:
		s.Class = abi.Signed
	case s.Class == abi.Bits, s.Class == abi.Float && s.Size < 4:
		s.Class = abi.Unsigned
	}
	return goType{s.String(), s.Size, s.Size}
}

func arrayOf(count int, element goType) goType {
	if count == 1 {
		return element
	}
	return goType{fmt.Sprintf("[%d]%s", count, element.text), count * element.size, element.align}
}
