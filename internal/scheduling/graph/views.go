package graph

import (
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

// Views relates the histories of one piece of data's views, so that a task also follows the uses of those
// that overlap its own. Submitters must take turns with it.
//
// The views are the leaves of a tree, in which all that overlap one view make up a few subtrees. A task looks
// at each history in a small subtree. A large one, a crowd, has a summary of its writers and one of its readers:
// a few tasks and joins that stand for them all. A summary is made from those of the node's children when a task
// needs it, and lasts until a view beneath is used again. So a use costs about the depth of
// the tree at most, however many views it overlaps, and no task follows one that it does not conflict with.
type Views struct {
	// version changes whenever the tree does.
	version uint64
	tree    box.Tree[subtree]
	// Crowd is the fewest views that have summaries. Set it, to 2 or more, before the first Add.
	Crowd int
	// found and latest are storage for the last search.
	found  []*node
	latest neighbours
	// gathered is a stack of the uses for the summaries that are being made.
	gathered []use
}

type node = box.Node[subtree]

// subtree is what Views keeps in a node.
type subtree struct {
	// history is nil but for a leaf, and summaries until a task needs a crowd's.
	history   *History
	summaries *[2][]use
	// summarised has the roles whose uses beneath have not changed since they went into
	// a summary. A node has none that its children lack.
	summarised roles
}

// role is the index of a summary, and roles has a bit for each.
type (
	role  uint8
	roles uint8
)

const (
	writers role = iota
	readers

	bothRoles roles = 1<<writers | 1<<readers
)

// neighbours are the other views that overlap one.
type neighbours struct {
	few    []*History
	crowds []*node
}

// place is a history's part in a Views.
type place struct {
	// summarised is its leaf's, kept here so that a use need not touch the tree.
	summarised roles
	// known says that near is filled in. searched is the version of the tree at the view's last use.
	known    bool
	searched uint64
	near     neighbours
	leaf     *node
}

// DefaultCrowd is about where a summary starts to cost less than the histories that it stands for.
const DefaultCrowd = 16

// Add puts in the history of a view that is not empty, and differs from the others.
func (vs *Views) Add(h *History, extent box.Box) {
	h.leaf = vs.tree.Add(extent)
	h.leaf.Value.history = h
	if fork := h.leaf.Parent; fork != nil {
		outdate(fork.Parent, bothRoles)
	}
	vs.version++
}

// Remove takes out a history that is Idle, and empties it. It drops all that could keep the view's tasks reachable.
func (vs *Views) Remove(h *History) {
	if h.leaf != nil {
		for n := h.leaf.Parent; n != nil; n = n.Parent {
			n.Value = subtree{}
		}
		vs.tree.Remove(h.leaf)
		vs.version++
		vs.found, vs.gathered = nil, nil
		vs.latest = neighbours{}
	}
	*h = History{}
}

// DropNeighbours lets go of the views that a history knows to overlap it, because some may have been removed.
func (h *History) DropNeighbours() { h.near, h.known = neighbours{}, false }

// outdate says that some summaries of a node, and so of those above it, no longer hold.
func outdate(n *node, changed roles) {
	for ; n != nil && n.Value.summarised&changed != 0; n = n.Parent {
		n.Value.summarised &^= changed
	}
}

// Order is History.Order for one of the views, which also follows the uses of those that overlap it.
// It passes over the uses from before the view's own writer, which has followed them already.
func (vs *Views) Order(h *History, t *Task, mode access.Mode, at uint64) {
	near := &h.near
	if !h.known || h.searched != vs.version {
		near = vs.search(h)
	}
	since, excludes := h.writer.at, mode.Excludes()
	if h.joins(mode) {
		since = h.run.since
	}
	for _, other := range near.few {
		other.followWriters(t, since)
		if excludes && len(other.readers) > 0 {
			t.followSince(&other.readers, since)
		}
	}
	for _, crowd := range near.crowds {
		vs.followCrowd(t, crowd, writers, since)
		if excludes {
			vs.followCrowd(t, crowd, readers, since)
		}
	}
	h.Order(t, mode, at)
	if h.summarised != 0 {
		h.outdateSummaries(excludes)
	}
}

func (h *History) outdateSummaries(written bool) {
	changed := roles(1 << readers)
	if written {
		changed = bothRoles
	}
	if h.summarised&changed != 0 {
		h.summarised &^= changed
		outdate(h.leaf.Parent, changed)
	}
}

// Crowded reports whether a use of a view goes through summaries.
func (vs *Views) Crowded(h *History) bool { return len(vs.search(h).crowds) > 0 }

// search returns a view's neighbours. The view keeps them only if the tree is the same as at its last use, so one that is used once keeps none.
func (vs *Views) search(h *History) *neighbours {
	near := &vs.latest
	h.known = h.searched == vs.version
	if h.known {
		near = &h.near
	}
	h.searched = vs.version
	near.few, near.crowds = near.few[:0], near.crowds[:0]
	if h.leaf == nil {
		return near
	}
	vs.found = h.leaf.Overlapping(vs.found[:0])
	for _, n := range vs.found {
		if n.Leaves() >= vs.Crowd {
			near.crowds = append(near.crowds, n)
		} else {
			near.few = appendHistories(near.few, n)
		}
	}
	return near
}

func appendHistories(all []*History, n *node) []*History {
	if h := n.Value.history; h != nil {
		return append(all, h)
	}
	return appendHistories(appendHistories(all, n.Children[0]), n.Children[1])
}

func (vs *Views) followCrowd(t *Task, crowd *node, r role, since uint64) {
	for _, u := range vs.summary(crowd, r) {
		if u.at > since {
			t.Follow(u.Ref)
		}
	}
}

// maxSummary is the longest summary that is not replaced by a join.
const maxSummary = 4

// summary returns a crowd's, which it brings up to date.
func (vs *Views) summary(crowd *node, r role) []use {
	s := &crowd.Value
	if s.summaries == nil {
		s.summaries = new([2][]use)
	}
	if s.summarised&(1<<r) != 0 {
		return s.summaries[r]
	}
	first := len(vs.gathered)
	vs.gather(crowd.Children[0], r)
	vs.gather(crowd.Children[1], r)
	if uses := vs.gathered[first:]; len(uses) > min(maxSummary, vs.Crowd-1) {
		s.summaries[r] = append(s.summaries[r][:0], joinOf(uses))
	} else {
		s.summaries[r] = append(s.summaries[r][:0], uses...)
	}
	vs.gathered = vs.gathered[:first]
	s.summarised |= 1 << r
	return s.summaries[r]
}

// gather appends to vs.gathered what stands for the uses beneath a node.
func (vs *Views) gather(n *node, r role) {
	switch h := n.Value.history; {
	case h != nil:
		h.summarised |= 1 << r
		vs.gathered = h.appendUses(vs.gathered, r)
	case n.Leaves() >= vs.Crowd:
		summary := vs.summary(n, r)
		vs.gathered = append(vs.gathered, summary...)
	default:
		n.Value.summarised |= 1 << r
		vs.gather(n.Children[0], r)
		vs.gather(n.Children[1], r)
	}
}
