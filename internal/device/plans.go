package device

// Plans remembers what a back end has chosen for a kernel's recent ranges, since choosing costs as much as a launch.
type Plans[Plan any] struct {
	byRange map[[3]int]*Plan
	last    *Plan
	items   [3]int // of last
}

// maxPlans bounds a kernel's plans. Past it, all are forgotten.
const maxPlans = 256

// For returns the plan for a range, which choose makes if there is none.
func (p *Plans[Plan]) For(items [3]int, choose func(items [3]int) Plan) *Plan {
	if p.last != nil && items == p.items {
		return p.last
	}
	if p.byRange[items] == nil {
		if p.byRange == nil || len(p.byRange) == maxPlans {
			p.byRange = map[[3]int]*Plan{}
		}
		p.byRange[items] = new(choose(items))
	}
	p.last, p.items = p.byRange[items], items
	return p.last
}
