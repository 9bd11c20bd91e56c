package libcall

import "slices"

// resource is something that a library keeps for a stream. Its key points to the
// definition and its value to what that made, and each definition has its own types.
type resource struct {
	key, value any
	close      func()
}

// Resource returns the stream's value for a key, and opens it if there is none yet.
// closeValue may be nil.
func Resource[T, K any](c *Call, key *K, open func() (T, error), closeValue func(T)) (T, error) {
	for _, r := range c.resources {
		if r.key == key {
			return *r.value.(*T), nil
		}
	}
	c.outcome.FirstUse = true
	value, err := open()
	if err != nil {
		return value, err
	}
	c.resources = append(c.resources, resource{key, &value, func() {
		if closeValue != nil {
			closeValue(value)
		}
	}})
	return value, nil
}

// closeResources goes backwards, because one may have been opened with the help of another.
func (c *Call) closeResources() {
	for _, r := range slices.Backward(c.resources) {
		_ = c.Aside("Close", func() error { r.close(); return nil }) // nobody is left to tell
	}
}
