package coherence

import (
	"cmp"

	"github.com/starling-go/starling/internal/memory/access"
)

// Form is how a task can take a view.
type Form uint8

const (
	// Packed views have no gaps, and start at an aligned address.
	Packed Form = iota
	// AsFound is for a fill, a copy or the like. It takes strides, and leaves the layout for kernels to decide.
	AsFound
	// Strided is for a kernel that takes strides.
	Strided
)

// TakesStrides reports whether one of the task's uses is taken as it lies, whatever its gaps and alignment.
func (c *Claim) TakesStrides(use int) bool {
	return c.Form != Packed && c.Padding.Items == 0 && (!c.PackedInputs || c.uses[c.First(use)].Mode != access.Read)
}

// plan chooses the replicas of every use afresh. It pins those that exist, and lists the others in c.fresh.
// It returns an old replica that is in the way of a new one, or nil.
func (c *Claim) plan() (inTheWay *replica) {
	c.dropHolds()
	for i := range c.uses {
		if use := &c.uses[i]; use.Mode != 0 && use.Buffer.Bytes != 0 && !c.IsParcel(i) {
			if old := c.planUse(i); old != nil {
				inTheWay = old
			}
		}
	}
	return inTheWay
}

func (c *Claim) planUse(use int) (inTheWay *replica) {
	b, h := c.uses[use].Buffer, &c.held[use]
	root := b.whole.root
	res := b.whole.residenceIn(c.store)
	existing := res.home
	if existing == nil {
		existing = c.freshHome(res)
	}
	role, of := home, root
	if b.partial && (c.tight || existing == nil && !c.getsHome(res, b)) {
		role, of = part, b
		existing = res.parts[b.Box]
	}
	if existing != nil && (existing.leaving || of.Box == b.Box && c.outgrows(existing, b)) {
		inTheWay, existing = existing, nil
	}
	switch {
	case existing != nil:
		h.replica = c.take(existing)
	case of.Box == b.Box:
		h.replica = c.propose(use, res, role, of, c.blockSize(b))
	default:
		h.replica = c.propose(use, res, role, of, c.store.expectedSize(root))
	}
	if of.Box != b.Box && !c.usableInPlace(use) {
		h.packed = c.planPacking(use, res)
	}
	return inTheWay
}

func (c *Claim) getsHome(res *residence, b *Buffer) bool {
	return res.parts[b.Box] == nil && c.wantsHome(res, b) && c.affordsHome(res, b.whole.root.Bytes)
}

// freshHome returns the home that an earlier use of the claim has proposed, or nil.
func (c *Claim) freshHome(res *residence) *replica {
	for _, r := range c.fresh {
		if r.residence == res && r.role == home {
			return r
		}
	}
	return nil
}

// usableInPlace reports whether a view can be used where it lies in a home. Work-items past its end would touch its neighbours there.
func (c *Claim) usableInPlace(use int) bool {
	if c.TakesStrides(use) {
		return true
	}
	layout := c.uses[use].Buffer.inHome()
	return c.Padding.Items == 0 && layout.Contiguous() && layout.Offset%c.alignment() == 0
}

func (c *Claim) alignment() int { return cmp.Or(c.Alignment, c.store.alignment) }

// take pins a replica for a use.
func (c *Claim) take(r *replica) *replica {
	if r.counted != c {
		r.counted = c
		c.bytes += r.size
	}
	r.pin()
	if r.block.Mem != 0 && r.role != temporary {
		r.block.enter(c.Tenant, r.buffer.Bytes)
	}
	return r
}

// propose returns a replica that is pinned for a use, and that nothing else knows of until the store admits it.
func (c *Claim) propose(use int, res *residence, role role, of *Buffer, size int) *replica {
	r := c.newReplica(use, res, role, of, size)
	r.counted = c
	c.fresh = append(c.fresh, r)
	c.freshBytes += size
	return r
}

func (c *Claim) newReplica(use int, res *residence, role role, of *Buffer, size int) *replica {
	return &replica{buffer: of, store: c.store, residence: res, role: role, size: size, owner: ownerOf(c.uses[use]), pins: 1}
}
