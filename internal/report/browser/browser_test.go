// Package browser_test drives the report in Chromium.
package browser_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/internal/report/leaky"
	"github.com/tenure/tenure/trace"
)

// saved writes the page of a trace, and gives its URL.
func saved(t *testing.T, recorded []byte) string {
	file := must(analyser.OpenAt(t.Context(), "app.trace", bytes.NewReader(recorded), int64(len(recorded)), analyser.Options{}))
	page := must(os.Create(filepath.Join(t.TempDir(), "report.html")))
	check(must(report.FromFile(t.Context(), file, 0)).Write(page))
	check(page.Close())
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(page.Name()), "/")
}

func traceOf(records ...trace.Record) []byte {
	var data bytes.Buffer
	w := trace.NewWriter(&data)
	for _, r := range records {
		check(w.Write(r))
	}
	check(w.Close())
	return data.Bytes()
}

// TestInABrowser has them all, since a browser is slow to start.
func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	file := saved(t, must(leaky.Trace(t.Context())))
	t.Run("charts", func(t *testing.T) { testCharts(t, browser) })
	t.Run("flames", func(t *testing.T) { testFlames(t, browser) })
	t.Run("live", func(t *testing.T) { testLivePages(t, browser) })

	t.Run("the charts draw in both themes", func(t *testing.T) {
		p := open(t, browser, file)
		backgrounds := map[string]bool{}
		for range 2 {
			p.await(painted("#memory-chart", "indigo") + " > 100")
			p.await(painted("#memory-chart", "alarm") + " > 500")
			p.await(painted("#pause-chart", "rose") + " > 3") // a compaction comes before a refusal
			backgrounds[p.eval("getComputedStyle(document.body).backgroundColor")] = true
			p.click("#theme")
		}
		if len(backgrounds) != 2 {
			t.Errorf("the themes have the backgrounds %v", backgrounds)
		}
		if n := p.eval(`performance.getEntriesByType("resource").length`); n != "0" {
			t.Errorf("the page fetched %s resources", n)
		}
	})

	t.Run("the charts zoom together", func(t *testing.T) {
		p := open(t, browser, file)
		const pauses = `document.querySelector("#pause-chart canvas").toDataURL()`
		p.await(painted("#pause-chart", "rose") + " > 3")
		p.eval("window.unzoomed = " + pauses)
		p.do(chromedp.ScrollIntoView(chromedp.CSS("#memory-chart")))
		y := must(chromedp.Run(p.ctx, chromedp.Evaluate[float64](`document.querySelector("#memory-chart").getBoundingClientRect().y + 100`)))
		p.do(chromedp.DragAndDropXY(300, y, 600, y, 3))
		p.await("unzoomed != " + pauses)
	})

	t.Run("the flame graph highlights in any letter case, and changes its measure", func(t *testing.T) {
		p := open(t, browser, file)
		p.awaitText("#flame", "remember (")
		p.do(chromedp.SendKeys(chromedp.CSS("#search"), "Remember ("))
		p.awaitText("#flame-readout", "Highlighted: ")
		p.click("#measures :nth-child(3)")
		p.awaitText("#flame", "global 'store")
	})

	t.Run("the tree expands and collapses", func(t *testing.T) {
		p := open(t, browser, file)
		const rows = `document.querySelectorAll("#tree .branch").length`
		before := p.eval(rows)
		p.click(`#tree [aria-selected="true"]`)
		p.await(rows + " > " + before)
		p.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown))
		p.awaitText("#path", leaky.Hostile+`"][`)
		p.do(chromedp.KeyEvent(kb.ArrowLeft + kb.ArrowLeft))
		p.await(rows + " == " + before)
	})

	t.Run("a long path in the tree keeps its line in view", func(t *testing.T) {
		p := open(t, browser, file)
		p.eval(`(window.place = document.querySelector("#tree .location bdi")).textContent = "/folder".repeat(20) + "/app.lua:12"`)
		p.await(`place.getBoundingClientRect().right <= place.parentElement.getBoundingClientRect().right + 1`)
	})

	t.Run("the guest's names stay text", func(t *testing.T) {
		p := open(t, browser, file)
		for _, part := range []string{"title", "h1", "#suspects", "#flame", "#tree", "#path", "#sites"} {
			p.awaitText(part, leaky.Hostile)
		}
		if n := p.eval(`document.querySelectorAll("img, [onerror]").length`); n != "0" {
			t.Errorf("the names made %s elements", n)
		}
	})

	t.Run("a narrow window needs no sideways scrolling", func(t *testing.T) {
		p := open(t, browser, file)
		p.do(chromedp.EmulateViewport(400, 800))
		p.await(`document.querySelector("#memory-chart .uplot").clientWidth < 400 && document.documentElement.scrollWidth <= innerWidth`)
		p.do(chromedp.EmulateViewport(1280, 900))
	})

	t.Run("an empty page has no error", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			check((&report.Page{Title: "nothing"}).Write(w))
		}))
		t.Cleanup(server.Close)
		open(t, browser, server.URL).awaitText("h1", "nothing")
	})

	t.Run("the theme is remembered", func(t *testing.T) {
		p := open(t, browser, file)
		const background = "getComputedStyle(document.body).backgroundColor"
		for range 2 {
			before := p.eval(background)
			p.click("#theme")
			p.do(chromedp.Reload())
			if p.eval(background) == before {
				t.Errorf("the background is %s again", before)
			}
		}
	})

	t.Run("the tree has Home and End, and keeps the row and its path in view", func(t *testing.T) {
		p := open(t, browser, file)
		p.resize(700, 400)
		p.focus(`#tree [aria-selected="true"]`)
		for _, step := range [][2]string{
			{kb.ArrowRight + kb.Home, ":first-child"}, {kb.ArrowDown, ":nth-child(2)"}, {kb.PageDown, ":nth-child(12)"},
			{kb.End, ":last-child"}, {kb.ArrowUp, ":nth-last-child(2)"}, {kb.Home, ":first-child"},
		} {
			p.press(step[0])
			p.await(inView("#tree > "+step[1]+`[aria-selected="true"]:focus`) + " && " + inView("#path-readout"))
			p.await(`document.querySelector("#path").textContent == document.activeElement.title`)
		}
	})

	t.Run("a section without data says why, and how to get it", func(t *testing.T) {
		p := open(t, browser, saved(t, traceOf(&trace.Start{})))
		for section, want := range map[string]string{
			"suspects": "no snapshot", "memory": "--trace", "flames": "--sample exact", "dominators": "Profile.Snapshot", "sites": "--sample exact",
			"types": "no snapshot", "pauses": "no collection", "room": "longer run", "pins": "Let the run finish", "counters": "SetRuntime",
		} {
			p.awaitText("#"+section, want)
		}
	})
}
