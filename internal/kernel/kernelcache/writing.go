package kernelcache

import (
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// Writing returns whether a kernel may write through one of its parameters. If the
// build did not tell, the back end is asked once, and its answer is cached in memory and on disk.
func (c *Cache) Writing(source device.Source, kernel string, params []abi.Param, index int) (abi.Writing, error) {
	examiner, examines := c.context.(device.Examiner)
	if params[index].Writing != abi.WritingUnknown || !examines {
		return params[index].Writing, nil
	}
	e := c.entry(source.Key())
	question := fmt.Sprintf("\x00does %s write parameter %d", kernel, index)
	e.mu.Lock()
	defer e.mu.Unlock()
	if answer, found := e.writings[question]; found {
		return answer, nil
	}
	key := c.diskKey(source)
	answer, found := c.loadWriting(key, question)
	if !found {
		var err error
		answer, err = examiner.Examine(source, kernel, params, index)
		if err != nil {
			return abi.WritingUnknown, err
		}
		if key != "" {
			_ = c.disk.Put(key+question, []byte{byte(answer)}) // saving the program has warned already
		}
	}
	if e.writings == nil {
		e.writings = map[string]abi.Writing{}
	}
	e.writings[question] = answer
	return answer, nil
}

// loadWriting reads an earlier result of Writing from the disk cache.
func (c *Cache) loadWriting(key, question string) (answer abi.Writing, found bool) {
	if key == "" {
		return abi.WritingUnknown, false
	}
	saved, found := c.disk.Get(key + question)
	if !found || len(saved) != 1 || abi.Writing(saved[0]) > abi.MayBeWritten {
		return abi.WritingUnknown, false
	}
	return abi.Writing(saved[0]), true
}
