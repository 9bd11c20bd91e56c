package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

// portrait differs from every other client's in each pixel. Most are of one size, and so share device memory.
func portrait(client int) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	if client%50 < 2 { // two tasks
		picture = image.NewNRGBA(image.Rect(0, 0, 600, 500))
	}
	for i := 0; i < len(picture.Pix); i += 4 {
		copy(picture.Pix[i:], []uint8{uint8(client), uint8(i / 256), uint8(255 - client), uint8(client + 1)})
	}
	return picture
}

// visit posts a client's portrait, and checks whatever comes back.
func visit(ctx context.Context, server *httptest.Server, client int) error {
	var body bytes.Buffer
	want := portrait(client)
	_ = png.Encode(&body, want) // memory cannot fail
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprint(server.URL, "/brighten?", client), &body)
	if err != nil {
		return err
	}
	reply, err := server.Client().Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close() //nolint:errcheck // it was only read
	got, err := png.Decode(reply.Body)
	if err != nil {
		return fmt.Errorf("%s: %w", reply.Status, err)
	}
	for i, level := range want.Pix {
		if i%4 != 3 {
			want.Pix[i] = brighter(level)
		}
	}
	if picture, ok := got.(*image.NRGBA); !ok || !bytes.Equal(picture.Pix, want.Pix) {
		return errWrongPicture
	}
	return nil
}

var errWrongPicture = errors.New("the picture is not the client's own")

// meddler is a tracer, which is told as each group gets its first task. It then calls what the request's context holds.
type meddler struct{ noop.Tracer }

type meddlers struct{ noop.TracerProvider }

type meddleKey struct{}

func (meddlers) Tracer(string, ...trace.TracerOption) trace.Tracer { return meddler{} }

func (m meddler) Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	if meddle, found := ctx.Value(meddleKey{}).(func()); found {
		meddle()
	}
	return m.Tracer.Start(ctx, name, options...)
}

func TestNoClientGetsAnothersBytesWhoeverDisconnects(t *testing.T) {
	const clients = 200
	for on, driver := range map[string]testenv.Driver{"cpu": {}, "opencl": testenv.PoCL, "cuda": testenv.CUDA} {
		t.Run(on, func(t *testing.T) {
			s := startWith(t, runtime.Config{Telemetry: runtime.Telemetry{Tracers: meddlers{}}}, on)
			if err := s.check(t.Context()); errors.Is(err, runtime.ErrNoDevice) {
				driver.Missing(t, err)
			} else if err != nil {
				t.Fatal(err)
			}
			var (
				leavers sync.Map // a client's number, to what disconnects it
				left    atomic.Int32
				crowd   sync.WaitGroup
			)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				ctx := context.WithValue(r.Context(), meddleKey{}, func() {
					if disconnect, leaves := leavers.Load(r.URL.RawQuery); leaves {
						disconnect.(context.CancelFunc)()
						if left.Add(1)%2 == 0 { // the others race with their tasks
							<-r.Context().Done()
						}
					}
				})
				routes(s).ServeHTTP(w, r.WithContext(ctx))
			}))
			defer server.Close()
			for client := range clients {
				crowd.Go(func() {
					ctx, disconnect := context.WithCancel(t.Context())
					defer disconnect()
					if client%3 == 0 {
						leavers.Store(fmt.Sprint(client), disconnect)
					}
					if err := visit(ctx, server, client); err != nil && (client%3 != 0 || errors.Is(err, errWrongPicture)) {
						t.Errorf("client %d: %v", client, err)
					}
				})
			}
			if crowd.Wait(); left.Load() != (clients+2)/3 {
				t.Errorf("%d clients disconnected", left.Load())
			}
		})
	}
}
