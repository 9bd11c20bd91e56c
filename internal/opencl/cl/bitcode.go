package cl

import "bytes"

// The parts of LLVM's bitcode that name a module's symbols.
const (
	moduleBlock, stringBlock       = 8, 23
	variableRecord, functionRecord = 7, 8
	externalLinkage                = 0
)

// Definitions returns the functions and variables that one of Oclgrind's objects or libraries
// defines, and that no other may. Its binaries are LLVM bitcode. Any other format has none.
func (p Program) Definitions() ([]string, error) {
	binary, err := p.Binary()
	stream, isBitcode := bytes.CutPrefix(binary, []byte("BC\xc0\xde"))
	if !isBitcode {
		return nil, err
	}
	var (
		r       = &bitReader{data: stream}
		names   []byte
		records [][]uint64
	)
	for r.left() > 0 && r.fixed(2) == enterBlock {
		switch id, width, contents := r.subBlock(); id {
		case moduleBlock:
			records, _ = contents.records(width)
		case stringBlock:
			_, names = contents.records(width)
		}
	}
	var symbols []string
	for _, record := range records {
		if len(record) < 7 {
			continue
		}
		// A record's fifth operand says that a function has no body, or gives a variable's initial value.
		code, operands := record[0], record[1:]
		defined := code == functionRecord && operands[4] == 0 || code == variableRecord && operands[4] != 0
		if at, size := operands[0], operands[1]; defined && operands[5] == externalLinkage && at+size <= uint64(len(names)) {
			symbols = append(symbols, string(names[at:at+size]))
		}
	}
	return symbols, nil
}

// The entries of a block. Higher ones name abbreviations.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	plainRecord
	firstAbbreviation
)

// The kinds of field in an abbreviation.
const (
	literalField = iota
	fixedField
	variableField
	arrayField
	char6Field
	blobField
)

type field struct{ kind, value uint64 }

// bitReader trusts its stream, which the driver has just written. Past the end it reads zeros.
type bitReader struct {
	data []byte
	bit  int
}

func (r *bitReader) left() int { return 8*len(r.data) - r.bit }

func (r *bitReader) fixed(width uint64) (value uint64) {
	for i := uint64(0); i < width && r.left() > 0; i++ {
		value |= uint64(r.data[r.bit/8]>>(r.bit%8)&1) << i
		r.bit++
	}
	return value
}

func (r *bitReader) variable(width uint64) (value uint64) {
	more := uint64(1) << (width - 1)
	for shift := uint64(0); ; shift += width - 1 {
		chunk := r.fixed(width)
		value |= chunk &^ more << shift
		if chunk&more == 0 {
			return value
		}
	}
}

func (r *bitReader) align() { r.fixed(uint64(-r.bit & 31)) }

func (r *bitReader) bytes(count uint64) []byte {
	taken := r.data[r.bit/8:][:min(count, uint64(r.left()/8))]
	r.bit += 8 * len(taken)
	return taken
}

// subBlock steps over a block, and returns the width of its entries and a reader of them.
func (r *bitReader) subBlock() (id, width uint64, contents *bitReader) {
	id = r.variable(8)
	width = r.variable(4)
	r.align()
	return id, width, &bitReader{data: r.bytes(4 * r.fixed(32))}
}

// records returns a block's own records, each a code and its operands, and its last blob.
func (r *bitReader) records(width uint64) (records [][]uint64, blob []byte) {
	var abbreviations [][]field
	for {
		var fields []field
		switch entry := r.fixed(width); {
		case entry == enterBlock:
			r.subBlock()
			continue
		case entry == defineAbbreviation:
			abbreviations = append(abbreviations, r.abbreviation())
			continue
		case entry == plainRecord:
			fields = []field{{variableField, 6}, {arrayField, 0}, {variableField, 6}}
		case entry == endBlock || entry-firstAbbreviation >= uint64(len(abbreviations)):
			return records, blob
		default:
			fields = abbreviations[entry-firstAbbreviation]
		}
		var record []uint64
		for i := 0; i < len(fields); i++ {
			switch fields[i].kind {
			case arrayField:
				i++
				for range r.variable(6) {
					record = append(record, r.scalar(fields[i]))
				}
			case blobField:
				size := r.variable(6)
				r.align()
				blob = r.bytes(size)
				r.align()
			default:
				record = append(record, r.scalar(fields[i]))
			}
		}
		records = append(records, record)
	}
}

func (r *bitReader) abbreviation() []field {
	fields := make([]field, r.variable(5))
	for i := range fields {
		f := &fields[i]
		if r.fixed(1) == 1 {
			f.value = r.variable(8)
			continue
		}
		f.kind = r.fixed(3)
		if f.kind == fixedField || f.kind == variableField {
			f.value = r.variable(5)
		}
	}
	return fields
}

func (r *bitReader) scalar(f field) uint64 {
	switch f.kind {
	case literalField:
		return f.value
	case fixedField:
		return r.fixed(f.value)
	case variableField:
		return r.variable(f.value)
	}
	return r.fixed(6) // char6Field
}
