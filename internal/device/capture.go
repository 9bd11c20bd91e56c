package device

import "slices"

// Capturer is a Stream that can launch many commands as one, which is faster if it has seen them before.
type Capturer interface {
	Stream
	// Hold makes later launches, fills, clears and copies within the device wait for Play, until it is called
	// with nil. Any other command but Await starts them first, one after another. If one fails by then, that is put in failed.
	Hold(failed *error)
	// HoldUpload holds an upload to memory that no earlier command uses. It goes ahead of all the held commands, and does not count as one.
	HoldUpload(t Transfer, failed *error)
	// Held counts the commands that have been held since the last Play or Repeat.
	Held() int
	// Play starts the held commands. They all follow the stream's earlier commands, and precede its later
	// ones. It returns a timer for them if that is asked for and possible, or else nil.
	Play(order Branching, timed bool) Timer
	// Repeat is like Play, but runs the commands again until they meet the condition, or have
	// run most times. If it cannot, it returns nil and still holds them.
	Repeat(order Branching, until Condition, most int) Turns
}

// Condition ends a loop after a turn that leaves something other than zero in the first word of either block.
type Condition struct {
	// Halt may be 0, for none. The loop zeroes its word after each turn.
	Stop, Halt Mem
}

// Turns is the outcome of Repeat.
type Turns interface {
	// Collect returns how often the commands ran. It must be called once, when they have ended or the device is lost.
	Collect() int
}

// MaxBranches bounds the branches of a Branching.
const MaxBranches = 65

// Branching says which held commands may run at the same time. With the zero value, none may.
type Branching struct {
	// Branches has the branch of each command. Those of one branch run in order.
	Branches []uint8
	// Edges order commands of different branches. They are sorted by To.
	Edges []Edge
}

// Edge makes a command follow an earlier one. Both are named by their positions.
type Edge struct{ From, To int }

// Equal reports whether two branchings are the same.
func (b Branching) Equal(other Branching) bool {
	return slices.Equal(b.Branches, other.Branches) && slices.Equal(b.Edges, other.Edges)
}

// Predecessors lists, for each of some commands, those that it follows directly.
func (b Branching) Predecessors(commands int) [][]int {
	all := make([][]int, commands)
	latest := map[uint8]int{}
	for i := range all {
		var branch uint8
		if len(b.Branches) > 0 {
			branch = b.Branches[i]
		}
		if before, found := latest[branch]; found {
			all[i] = append(all[i], before)
		}
		latest[branch] = i
	}
	for _, edge := range b.Edges {
		all[edge.To] = append(all[edge.To], edge.From)
	}
	return all
}
