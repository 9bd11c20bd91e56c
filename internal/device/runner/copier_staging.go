package runner

// fewBlocks is enough staging memory for pieces that no helper works on.
const fewBlocks = 2

// staging is a copier's page-locked memory, in blocks of one piece. Locking a block
// takes far longer than copying it, so they are added only as long copies need them.
type staging struct {
	spare [][]byte
	frees []func()
	// refused says that the driver would give no more.
	refused bool
}

// stage returns a block for some bytes of a transfer, or fails the transfer.
func (c *copier) stage(t *transfer, bytes int) []byte {
	s := &c.staging
	for len(s.spare) == 0 {
		if len(s.frees) > 0 && s.refused || len(s.frees) >= fewBlocks && bytes < c.sizes.Shared {
			c.push() // every block is in the ring
			continue
		}
		block, free, err := c.device.context.AllocStaging(c.sizes.Piece)
		switch {
		case c.device.note(err) == nil:
			s.frees = append(s.frees, free)
			return block
		case len(s.frees) == 0:
			t.err = err
			return nil
		}
		s.refused = true
	}
	last := len(s.spare) - 1
	block := s.spare[last]
	s.spare = s.spare[:last]
	return block
}

func (s *staging) put(block []byte) {
	if block != nil {
		s.spare = append(s.spare, block)
	}
}

func (s *staging) close() {
	for _, free := range s.frees {
		free()
	}
}
