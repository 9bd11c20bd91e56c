package ir

import "slices"

// Region is the variables and the data that a reference may point into, which are its roots.
//
// Each assignment adds the value's region to the target's, wherever it is in the kernel. A function that takes or
// returns references is lowered anew for each call, so that its callers' regions stay apart.
//
// OpenCL C has an address space in every pointer's type, so an assignment also puts the two regions in one class,
// all of whose roots must be in one space.
type Region struct {
	root     *Var
	nilable  bool
	included []*Region

	// leader leads to the region that stands for the class, and that one has classRoots.
	leader     *Region
	classRoots []*Var
}

// RegionOf returns a region that has one root.
func RegionOf(root *Var) *Region { return &Region{root: root, classRoots: []*Var{root}} }

// OrNil returns a region that is r, or nothing.
func (r *Region) OrNil() *Region {
	wider := &Region{nilable: true}
	wider.include(r)
	return wider
}

// Flow records that a value of one type is stored in a place of another, which has the same structure.
func Flow(from, to *Type) {
	if from == to || !to.HasReferences() {
		return
	}
	for i, field := range to.Fields {
		Flow(from.Fields[i].Type, field.Type)
	}
	if to.Elem != nil {
		Flow(from.Elem, to.Elem)
	}
	if to.Region != nil {
		to.Region.include(from.Region)
	}
	if to.Kind == Slice || to.Kind == Pointer {
		Flow(to.Elem, from.Elem) // either name may now store into what both refer to
	}
}

// FlowZero records that a place of a type may hold the zero value.
func FlowZero(to *Type) {
	for _, reference := range to.References() {
		reference.Region.nilable = true
	}
}

func (r *Region) include(other *Region) {
	if r == other || slices.Contains(r.included, other) {
		return
	}
	r.included = append(r.included, other)
	ours, theirs := r.class(), other.class()
	if ours != theirs {
		ours.leader = theirs
		theirs.classRoots = append(theirs.classRoots, ours.classRoots...)
	}
}

func (r *Region) class() *Region {
	if r.leader == nil {
		return r
	}
	r.leader = r.leader.class()
	return r.leader
}

// ClassRoots returns the roots of the region's whole class.
func (r *Region) ClassRoots() []*Var { return r.class().classRoots }

// Roots returns all that the region may point into.
func (r *Region) Roots() (roots []*Var) {
	for _, part := range r.parts() {
		if part.root != nil {
			roots = append(roots, part.root)
		}
	}
	return roots
}

// Nilable reports whether a pointer with the region may be nil.
func (r *Region) Nilable() bool {
	return slices.ContainsFunc(r.parts(), func(part *Region) bool { return part.nilable })
}

// parts returns r, and all the regions that it includes however indirectly.
func (r *Region) parts() []*Region {
	parts, seen := []*Region{r}, map[*Region]bool{r: true}
	for i := 0; i < len(parts); i++ {
		for _, included := range parts[i].included {
			if !seen[included] {
				seen[included] = true
				parts = append(parts, included)
			}
		}
	}
	return parts
}
