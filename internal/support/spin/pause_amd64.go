package spin

// pause lets the other thread of this core have its units for a moment.
func pause()
