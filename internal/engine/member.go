package engine

import "github.com/starling-go/starling/internal/scheduling/devices"

// Member places a runtime among those of one job. The zero value is a runtime by itself.
type Member struct {
	// Run is the job's UUID. Rank goes into the name of each trace, if there are several Ranks.
	Run         string
	Rank, Ranks int
	// OthersShare is the devices that are left to the host's other ranks.
	OthersShare []devices.Identity
}

// Membership is embedded in runtime.Config, to which it adds nothing that users can reach.
type Membership struct{ member Member }

func (m *Membership) open() *Member { return &m.member }

// MemberOf returns the Member in a *runtime.Config.
func MemberOf(config interface{ open() *Member }) *Member { return config.open() }
