package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/observation/viewer"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		testenv.Chromium.Missing(t, exec.ErrNotFound)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		// The browser's own services must not call home either.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, quit := chromedp.NewContext(ctx)
	t.Cleanup(quit)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

func pageOf(t *testing.T, name string, trace *tracefile.Trace) []byte {
	t.Helper()
	page, err := viewer.Page(name, trace)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func served(t *testing.T, page []byte) string {
	t.Helper()
	server, err := viewer.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- server.Serve(t.Context(), page) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return server.URL()
}

func saved(t *testing.T, page []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a page.html")
	if err := os.WriteFile(path, page, 0o600); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// tab is an open page. Its test fails if the page logs anything, or asks for anything but itself.
type tab struct {
	*testing.T
	ctx context.Context
}

func openTab(browser context.Context, t *testing.T, address string, screen chromedp.Action[chromedp.Void]) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	var (
		mu     sync.Mutex
		faults []error
	)
	t.Cleanup(func() {
		closeTab()
		mu.Lock()
		defer mu.Unlock()
		if err := errors.Join(faults...); err != nil {
			t.Error(err)
		}
	})
	page, _, _ := strings.Cut(address, "#")
	err := chromedp.Listen(ctx, func(event any) { // chromedp's events share no type
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, fmt.Errorf("the page threw %s", e.ExceptionDetails.Exception.Description))
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, fmt.Errorf("the page called console.%s", e.Type))
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" {
				faults = append(faults, errors.New(e.Entry.Text))
			}
		case *network.EventRequestWillBeSent:
			if e.Request.URL != page && e.Request.URL != "data:," {
				faults = append(faults, fmt.Errorf("the page asked for %s", e.Request.URL))
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	// Only a broken page gets near this.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	t.Cleanup(cancel)
	p := tab{t, ctx}
	p.do(screen, chromedp.Navigate(address), chromedp.WaitReady(chromedp.CSS(`body:not([data-state="loading"])`)))
	p.expect(`document.body.dataset.state`, "ready")
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// evaluate waits for a frame first, so that what the page was asked to draw is there.
func evaluate[T any](p tab, expression string) T {
	p.Helper()
	script := "new Promise(requestAnimationFrame).then(() => " + expression + ")"
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p tab) expect(expression, want string) {
	p.Helper()
	if got := evaluate[string](p, "String("+expression+")"); got != want {
		p.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await returns once a condition holds.
func (p tab) await(condition string) {
	p.Helper()
	for held := false; !held; {
		held = evaluate[bool](p, condition)
	}
}

// paste changes the address's fragment, and waits for the page to hear of it.
func (p tab) paste(fragment string) {
	p.Helper()
	evaluate[bool](p, fmt.Sprintf(`new Promise((done) => {
		addEventListener("hashchange", () => done(true), { once: true });
		location.hash = %q;
	})`, fragment))
}

func (p tab) says(selector string, phrases ...string) {
	p.Helper()
	got := evaluate[string](p, fmt.Sprintf("document.querySelector(%q).textContent", selector))
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			p.Errorf("%s lacks %q: %q", selector, phrase, got)
		}
	}
}

// shows checks the times at the timeline's edges, in whole microseconds.
func (p tab) shows(from, to int) {
	p.Helper()
	p.expect(`[view.from, view.to].map((time) => Math.round(time / 1000))`, fmt.Sprint(from, ",", to))
}

type point struct{ X, Y float64 }

// at finds a time, in microseconds, on a lane.
func (p tab) at(lane string, time float64) point {
	p.Helper()
	return evaluate[point](p, fmt.Sprintf(`{
		const box = byId("lanes").getBoundingClientRect(), bar = barOf(model.rows.findIndex((row) => row.name === %q));
		return { X: box.left + xOf(%g * 1000), Y: box.top + bar.top + bar.height / 2 };
	}`, lane, time))
}

// colourAt reads the lanes' canvas.
func (p tab) colourAt(at point) string {
	p.Helper()
	return evaluate[string](p, fmt.Sprintf(`{
		const box = byId("lanes").getBoundingClientRect(), scale = devicePixelRatio;
		const [r, g, b, a] = byId("lanes").getContext("2d").getImageData((%g - box.left) * scale, (%g - box.top) * scale, 1, 1).data;
		return a < 255 ? "clear" : "rgb(" + [r, g, b].join(", ") + ")";
	}`, at.X, at.Y))
}

func (p tab) keys(keys string)      { p.Helper(); p.do(chromedp.KeyEvent(keys)) }
func (p tab) press(selector string) { p.Helper(); p.do(chromedp.Click(chromedp.CSS(selector))) }
func (p tab) click(at point)        { p.Helper(); p.do(chromedp.MouseClickXY(at.X, at.Y)) }
func (p tab) hover(at point)        { p.Helper(); p.do(chromedp.MouseEvent(chromedp.MouseMoved, at.X, at.Y)) }

// search sends the slash as one event, as a keyboard does. KeyEvent would type it even though the page takes it.
func (p tab) search(keys string) {
	p.Helper()
	if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"}); err != nil {
		p.Fatal(err)
	}
	p.keys(keys)
}

func (p tab) drag(from, to point, held ...chromedp.Modifier) {
	p.Helper()
	options := []chromedp.MouseOption{chromedp.ButtonLeft, chromedp.ButtonModifiers(held...)}
	p.do(chromedp.MouseEvent(chromedp.MousePressed, from.X, from.Y, options...),
		chromedp.MouseEvent(chromedp.MouseMoved, to.X, to.Y, options...),
		chromedp.MouseEvent(chromedp.MouseReleased, to.X, to.Y, options...))
}

// wheel waits for the page to get the event, which the browser may deliver after it has answered.
func (p tab) wheel(at point, delta float64) {
	p.Helper()
	evaluate[bool](p, `!!(window.wheeled = new Promise((done) => addEventListener("wheel", () => done(true), { once: true })))`)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, at.X, at.Y, func(e *input.DispatchMouseEventParams) {
		e.DeltaX, e.DeltaY = 1, delta // a zero would be left out, and both are required
	}))
	evaluate[bool](p, "wheeled")
}
