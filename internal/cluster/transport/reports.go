package transport

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
)

// reportExchange is the exchange of reports that ends a Wait.
//
// Each rank reports to rank 0 once its flow has been checked up to there. Rank 0 answers
// each report once: with all the reports, or with why the flow was given up. A rank that has reported
// heeds only that answer, so a Wait ends alike on every rank, even if one has gone on and given up since.
type reportExchange struct {
	// outcome is nil unless this rank is waiting. It gets nil if the flow was given up.
	outcome  chan []string
	report   string
	reported bool
	// unanswered has the reports that rank 0 has yet to answer, by rank. Other ranks leave it empty.
	unanswered map[int]string
}

// AnnounceWait adds a Wait to the submissions.
// It must come before the rank waits for its tasks, which may need what a rank that has diverged will never send.
func (t *Transport) AnnounceWait(digest uint64) { t.addDigest(waitKind, digest, "Wait") }

// ExchangeReports ends a Wait, and returns every rank's report.
func (t *Transport) ExchangeReports(report string) ([]string, error) {
	outcome := make(chan []string, 1)
	t.do(func() {
		t.reportExchange.outcome = outcome
		t.reportExchange.report = report
		t.reportExchange.reported = false
	})
	select {
	case reports := <-outcome:
		if reports != nil {
			return reports, nil
		}
	case <-t.ended:
	}
	return nil, t.Err()
}

func (x *reportExchange) end(reports []string) {
	x.outcome <- reports
	x.outcome = nil
}

// sendReport sends a waiting rank's report to rank 0, once its submissions have all been checked.
func (t *Transport) sendReport() {
	switch x := &t.reportExchange; {
	case x.outcome == nil || x.reported:
	case t.Err() != nil:
		x.end(nil)
	case t.agreed():
		x.reported = true
		t.comm.Tell(0, append([]byte{reportNote}, x.report...))
	}
}

// answerReports has rank 0 answer the reports, once all have come or the flow is given up.
func (t *Transport) answerReports() {
	x := &t.reportExchange
	var note []byte
	switch {
	case len(x.unanswered) == 0:
		return
	case t.Err() != nil:
		note = append([]byte{refusalNote}, t.cause...)
	case len(x.unanswered) == t.Size:
		reports := make([]string, t.Size)
		encoded := bytes.NewBuffer([]byte{reportsNote})
		for rank, report := range x.unanswered {
			reports[rank] = report
		}
		_ = gob.NewEncoder(encoded).Encode(reports) // memory cannot fail
		note = encoded.Bytes()
	default:
		return
	}
	for rank := range x.unanswered {
		t.comm.Tell(rank, note)
	}
	clear(x.unanswered)
}

func (t *Transport) receiveReports(encoded []byte) {
	var reports []string
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&reports); err != nil {
		t.abort(fmt.Errorf("rank %d cannot read the others' reports: %w", t.Rank, err), true)
	}
	t.mu.Lock()
	t.agreement.open = false
	t.mu.Unlock()
	t.reportExchange.end(reports)
}

func (t *Transport) receiveRefusal(cause []byte) {
	t.abort(errors.New(string(cause)), false)
	t.reportExchange.end(nil)
}
