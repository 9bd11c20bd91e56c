package device

// Stream runs commands in order, and returns before they have run. One
// goroutine at a time may use it. The host's side of a copy must be staging
// memory or have been given to Context.LockHost, for the driver uses it later.
type Stream interface {
	Upload(dst Mem, offset int, src []byte) error
	Download(dst []byte, src Mem, offset int) error
	// Copy copies a box that is not empty within the device, or between a block and
	// staging memory. The two sides share no byte. A plane's stride is a multiple of a row's.
	Copy(dst, src Place) error
	// Fill repeats a word along each row of a place of one plane, which is not empty.
	// Unless the place is InWords, the word's four bytes are equal.
	Fill(dst Place, word uint32) error
	// Clear zeroes some bytes of a block, at least one. They need not be whole words.
	Clear(dst Mem, offset, bytes int) error
	// Launch leaves nothing running if it fails, and keeps nothing of the Launch.
	Launch(Kernel, *Launch) error
	// LaunchTimed returns a timer that can be read once the kernel has run.
	LaunchTimed(Kernel, *Launch) (Timer, error)
	// StartTimer begins to measure whatever is enqueued until the stopwatch's Stop.
	StartTimer() (Stopwatch, error)
	// Record starts all earlier commands, and returns an event for their end. If it fails it
	// waits for them, because nothing else could tell when they leave the user's memory alone.
	Record() (Event, error)
	// Await holds later commands back until the event has happened.
	Await(Event) error
	Close()
}

// Exposed is a Stream on which code outside the back end can enqueue too.
type Exposed interface {
	Stream
	Handles() Handles
}

// Handles are a driver's names for a stream, its context and its device.
type Handles struct{ Stream, Context, Device uintptr }

// Stopwatch is a Timer for a stretch of a stream. It can be read once it has been stopped and the stretch has run.
type Stopwatch interface {
	Timer
	Stop() error
}
