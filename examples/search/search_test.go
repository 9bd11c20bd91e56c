package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var drivers = map[string]testenv.Driver{"": {}, "cpu": {}, "opencl": testenv.PoCL, "cuda": testenv.CUDA}

func start(t *testing.T, on string, dimensions int, vectors []float32) *httptest.Server {
	rt, err := runtime.New(runtime.Config{})
	must(t, err)
	t.Cleanup(func() { must(t, rt.Close()) })
	x := &index{rt: rt, on: runtime.On(on), dimensions: dimensions}
	err = x.replace(t.Context(), vectors)
	if errors.Is(err, runtime.ErrNoDevice) {
		drivers[on].Missing(t, err)
	}
	must(t, err)
	server := httptest.NewServer((&service{index: x}).routes())
	t.Cleanup(server.Close)
	return server
}

func send(server *httptest.Server, method, path, body string) (status int, answer string) {
	recorder := httptest.NewRecorder()
	server.Config.Handler.ServeHTTP(recorder, httptest.NewRequest(method, path, strings.NewReader(body)))
	return recorder.Code, recorder.Body.String()
}

func encoded(numbers ...float32) string {
	var body bytes.Buffer
	_ = binary.Write(&body, binary.LittleEndian, numbers) // a buffer takes everything
	return body.String()
}

func TestEveryAnswerIsOfOneVersionWhileVectorsAreReplaced(t *testing.T) {
	const dimensions, clients = 17, 8
	versions := [][]float32{randomNumbers(20, 5003*dimensions), randomNumbers(21, 3*dimensions), randomNumbers(22, 997*dimensions)}
	var probes [][]probe
	for _, vectors := range versions {
		probes = append(probes, newProbes(vectors, dimensions))
	}
	for on := range drivers {
		t.Run(on, func(t *testing.T) {
			server := start(t, on, dimensions, versions[0])
			var asking sync.WaitGroup
			var finished atomic.Bool
			defer asking.Wait()
			defer finished.Store(true)
			for c := range clients {
				asking.Go(func() {
					for !finished.Load() {
						got, err := ask(t.Context(), server.Client(), server.URL, probes[0][c].question)
						if err != nil || !slices.ContainsFunc(probes, func(p []probe) bool { return p[c].check(got) == nil }) {
							t.Errorf("got %v, %v", got, err)
							return
						}
					}
				})
			}
			for turn := range 9 {
				next := (turn + 1) % len(versions)
				if status, answer := send(server, "PUT", "/vectors", encoded(versions[next]...)); status != http.StatusOK {
					t.Fatal(status, answer)
				}
				got, err := ask(t.Context(), server.Client(), server.URL, probes[next][0].question)
				must(t, errors.Join(err, probes[next][0].check(got)))
			}
		})
	}
}

func TestBadRequestsAreRefusedAndChangeNothing(t *testing.T) {
	server := start(t, "cpu", 2, []float32{1, 0, 0, 1, 2, 2, 0, 1})
	for _, c := range []struct {
		method, path, body string
		status             int
		says               string
	}{
		{"POST", "/search", `{"query":[1,2,3],"k":1}`, 400, "has 3 numbers, and must have 2"},
		{"POST", "/search", `{"k":1}`, 400, "has 0 numbers"},
		{"POST", "/search", `{"query":[1,2]}`, 400, "k is 0"},
		{"POST", "/search", `{"query":[1,2],"k":1001}`, 400, "1 to 1000"},
		{"POST", "/search", `{"query":[1,-3e38],"k":1}`, 400, "number 1 is -3e+38"},
		{"POST", "/search", `[1,2]`, 400, "send a JSON object"},
		{"POST", "/search", strings.Repeat(" ", maxQueryBytes) + `{"query":[1,2],"k":1}`, 413, "at most 1048576 bytes"},
		{"PUT", "/vectors", "", 400, "0 numbers"},
		{"PUT", "/vectors", encoded(1, 2, 3), 400, "vectors of 2"},
		{"PUT", "/vectors", encoded(1, 2) + "x", 400, "9 bytes"},
		{"PUT", "/vectors", encoded(1, float32(math.NaN())), 400, "number 1 is NaN"},
		{"POST", "/search", `{"query":[1,2],"k":3}`, 200, `[{"row":2,"score":6},{"row":1,"score":2},{"row":3,"score":2}]`},
	} {
		if status, answer := send(server, c.method, c.path, c.body); status != c.status || !strings.Contains(answer, c.says) {
			t.Errorf("%s %.40q gave %d %s", c.path, c.body, status, answer)
		}
	}
}

func TestLoadFindsAWrongAnswer(t *testing.T) {
	server := start(t, "cpu", 4, randomNumbers(20, 400))
	_, err := load(t.Context(), server.URL, newProbes(randomNumbers(21, 400), 4), 2, time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "the answer is wrong") {
		t.Errorf("got %v", err)
	}
}

func TestLoadReports(t *testing.T) {
	var out strings.Builder
	must(t, run(t.Context(), settings{on: "cpu", n: 101, dimensions: 5, clients: 3, load: time.Millisecond}, log.New(&out, "", 0)))
	if !regexp.MustCompile(`right answers to 3 clients: \d+ a second, median .*, p99 `).MatchString(out.String()) {
		t.Error(&out)
	}
}

func TestBadFlags(t *testing.T) {
	for says, s := range map[string]settings{
		"-dimensions": {n: 1, clients: 1},
		"-n":          {n: math.MaxInt, dimensions: 4, clients: 1},
		"-clients":    {n: 1, dimensions: 1},
	} {
		if err := run(t.Context(), s, log.Default()); err == nil || !strings.HasPrefix(err.Error(), says) {
			t.Errorf("%+v gave %v", s, err)
		}
	}
}

func TestShutdownAnswersARequestUnderWay(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, out := io.Pipe()
	stopped := make(chan error, 1)
	go func() {
		err := run(ctx, settings{on: "cpu", n: 9, dimensions: 2, clients: 1}, log.New(out, "", 0))
		out.CloseWithError(err)
		stopped <- err
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	must(t, err)
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)

	// The server asks for the body once its handler is running.
	body, rest := io.Pipe()
	request, err := http.NewRequestWithContext(t.Context(), "POST", "http://"+address+"/search", body)
	must(t, err)
	request.Header.Set("Expect", "100-continue")
	go func() {
		_, _ = io.WriteString(rest, `{"query":[1,2],`) // a failure is the request's too
		interrupt()
		awaitRefusal(address)
		_, err := io.WriteString(rest, `"k":1}`)
		rest.CloseWithError(err)
	}()
	response, err := (&http.Transport{ExpectContinueTimeout: time.Hour}).RoundTrip(request)
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode != http.StatusOK {
		t.Error(response.Status)
	}
	must(t, <-stopped)
}

// awaitRefusal returns once the server has stopped listening.
func awaitRefusal(address string) {
	for {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		_ = connection.Close() // nothing was sent
		time.Sleep(time.Millisecond)
	}
}
