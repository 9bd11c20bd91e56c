package cuda

import (
	"encoding/binary"
	"slices"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// conditionPTX ends each turn of a loop. It counts down the turns that are left, and asks for another
// if there is one and the device.Condition is not met. It is PTX so that it needs no compiler but the driver's.
const conditionPTX = `.version 7.0
.target sm_50
.address_size 64

.extern .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value);

.visible .entry condition(.param .u64 loop, .param .u64 stop, .param .u64 halt, .param .u64 left)
{
	.reg .u32 word, halted, count, again;
	.reg .u64 at, which;
	.reg .pred halts, goes;
	ld.param.u64 at, [stop];
	ld.u32 word, [at];
	ld.param.u64 at, [halt];
	setp.ne.u64 halts, at, 0;
	mov.u32 halted, 0;
	@halts ld.u32 halted, [at];
	or.b32 word, word, halted;
	mov.u32 halted, 0;
	@halts st.u32 [at], halted;
	ld.param.u64 at, [left];
	ld.u32 count, [at];
	sub.u32 count, count, 1;
	st.u32 [at], count;
	setp.eq.u32 goes, word, 0;
	setp.ne.and.u32 goes, count, 0, goes;
	selp.u32 again, 1, 0, goes;
	ld.param.u64 which, [loop];
	{
		.param .b64 first;
		.param .b32 second;
		st.param.b64 [first], which;
		st.param.b32 [second], again;
		call.uni cudaGraphSetConditional, (first, second);
	}
	ret;
}
`

const counterSize = 4

// loops is what a stream needs to repeat a capture. It is made on first use.
type loops struct {
	tried, ready bool
	module       driver.Module
	condition    driver.Function
	// left is the word in which the running loop counts down its turns.
	left uintptr
	// spare has the counters that no loop is using.
	spare pool[*turnCounter]
}

// turnCounter is where the host learns how many turns a loop left unused.
type turnCounter struct {
	left []byte // page-locked
	most int
	pool *pool[*turnCounter]
}

func (t *turnCounter) Collect() int {
	defer t.pool.put(t)
	return t.most - int(binary.LittleEndian.Uint32(t.left))
}

func (l *loops) open() bool {
	if !l.tried && driver.HasLoops() {
		l.tried = true
		var err error
		if l.module, _, err = driver.LoadModule([]byte(conditionPTX)); err != nil {
			return false
		}
		if l.condition, err = l.module.Function("condition"); err == nil {
			l.left, err = driver.Alloc(counterSize)
		}
		l.ready = err == nil
	}
	return l.ready
}

// newCounter returns nil if there is no memory for one. Until the device writes it, it says that there was one turn.
func (l *loops) newCounter(most int) *turnCounter {
	t, found := l.spare.take()
	if !found {
		left, err := driver.AllocHost(counterSize)
		if err != nil {
			return nil
		}
		t = &turnCounter{left: left, pool: &l.spare}
	}
	t.most = most
	binary.LittleEndian.PutUint32(t.left, uint32(most-1))
	return t
}

func (l *loops) close() {
	for t, found := l.spare.take(); found; t, found = l.spare.take() {
		driver.FreeHost(t.left)
	}
	if l.left != 0 {
		driver.Free(l.left)
	}
	if l.module != 0 {
		l.module.Unload()
	}
}

func (s *stream) Repeat(order device.Branching, until device.Condition, most int) device.Turns {
	if s.interrupted || len(s.held.commands) == 0 || !s.loops.open() {
		return nil
	}
	g := s.loopFor(order, until)
	if g == nil {
		return nil
	}
	counter := s.loops.newCounter(most)
	if counter == nil {
		return nil
	}
	if s.queue.Fill(s.loops.left, uint32(most), 1) != nil || s.queue.LaunchGraph(&g.Graph) != nil {
		counter.pool.put(counter)
		return nil
	}
	if err := s.queue.Download(counter.left[:counterSize], s.loops.left); err != nil {
		for _, c := range s.held.commands { // nobody can tell how often they ran
			*c.failed = err
		}
	}
	s.endCapture()
	return counter
}

// loopFor returns a graph that repeats the held commands, or nil if the driver refuses. It patches none, because a loop runs for long.
func (s *stream) loopFor(order device.Branching, until device.Condition) *graph {
	held := &s.held
	_, key := held.keys(order)
	key.add(uint64(until.Stop))
	key.add(uint64(until.Halt))
	g := s.graphs.use(key)
	switch {
	case g == nil:
		g = s.graphs.add(key, len(held.commands))
	case g.refused:
		return nil
	case g.until == until && g.fits(held, order) && g.hasAll(held):
		return g
	}
	g.Destroy()
	g.until = until
	if !g.finish(s.buildLoop(g, order), held, order) {
		return nil
	}
	return g
}

func (g *graph) hasAll(held *capture) bool {
	for i := range held.commands {
		if !g.has(held, i) {
			return false
		}
	}
	return true
}

func (s *stream) buildLoop(g *graph, order device.Branching) error {
	loop, err := g.Loop(s.context.primary)
	if err != nil {
		return err
	}
	if err := g.addAll(s.context, &s.held, order); err != nil {
		return err
	}
	params := newParamBuffer([]int{pointerSize, pointerSize, pointerSize, pointerSize})
	for i, value := range []uint64{loop, uint64(g.until.Stop), uint64(g.until.Halt), uint64(s.loops.left)} {
		binary.LittleEndian.PutUint64(params.values[i], value)
	}
	one := [3]int{1, 1, 1}
	condition := driver.KernelNode(s.loops.condition, one, one, 0, params.pointers)
	return g.Add(s.context.primary, &condition, lastCommands(order, len(s.held.commands)))
}

// lastCommands returns the commands that no other follows.
func lastCommands(order device.Branching, commands int) (last []int) {
	followed := slices.Concat(order.Predecessors(commands)...)
	for i := range commands {
		if !slices.Contains(followed, i) {
			last = append(last, i)
		}
	}
	return last
}
