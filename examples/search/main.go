// Search is a service that finds the vectors most like a query, by dot product. It has no kernel of its own: see index.go.
//
//	go run ./examples/search [-on cpu|opencl|cuda] [-n VECTORS] [-dimensions N] [-port N] [-trace FILE]
//	go run ./examples/search -load 5s [-clients N]   # prints its throughput and p99, and stops
//
// It listens on loopback only. It starts with random vectors, on which it checks its answers against a plain loop. With -dimensions 3:
//
//	curl -d '{"query": [1, 0, -2], "k": 5}' localhost:8080/search
//	curl -T vectors.f32 localhost:8080/vectors   # replaces them all, with little-endian float32s
//
// A query may take 1 MiB and ask for 1,000 matches, and the vectors may take 1 GiB. Ctrl-C lets the requests under way finish.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

// grace is how long the requests under way have to finish.
const grace = 30 * time.Second

type settings struct {
	on, trace                    string
	n, dimensions, port, clients int
	load                         time.Duration
}

func (s settings) check() error {
	if s.dimensions < 1 || s.dimensions > maxDimensions {
		return fmt.Errorf("-dimensions must be 1 to %d", maxDimensions)
	}
	if most := maxVectorsBytes / 4 / s.dimensions; s.n < 1 || s.n > most {
		return fmt.Errorf("-n must be 1 to %d, for %d dimensions", most, s.dimensions)
	}
	if s.clients < 1 || s.clients > 1000 || s.load < 0 {
		return errors.New("-clients must be 1 to 1000, and -load may not be negative")
	}
	return nil
}

// run serves until ctx ends, or until it has finished putting load on itself.
func run(ctx context.Context, s settings, out *log.Logger) (err error) {
	if err := s.check(); err != nil {
		return err
	}
	rt, err := runtime.New(runtime.Config{Trace: trace.Options{File: s.trace}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rt.Close()) }()

	x := &index{rt: rt, on: runtime.On(s.on), dimensions: s.dimensions}
	vectors := randomNumbers(0, s.n*s.dimensions)
	if err := x.replace(ctx, vectors); err != nil {
		return err
	}
	probes := newProbes(vectors, s.dimensions)
	for _, p := range probes {
		got, err := x.search(ctx, p.Query, p.K)
		if err != nil {
			return err
		}
		if err := p.check(got); err != nil {
			return err
		}
	}

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", s.port))
	if err != nil {
		return err
	}
	url := "http://" + listener.Addr().String()
	out.Printf("%d vectors of %d numbers: post queries to %s/search", s.n, s.dimensions, url)
	server := &http.Server{Handler: (&service{index: x}).routes(), ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	// The server stops before the runtime does, so a request that has been accepted can still open its group.
	defer func() { err = errors.Join(err, shutDown(server)) }()

	if s.load > 0 {
		report, err := load(ctx, url, probes, s.clients, s.load)
		if err != nil {
			return err
		}
		out.Printf("%s\n\n%v", report, rt.Stats())
		return nil
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

func shutDown(server *http.Server) error {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	return server.Shutdown(ctx)
}

func main() {
	var s settings
	flag.StringVar(&s.on, "on", "", "run on one `back end`: cpu, opencl or cuda (default: whatever the machine has)")
	flag.IntVar(&s.n, "n", 500_000, "the `number` of random vectors to start with")
	flag.IntVar(&s.dimensions, "dimensions", 128, "the `length` of a vector")
	flag.IntVar(&s.port, "port", 8080, "the `port` on loopback, or 0 for any")
	flag.DurationVar(&s.load, "load", 0, "send itself queries for this `time`, print the throughput and p99, and stop")
	flag.IntVar(&s.clients, "clients", 16, "the `number` of queries that -load sends at once")
	flag.StringVar(&s.trace, "trace", "", "record a trace to this `file`")
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the requests under way
	if err := run(ctx, s, log.New(os.Stdout, "", 0)); err != nil {
		log.Fatal(err)
	}
}
