package transport

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
)

// meeting is a Wait. Each rank reports to rank 0 once its flow has been checked up to there. Rank 0 answers
// each report once: with all the reports, or with why the flow was given up. A rank that has reported
// heeds only that answer, so a meeting ends alike on every rank, even if one has gone on and given up since.
type meeting struct {
	// outcome is nil unless this rank is waiting. It gets nil if the flow was given up.
	outcome  chan []string
	report   string
	reported bool
	// unanswered is rank 0's, and has the reports by rank.
	unanswered map[int]string
}

// AnnounceWait must come before the rank waits for its tasks, which may need what a rank that has diverged will never send.
func (c *Courier) AnnounceWait(digest uint64) { c.note(waitKind, digest, "Wait") }

// Meet ends a Wait, and returns every rank's report.
func (c *Courier) Meet(report string) ([]string, error) {
	outcome := make(chan []string, 1)
	c.do(func() {
		c.meeting.outcome = outcome
		c.meeting.report = report
		c.meeting.reported = false
	})
	select {
	case reports := <-outcome:
		if reports != nil {
			return reports, nil
		}
	case <-c.ended:
	}
	return nil, c.Err()
}

func (m *meeting) end(reports []string) {
	m.outcome <- reports
	m.outcome = nil
}

func (c *Courier) meet() {
	switch m := &c.meeting; {
	case m.outcome == nil || m.reported:
	case c.Err() != nil:
		m.end(nil)
	case c.agreed():
		m.reported = true
		c.comm.Tell(0, append([]byte{reportNote}, m.report...))
	}
}

// answer is rank 0's part.
func (c *Courier) answer() {
	m := &c.meeting
	var note []byte
	switch {
	case len(m.unanswered) == 0:
		return
	case c.Err() != nil:
		note = append([]byte{refusalNote}, c.cause...)
	case len(m.unanswered) == c.Size:
		reports, encoded := make([]string, c.Size), bytes.NewBuffer([]byte{reportsNote})
		for rank, report := range m.unanswered {
			reports[rank] = report
		}
		_ = gob.NewEncoder(encoded).Encode(reports) // memory cannot fail
		note = encoded.Bytes()
	default:
		return
	}
	for rank := range m.unanswered {
		c.comm.Tell(rank, note)
	}
	clear(m.unanswered)
}

func (c *Courier) answered(encoded []byte) {
	var reports []string
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&reports); err != nil {
		c.abort(fmt.Errorf("rank %d cannot read the others' reports: %w", c.Rank, err), true)
	}
	c.mu.Lock()
	c.ledger.open = false
	c.mu.Unlock()
	c.meeting.end(reports)
}

func (c *Courier) refused(cause []byte) {
	c.abort(errors.New(string(cause)), false)
	c.meeting.end(nil)
}
