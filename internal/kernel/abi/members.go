package abi

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Member is a named part of a struct. Its Path is as in "size.w" or "corners[0].x".
type Member struct {
	Path   string
	Offset int
}

// appendMembers appends the members of a Go type, whose own path is prefix. An array's first element stands for all.
func appendMembers(members []Member, t reflect.Type, prefix string, offset int) []Member {
	switch t.Kind() {
	case reflect.Array:
		return appendMembers(members, t.Elem(), prefix+"[0]", offset)
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" || field.Type.Size() == 0 || len(members) >= MaxScalars {
				continue
			}
			m := Member{strings.TrimPrefix(prefix+"."+field.Name, "."), offset + int(field.Offset)}
			members = appendMembers(append(members, m), field.Type, m.Path, m.Offset)
		}
	default:
	}
	return members
}

// misplacedMember finds members that have changed places, which only their names can show. It returns advice, or "".
func misplacedMember(device Type, host reflect.Type) string {
	if len(device.Members) == 0 || host == nil || int(host.Size()) != device.Size {
		return ""
	}
	fields := appendMembers(nil, host, "", 0)
	named := func(m Member) func(Member) bool {
		return func(other Member) bool { return strings.EqualFold(m.Path, other.Path) }
	}
	// inPlace allows for names that differ only in case, such as n and N.
	inPlace := func(m Member, others []Member) bool {
		return slices.ContainsFunc(others, func(other Member) bool { return other.Offset == m.Offset && named(m)(other) })
	}
	for _, member := range device.Members {
		meant := slices.IndexFunc(fields, named(member))
		if meant < 0 || inPlace(member, fields) {
			continue
		}
		// An extra field has pushed this one to where the kernel reads nothing, and has taken its place.
		if path, number := fieldAt(host, member.Offset); number != nil && device.isPaddingAt(fields[meant].Offset) {
			return fmt.Sprintf("; its member %s gets %s, and %s lies in its padding, because members go by position: remove the field that the kernel lacks",
				member.Path, strings.TrimPrefix(path, "."), fields[meant].Path)
		}
		for _, field := range fields {
			if field.Offset == member.Offset && slices.ContainsFunc(device.Members, named(field)) && !inPlace(field, device.Members) {
				return fmt.Sprintf("; its member %s gets %s, and not %s, because members go by position: reorder them", member.Path, field.Path, fields[meant].Path)
			}
		}
	}
	return ""
}

// isPaddingAt reports whether a byte is known to belong to none of the type's scalars.
func (t Type) isPaddingAt(offset int) bool {
	return t.Scalars != nil && !slices.ContainsFunc(t.Scalars, func(s Scalar) bool { return s.Offset <= offset && offset < s.Offset+s.Size })
}
