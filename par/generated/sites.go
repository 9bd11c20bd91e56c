package generated

import (
	"fmt"

	"github.com/starling-go/starling/internal/kernel/gosource"
)

// siteTable words a kernel's panics. current has each of the recorded declarations as the program has it.
type siteTable struct {
	kernel   string
	sites    []Site
	recorded []Declaration
	current  []*gosource.Declaration
}

func (t *siteTable) describe(index int) error {
	if index < 0 || index >= len(t.sites) { // a hand-written kernel has strayed into the fault word
		return fmt.Errorf("panic in kernel %s, at an unknown place", t.kernel)
	}
	site := t.sites[index]
	return fmt.Errorf("panic at %s:%d: %s", t.recorded[site.Declaration].path(), t.current[site.Declaration].Line(site.Token), site.Text)
}

// recovered returns the error for a [Panic], and panics again with any other value.
func (t *siteTable) recovered(value any) error {
	index, foreseen := value.(Panic)
	if !foreseen {
		panic(value)
	}
	return t.describe(int(index))
}
