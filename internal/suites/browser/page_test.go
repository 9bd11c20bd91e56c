package browser

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

var desktop = chromedp.EmulateViewport(1400, 1000)

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	small := pageOf(t, "small.json", smallTrace())
	t.Run("served", func(t *testing.T) {
		p := openTab(browser, t, served(t, small), desktop)
		for _, check := range []func(tab){checkLoaded, checkMoving, checkPicking, checkFiltering, checkSorting, checkThemes} {
			check(p)
		}
	})
	t.Run("from a file", func(t *testing.T) {
		p := openTab(browser, t, saved(t, small), chromedp.EmulateViewport(1400, 1000, chromedp.EmulateScale(2)))
		checkLoaded(p)
		checkPicking(p)
		p.expect(`byId("lanes").width / byId("lanes").clientWidth`, "2")
	})
	t.Run("text stays text", func(t *testing.T) { checkText(browser, t) })
	t.Run("empty", func(t *testing.T) {
		p := openTab(browser, t, saved(t, pageOf(t, "empty", &tracefile.Trace{})), desktop)
		p.keys("wwdnf[]c0")
		p.says("#totals", "0 tasks")
		p.says("#matches", "No task matches")
	})
	t.Run("a short chain in a long recording", func(t *testing.T) {
		trace := denseTrace(1, 100)
		trace.End, trace.Workers, trace.Lanes = 1000*µs, 4, denseTrace(4, 0).Lanes
		p := openTab(browser, t, saved(t, pageOf(t, "chain", trace)), desktop)
		p.shows(0, 104)
		p.expect(`model.rows.map((row) => row.name)`, "critical path,cpu 0,3 idle workers")
		p.says("#findings", "only 100 µs of the 1 ms")
	})
	t.Run("many lanes in a narrow window", func(t *testing.T) {
		checkDense(openTab(browser, t, saved(t, pageOf(t, "dense", denseTrace(100, 1000))), chromedp.EmulateViewport(400, 900)))
	})
}

func checkLoaded(p tab) {
	p.says("header", "small.json", "4 tasks", "1 failed")
	p.says("#findings", "1 task failed", "out of range")
	p.says("#legend", "fill", "check", "scale", "sum", "failed", "sampled")
	p.expect(`model.rows.map((row) => row.name)`, "critical path,cpu 0,cpu 1,stream,upload,builds,evictions")
	p.expect(`model.series.map((series) => series.name + " " + series.format(series.peak))`, "ready tasks 1,cuda0 memory 5 GiB")
	p.expect(`[100, 500, 900].map((time) => model.series[1].highest(time * 1000, time * 1000) / 2 ** 30)`, "0,5,0")
	p.shows(0, 1000)
	p.expect(`getComputedStyle(document.querySelector("#legend .swatch")).backgroundColor`, p.colourAt(p.at("stream", 650)))
}

func checkMoving(p tab) {
	p.drag(p.at("cpu 1", 200), p.at("cpu 1", 400), chromedp.ModifierShift)
	p.shows(200, 400)
	p.drag(p.at("cpu 1", 350), p.at("cpu 1", 250))
	p.shows(300, 500)
	p.keys("s")
	p.shows(250, 550)
	p.keys("dd" + kb.ArrowLeft)
	p.shows(300, 600)
	p.click(evaluate[point](p, `{ const box = byId("overview").getBoundingClientRect(); return { X: box.left + overviewX(990e3), Y: box.top + 20 } }`))
	p.shows(700, 1000)
	p.keys("0")
	p.shows(0, 1000)
	p.wheel(p.at("cpu 1", 250), -231)
	p.expect(`[view.from, view.to].map((time) => Math.round(time / 25000) * 25)`, "125,625")
	p.press("#fit")
	p.shows(0, 1000)
}

func checkPicking(p tab) {
	p.hover(p.at("cpu 1", 100))
	p.says("#tooltip", "check", "out of range", "100 µs")
	sum, arrow := p.at("cpu 0", 900), p.at("cpu 0", 200)
	plain := p.colourAt(arrow)
	p.click(p.at("stream", 500))
	if p.colourAt(arrow) == plain || p.colourAt(sum) == "clear" || p.colourAt(p.at("cpu 1", 120)) == evaluate[string](p, "theme.codelets[model.shade[1]]") {
		p.Error("a click should draw an arrow from the predecessor, and fade only the unrelated task")
	}
	p.says("#details", "scale · first pass", "300 µs", "280 µs", "1099511627777", "32 × 16", "the only device allowed", "sampled", "5 GiB")
	p.says(".predecessors", "fill", "200 µs", "id 1 · A")
	p.says(".successors", "sum", "250 µs", "id 4 · A")
	p.press(".predecessors button")
	p.says("#details h2", "fill")
	p.keys("]]")
	p.says("#details h2", "sum")
	p.keys("[")
	p.says("#details h2", "scale")
	p.click(p.at("stream", 300))
	p.says("#details h2", "transfer of A")
	p.click(p.at("upload", 300))
	p.says("#details", "upload", "5 GiB", "200 µs")
	p.click(p.at("builds", 50))
	p.says("#details h2", "compile scale")
	p.click(p.at("evictions", 800))
	p.says("#details h2", "evict A")
	p.keys(kb.Escape)
	p.says("#details", "Where the time went", "cuda0")
}

