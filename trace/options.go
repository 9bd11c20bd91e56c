package trace

// Options say what to record, for `starling trace` and Perfetto to read.
type Options struct {
	_ [0]func()
	// File is created, or replaced if it is a trace: any other file of that name is an error.
	// Only its owner may read it. It is gzipped if its name ends in .gz.
	File string
	// Lines records the line that submitted each task, which costs about a microsecond each.
	Lines bool
}
