package device

// Linked lists the back ends that the program imports. It does not change once main has begun.
var Linked []*Backend

// Link adds a back end to Linked, as its package is initialised.
func Link(b *Backend) *Backend {
	Linked = append(Linked, b)
	return b
}
