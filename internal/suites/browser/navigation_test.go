package browser

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

const longName = "a stream whose name is far too long for any gutter to hold"

// awkwardTrace is smallTrace with a long name, a name that needs quotes, and a failure that is thinner than a pixel, before another task.
func awkwardTrace() *tracefile.Trace {
	trace := smallTrace()
	trace.Lanes[2].Name = longName
	trace.Codelets[3] = `sum "all" & #more`
	after := tracefile.Task{ID: 9, Codelet: 0, Lane: 1, Start: 50*µs + 1, End: 150 * µs}
	trace.Tasks[1].End = after.Start
	trace.Tasks = append(trace.Tasks[:2:2], after, trace.Tasks[2], trace.Tasks[3])
	trace.Tasks[4].After = []int32{0, 3}
	return trace
}

func TestFindingAndSharing(t *testing.T) {
	browser := startBrowser(t)
	page := pageOf(t, "awkward", awkwardTrace())
	t.Run("a served address", func(t *testing.T) { checkAddress(browser, t, served(t, page), served(t, page)) })
	t.Run("a file's address", func(t *testing.T) {
		address := saved(t, page)
		checkAddress(browser, t, address, address)
	})
	t.Run("finding", func(t *testing.T) {
		p := openTab(browser, t, saved(t, page), laptop)
		for _, check := range []func(tab){checkPointing, checkFocus, checkHints, checkData, checkSlowest} {
			check(p)
			evaluate[bool](p, `(select(null), clearFilter(), showAll(), scrollTo(0, 0), true)`)
		}
	})
	t.Run("a wide table", func(t *testing.T) {
		p := openTab(browser, t, saved(t, page), chromedp.EmulateViewport(400, 900))
		p.keys("w")
		window := evaluate[string](p, `String(view.from)`)
		p.expect(`document.querySelector("#codelets > div").tabIndex`, "0")
		evaluate[bool](p, `!document.querySelector("#codelets > div").focus()`)
		p.keys(kb.ArrowRight)
		p.await(`document.activeElement.scrollLeft > 0`)
		p.expect(`view.from`, window)
	})
}

// checkAddress opens what one tab shows in another, from a second copy of the page.
func checkAddress(browser context.Context, t *testing.T, first, second string) {
	const state = `[Math.round(view.from), Math.round(view.to), byId("search").value, byId("matches").textContent, byId("details").textContent,
		Array.from(document.querySelectorAll("[aria-pressed=true]"), (chip) => chip.textContent), document.documentElement.dataset.theme]`
	p := openTab(browser, t, first, laptop)
	p.drag(p.at("cpu 1", 600), p.at("cpu 1", 1000), chromedp.ModifierShift)
	p.press(`#legend [data-codelet="3"]`)
	p.press("#theme")
	p.search(`"& #more" data=A` + kb.Enter + kb.Escape + "c")
	p.says("#matches", "1 of 1 task")
	p.await(`location.hash.includes("critical")`)
	want, fragment := evaluate[string](p, "String("+state+")"), evaluate[string](p, "location.hash")

	p = openTab(browser, t, second+fragment, laptop)
	p.expect(state, want)
	p.paste("#transfers=0&from=100000&to=500000")
	p.shows(100, 500)
	p.says("#details", "upload", "200 µs")
	p.expect(`byId("matches").textContent`, "")
	for _, nonsense := range []string{"#tasks=77&from=x&to=5&codelet=none", "#gaps=-1&from=9&to=1", "#builds=length&from=-1e999&to=%"} {
		p.paste(nonsense)
		p.shows(0, 1000)
		p.says("#details", "Where the time went")
	}
}

func checkPointing(p tab) {
	stream := p.at(longName, 0)
	p.hover(point{40, stream.Y})
	p.says("#tooltip", longName)
	p.hover(p.at(longName, 500))
	p.expect(`byId("tooltip").hidden`, "false")
	p.keys("w")
	p.expect(`byId("tooltip").hidden`, "true")
	p.keys("0")
	failure := p.at("cpu 1", 50)
	top := failure.Y - evaluate[float64](p, "barOf(0).height / 2")
	p.click(point{failure.X + 5, top + 2})
	p.says("#details h2", "check")
	p.click(point{failure.X + 20, top + 2})
	p.says("#details h2", "fill")
}

func checkFocus(p tab) {
	p.click(p.at("cpu 0", 900))
	p.says(".predecessors button", "scale", "300 µs", "waited for")
	evaluate[bool](p, `!document.querySelector(".predecessors button").focus()`)
	p.keys(kb.Enter)
	p.says("#details h2", "scale")
	p.keys(kb.Enter)
	p.says("#details h2", "fill")
	p.expect(`document.activeElement.id`, "details")
}

func checkHints(p tab) {
	for query, want := range map[string]string{
		"scael":       "Did you mean scale?",
		"lable:first": "Did you mean label:first?",
		"is:faild":    "Did you mean is:failed?",
		"cuda0":       "Did you mean device:cuda0?",
		"is:odd":      "After is: comes one of failed, skipped, sampled, critical.",
		"colour:red":  "The keys are codelet, label, error, data, device, group, rank, id, is.",
		"is:skipped":  "",
		"scale":       "",
	} {
		p.search(query + kb.Escape)
		p.expect(`byId("hint").textContent`, want)
	}
	p.search("group:7 fil1")
	p.press("#hint .link")
	p.expect(`byId("search").value`, "group:7 fill")
}

func checkData(p tab) {
	const cells = `Array.from(document.querySelector("#data tbody tr").cells, (cell) => cell.textContent).slice(0, 5)`
	p.expect(cells, "A,1,5 GiB,1,5 GiB")
	p.press("#data th:nth-child(5) button")
	p.expect(cells, "B,1,64 B,0,0 B")
	p.press("#data tbody tr:last-child td:last-child")
	p.expect(`byId("matches").textContent`, "3 tasks, 750 µs, 1 transfer")
	p.expect(`theme.transfer`, p.colourAt(p.at("upload", 350)))
}

func checkSlowest(p tab) {
	row := fmt.Sprintf("#codelets tbody tr:nth-child(%d)", 1+evaluate[int](p, `Array.from(byId("codelets").querySelector("tbody").rows).findIndex((row) => row.cells[0].textContent === "fill")`))
	p.says(row+" td:nth-child(9)", "200 µs")
	p.press(row)
	p.expect(`Array.from(document.querySelectorAll(".histogram button"), (bar) => bar.title)`, "1 task of 100 µs to 103 µs,1 task of 194 µs to 200 µs")
	p.says(".slowest button", "200 µs", "id 1")
	p.press(".histogram button")
	p.says("#details", "id 9")
	p.says("#matches", "2 of 2 tasks")
	// A name is matched whole, whatever is in it.
	p.press("#codelets tbody tr:nth-child(3)")
	if got := evaluate[string](p, `byId("search").value`); !strings.Contains(got, `\"all\"`) {
		p.Errorf("the search is %s", got)
	}
	p.expect(`byId("matches").textContent`, "1 task, 250 µs")
}
