package viewer

import (
	"encoding/binary"
	"math"
)

// column is one field of every row of a table. Each value is a varint of its difference from the one before, which
// takes a byte or two for sorted times and nearby indices.
type column struct {
	Table  string `json:"table"`
	Name   string `json:"name"`
	Length int    `json:"length"`
	// Wide says that some value needs more than 32 bits.
	Wide bool `json:"wide"`

	last    int64
	encoded []byte
}

func (c *column) add(value int64) {
	c.encoded = binary.AppendVarint(c.encoded, value-c.last)
	c.last = value
	c.Length++
	c.Wide = c.Wide || value > math.MaxInt32 || value < math.MinInt32
}

type columns []*column

func (cs *columns) column(table, name string) *column {
	c := &column{Table: table, Name: name}
	*cs = append(*cs, c)
	return c
}

// addTable adds a table of rows of any type. For each row, fill appends a value for each name.
func addTable[Row any](cs *columns, table string, rows []Row, names []string, fill func(*Row, []int64) []int64) {
	own := make([]*column, len(names))
	for i, name := range names {
		own[i] = cs.column(table, name)
	}
	values := make([]int64, 0, len(names))
	for i := range rows {
		for j, value := range fill(&rows[i], values) {
			own[j].add(value)
		}
	}
}

// lists is a table with a list in each row.
type lists struct{ end, values *column }

func (cs *columns) lists(table string) lists {
	return lists{cs.column(table, "end"), cs.column(table, "values")}
}

func (l lists) add(list []int32) {
	for _, value := range list {
		l.values.add(int64(value))
	}
	l.end.add(int64(l.values.Length))
}

// stringTable numbers distinct strings. The empty one is 0.
type stringTable struct {
	all     []string
	numbers map[string]int64
}

func newStringTable() *stringTable {
	return &stringTable{all: []string{""}, numbers: map[string]int64{}}
}

func (s *stringTable) number(text string) int64 {
	if text == "" {
		return 0
	}
	number, ok := s.numbers[text]
	if !ok {
		number = int64(len(s.all))
		s.numbers[text] = number
		s.all = append(s.all, text)
	}
	return number
}
