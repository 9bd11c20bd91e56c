package graph

import "slices"

// FollowsPrevious reports whether the task follows the one before it in its log, as each in a chain does.
// That is not known of a chunk's first task, which is taken to.
func (t *Task) FollowsPrevious() bool {
	previous := t.Ref().Serial() - 1
	return t.Index() == 0 || slices.ContainsFunc(t.preds, func(pred Ref) bool { return !pred.isJoin() && pred.Serial() == previous })
}
