package bitcode

// abbreviation says how the fields of a record are encoded. The first is its code.
type abbreviation []field

type field struct {
	encoding uint64
	// value is a literal's, or else the width in bits.
	value uint64
}

const (
	literalField = iota
	fixedField
	variableField
	arrayField
	characterField
	blobField
)

const sixBitCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

func (f field) isScalar() bool { return f.encoding != arrayField && f.encoding != blobField }

func (r *reader) abbreviation() abbreviation {
	var a abbreviation
	for n := r.count(5); len(a) < n && r.err == nil; {
		a = append(a, r.field())
	}
	last := len(a) - 1
	sound := last >= 0 && a[0].isScalar()
	for i, f := range a {
		if f.encoding == arrayField {
			sound = sound && i == last-1 && a[last].isScalar() && a[last].encoding != literalField
		}
		sound = sound && (f.encoding != blobField || i == last)
	}
	if !sound {
		r.fail("a malformed abbreviation")
	}
	return a
}

func (r *reader) field() field {
	if r.fixed(1) == 1 {
		return field{literalField, r.variable(8)}
	}
	f := field{encoding: r.fixed(3)}
	switch f.encoding {
	case fixedField, variableField:
		f.value = r.variable(5)
		if f.value == 0 {
			return field{literalField, 0}
		}
		if f.value > wordBits || f.value == 1 && f.encoding == variableField {
			r.fail("a field of an impossible width")
		}
	case arrayField, characterField, blobField:
	default:
		r.fail("an unknown encoding")
	}
	return f
}

func (r *reader) scalar(f field) uint64 {
	switch f.encoding {
	case fixedField:
		return r.fixed(f.value)
	case variableField:
		return r.variable(f.value)
	case characterField:
		return uint64(sixBitCharacters[r.fixed(6)])
	default:
		return f.value
	}
}

func (r *reader) appendArray(operands []uint64, element field) []uint64 {
	for n := r.count(6); n > 0 && r.err == nil; n-- {
		r.charge(operandCost)
		operands = append(operands, r.scalar(element))
	}
	return operands
}

func (r *reader) plainRecord() record {
	code := r.variable(6)
	return record{code: code, operands: r.appendArray(nil, field{variableField, 6})}
}

func (r *reader) abbreviatedRecord(a abbreviation) record {
	r.charge(operandCost * len(a))
	rec := record{code: r.scalar(a[0])}
	for _, f := range a[1:] {
		switch f.encoding {
		case arrayField:
			rec.operands = r.appendArray(rec.operands, a[len(a)-1])
			return rec
		case blobField:
			rec.blob = r.blob()
		default:
			rec.operands = append(rec.operands, r.scalar(f))
		}
	}
	return rec
}

func (r *reader) blob() []byte {
	size := r.count(6)
	r.align()
	if 8*uint64(size) > r.left() {
		r.fail("a length past its end")
		return nil
	}
	start := r.bit / 8
	r.bit += 8 * size
	r.align()
	return r.data[start : start+size]
}
