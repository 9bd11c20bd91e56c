package cuda

import "testing"

const testCapture = 128 - graphOverhead

// playLoop shows a cache some turns of a loop of captures. It counts the graphs that it builds, and those that it finds.
func playLoop(c *graphCache, first, captures, turns int) (built, found int) {
	for i := range captures * turns {
		key := digest(first + i%captures)
		if c.use(key) != nil {
			found++
		} else if c.sight(key, testCapture, minSightings) != nil {
			built++
		}
	}
	return built, found
}

func TestALoopThatIsTooLongKeepsItsGraphs(t *testing.T) {
	const fit = maxNodes / 128
	var c graphCache
	if built, _ := playLoop(&c, 0, 3*fit, minSightings); built != fit || c.nodes != maxNodes {
		t.Fatalf("it built %d graphs, of %d nodes", built, c.nodes)
	}
	if built, found := playLoop(&c, 0, 3*fit, 10); built != 0 || found != 10*fit {
		t.Errorf("it went on to build %d graphs, and found %d", built, found)
	}
}

func TestANewLoopReplacesTheOldOnesGraphs(t *testing.T) {
	const fit = maxNodes / 128
	var c graphCache
	playLoop(&c, 0, fit, 10)
	if built, found := playLoop(&c, 1000, fit, minSightings+1); built != fit || found != fit || c.nodes != maxNodes {
		t.Errorf("it built %d graphs, found %d, and has %d nodes", built, found, c.nodes)
	}
	if c.add(2000, 1000); c.use(2000) == nil || c.nodes > maxNodes {
		t.Errorf("after a device's loop it has %d nodes", c.nodes)
	}
}
