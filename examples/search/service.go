package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"sync"
)

const (
	maxQueryBytes   = 1 << 20
	maxVectorsBytes = 1 << 30
)

// A question is the body of POST /search.
type question struct {
	Query []float32 `json:"query"`
	K     int       `json:"k"`
}

// A service puts an index behind HTTP.
type service struct {
	index *index
	// replacing lets one upload at a time take memory.
	replacing sync.Mutex
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /search", handler(s.search, maxQueryBytes))
	mux.Handle("PUT /vectors", handler(s.replace, maxVectorsBytes))
	return mux
}

func (s *service) search(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	var q question
	if err := json.Unmarshal(body, &q); err != nil {
		return fmt.Errorf("%w: send a JSON object with a query and k: %w", errRefused, err)
	}
	matches, err := s.index.search(r.Context(), q.Query, q.K)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(matches) // fails only if the client has gone
	return nil
}

func (s *service) replace(_ http.ResponseWriter, r *http.Request) error {
	s.replacing.Lock()
	defer s.replacing.Unlock()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if len(body)%4 != 0 {
		return fmt.Errorf("%w: there are %d bytes, and must be 4 for each little-endian float32", errRefused, len(body))
	}
	vectors := make([]float32, len(body)/4)
	if _, err := binary.Decode(body, binary.LittleEndian, vectors); err != nil {
		return err
	}
	return s.index.replace(r.Context(), vectors)
}

// handler limits the size of a request's body, and turns an error into a status.
func handler(serve func(http.ResponseWriter, *http.Request) error, maxBytes int64) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := serve(w, r)
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		switch {
		case err == nil:
		case tooLarge:
			http.Error(w, fmt.Sprintf("refused: the body may have at most %d bytes", maxBytes), http.StatusRequestEntityTooLarge)
		case errors.Is(err, errRefused):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case r.Context().Err() != nil:
			http.Error(w, "the request was cancelled", http.StatusServiceUnavailable)
		default:
			log.Print(err)
			http.Error(w, "the request failed", http.StatusInternalServerError)
		}
	}), maxBytes)
}
