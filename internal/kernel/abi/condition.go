package abi

import (
	"encoding/binary"
	"fmt"
)

// Condition is what a launch must meet for an argument to fit, when its type alone does not settle that.
type Condition struct {
	// Index is the argument's position.
	Index int
	// Unwritten, if not nil, is the error unless the same data also goes to a parameter that can write it.
	Unwritten error

	// subject starts each message, and name is the argument's name.
	subject, name string
	// signs are the integers in a value that the two sides read with opposite signs.
	signs []scalarPair
	// element is the kernel's element type, if a buffer's length need not be a whole number of them.
	element Type
}

func (c *Condition) empty() bool { return c.Unwritten == nil && c.signs == nil && c.element.Size == 0 }

// CheckValue refuses a value that the kernel would read as another number. Every device is little-endian.
func (c *Condition) CheckValue(value []byte) error {
	for _, pair := range c.signs {
		stored := value[pair.host.Offset:][:pair.host.Size]
		if int8(stored[len(stored)-1]) < 0 {
			return fmt.Errorf("%s%s holds %s, which does not fit the kernel's %v: give both sides the same type",
				c.subject, c.name, formatInteger(stored, pair.host.Class), pair.device)
		}
	}
	return nil
}

func formatInteger(stored []byte, class Class) string {
	var wide [8]byte
	copy(wide[:], stored)
	number, unused := binary.LittleEndian.Uint64(wide[:]), 64-8*len(stored)
	if class == Signed {
		return fmt.Sprint(int64(number<<unused) >> unused)
	}
	return fmt.Sprint(number)
}

// CheckLength refuses a buffer that ends inside one of the kernel's elements.
func (c *Condition) CheckLength(bytes int) error {
	if c.element.Size == 0 || bytes%c.element.Size == 0 {
		return nil
	}
	return fmt.Errorf("%s%s has %d bytes, which is not a whole number of %v: make the data longer, or the kernel's elements narrower",
		c.subject, c.name, bytes, c.element)
}
