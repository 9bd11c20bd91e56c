package record

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestEventsBesideEachOtherShareARowWheneverTheyCan(t *testing.T) {
	var s Session
	s.lanes.init(0)
	random := rand.New(rand.NewPCG(1, 2))
	ends := map[int32]time.Duration{}
	for now := range time.Duration(2000) {
		start := now + time.Duration(random.IntN(50))
		end := start + time.Duration(random.IntN(50))
		anyFree := false
		for _, last := range ends {
			anyFree = anyFree || last <= start
		}
		row := s.Beside(StandIn, start, end)
		if last, reused := ends[row]; reused != anyFree || last > start {
			t.Fatalf("an event from %d got row %d of %v", start, row, ends)
		}
		ends[row] = end
	}
}