func checkFiltering(p tab) {
	fill := p.at("cpu 0", 150)
	bright := p.colourAt(fill)
	for query, want := range map[string]string{
		"SCALE":              "1 task, 300 µs",
		`label:"t pass"`:     "1 task, 300 µs",
		"codelet:s":          "2 tasks, 550 µs",
		"group:7 codelet:su": "1 task, 250 µs",
		"is:failed":          "1 task, 100 µs",
		"label:scale":        "No task matches",
	} {
		p.search(query + kb.Escape)
		p.expect(`byId("matches").textContent`, want)
		if p.colourAt(fill) == bright {
			p.Errorf("%s left a task that it does not match undimmed", query)
		}
	}
	p.search("group:8" + kb.Enter)
	p.says("#details h2", "check")
	p.keys(strings.Repeat(kb.Escape, 3) + "c")
	p.says("#matches", "3 tasks, 750 µs")
	p.press(`#legend [data-codelet="0"]`)
	p.says("#matches", "1 task, 200 µs")
	if got := p.colourAt(p.at("cpu 0", 150)); got != bright {
		p.Errorf("a matching task is %s, want %s", got, bright)
	}
	p.keys(kb.Escape)
	p.expect(`byId("matches").textContent`, "")
}

func checkSorting(p tab) {
	const names = `Array.from(document.querySelectorAll("#codelets td:first-child"), (cell) => cell.textContent)`
	p.expect(names, "scale,sum,fill,check")
	p.press("#codelets th:first-child button")
	p.expect(names, "check,fill,scale,sum")
	p.press("#codelets th:first-child button")
	p.expect(names, "sum,scale,fill,check")
}

func checkThemes(p tab) {
	before := p.colourAt(p.at("cpu 0", 450))
	p.press("#theme")
	if after := p.colourAt(p.at("cpu 0", 450)); after == before {
		p.Errorf("the lanes are %s in both themes", after)
	}
}

func checkText(browser context.Context, t *testing.T) {
	const text = "</script><img src=x onerror=alert(1)><!-- {{.Script}} &amp; \"'`${1} \u2028\u202e\x00 שלום 👩‍🔬"
	trace := smallTrace()
	trace.Codelets[2], trace.Data[0].Name, trace.Lanes[1].Name, trace.Builds[0].Error = text, text, text, text
	trace.Codelets[0], trace.Codelets[3] = "__proto__", "bad \xff byte"
	trace.Tasks[2].Details = &tracefile.Details{Label: "L" + text, Error: "E" + text, Why: "W" + text, Line: "N" + text}
	trace.Warnings = []string{text}
	page := pageOf(t, text, trace)
	if bytes.Contains(page, []byte("onerror")) {
		t.Error("users' text is in the page's markup")
	}
	p := openTab(browser, t, served(t, page), desktop)
	p.hover(p.at("stream", 500))
	p.says("#tooltip", text)
	p.click(p.at("stream", 500))
	p.says("#details", "L"+text, "E"+text, "W"+text, "N"+text)
	for _, part := range []string{"h1", "#findings .warning", "#legend", ".predecessors", "#codelets"} {
		p.says(part, text)
	}
	p.says("#legend", "__proto__", "bad \ufffd byte")
	p.search("<img")
	p.says("#matches", "1 task")
	p.expect(`[document.images.length, document.scripts.length]`, "0,1")
}

func checkDense(p tab) {
	p.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	p.expect(`(() => {
		let visits = 0, cover = 0;
		model.rows[1].track.sweep(0, 20000, 50, (left, right, task, full) => (visits++, cover += (right - left) * full));
		return [visits, cover];
	})()`, "50,50")
	p.expect(`theme.codelets.slice(0, 2)`, p.colourAt(p.at("cpu 0", 260))+","+p.colourAt(p.at("cpu 0", 760)))
	p.search("id:99999" + kb.Enter + kb.Escape)
	p.says("#details", "cpu 99")
	p.keys(kb.Escape)
	p.click(p.at("cpu 99", 998.5))
	p.says("#details", "99899")
}
