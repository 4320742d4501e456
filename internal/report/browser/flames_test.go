package browser_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// threeSites has main call left, for 600 B of tables and one string of 100 B, and right, for 300 B of strings.
func threeSites() []byte {
	records := []trace.Record{
		&trace.Start{}, &trace.Type{ID: 1, Name: "table"}, &trace.Type{ID: 2, Name: "string"},
		&trace.Function{ID: 1, Name: "main"}, &trace.Function{ID: 2, Name: "left"}, &trace.Function{ID: 3, Name: "right"},
	}
	for i, site := range []struct {
		typ     trace.TypeID
		call    trace.FunctionID
		objects int64
	}{{1, 2, 6}, {2, 2, 1}, {2, 3, 3}} {
		id, bytes := trace.StackID(i+1), 100*stats.Bytes(site.objects)
		records = append(records, &trace.Stack{ID: id, Type: site.typ, Functions: []trace.FunctionID{site.call, 1}},
			&trace.SiteTotal{Stack: id, Totals: trace.Totals{LiveObjects: site.objects, LiveBytes: bytes, AllocatedObjects: site.objects, AllocatedBytes: bytes}})
	}
	return traceOf(records...)
}

func fillsTheGraph(name string) string {
	return fmt.Sprintf(`Math.abs(document.querySelector('#flame g[name=%q] rect').getAttribute("width") - document.querySelector("#flame").clientWidth) < 1`, name)
}

func (p tab) awaitReadout(want string) {
	p.Helper()
	p.await(fmt.Sprintf(`[...document.querySelector("#flame-readout").children].some((part) => part.textContent == %q)`, want))
}

func testFlames(t *testing.T, browser context.Context) {
	file := saved(t, threeSites())

	t.Run("the search total follows the zoom, which outlasts other changes", func(t *testing.T) {
		p := open(t, browser, file)
		p.do(chromedp.SendKeys(chromedp.CSS("#search"), "string"))
		p.awaitReadout("Highlighted: 400 B (40.0%)")
		p.click(`#flame g[name="left"] rect`)
		for _, change := range []func(){
			func() {}, func() { p.click("#theme") }, func() { p.resize(700, 900) },
			func() { p.click("#measures :nth-child(2)"); p.click("#measures :first-child") },
		} {
			change()
			p.await(fillsTheGraph("left"))
			p.awaitReadout("Highlighted: 100 B (14.3% of the 700 B in view)")
		}
		p.click(`#flame g[name="all"] rect`)
		p.awaitReadout("Highlighted: 400 B (40.0%)")
	})

	t.Run("the keyboard reaches every box", func(t *testing.T) {
		p := open(t, browser, file)
		p.focus("#search")
		for _, step := range [][2]string{
			{kb.Tab, "all: 1000 B (100.0%), 10 objects"},
			{kb.ArrowDown + kb.ArrowDown + kb.ArrowDown, "table: 600 B (60.0%), 6 objects"},
			{kb.ArrowRight, "string: 100 B (10.0%), 1 object"},
			{kb.End, "string: 300 B (30.0%), 3 objects"},
			{kb.ArrowUp, "right: 300 B (30.0%), 3 objects"},
			{kb.Home, "left: 700 B (70.0%), 7 objects"},
		} {
			p.press(step[0])
			p.awaitReadout(step[1])
		}
		p.press(kb.Enter)
		p.await(fillsTheGraph("left"))
		p.press(kb.Escape + kb.ArrowRight)
		p.awaitReadout("right: 300 B (30.0%), 3 objects")
	})

	t.Run("time is drawn by call, with a line's own time in its box", func(t *testing.T) {
		p := open(t, browser, saved(t, traceOf(&trace.Start{},
			&trace.Function{ID: 1, Name: "main", File: "app.lua", Line: 3}, &trace.Function{ID: 2, Name: "string.find"},
			&trace.TimeSample{Time: 100 * time.Second, Functions: []trace.FunctionID{1}},
			&trace.TimeSample{Time: 30 * time.Second, Functions: []trace.FunctionID{2, 1}})))
		p.focus("#search")
		p.press(kb.Tab + kb.ArrowDown)
		p.awaitReadout("main (app.lua:3): 2 min 10 s (100.0%)")
		p.press(kb.ArrowDown)
		p.awaitReadout("string.find: 30 s (23.1%)")
	})

	t.Run("a view without data says why", func(t *testing.T) {
		p := open(t, browser, file)
		p.click("#measures :nth-child(3)")
		p.await(inView("#flame-absence"))
		p.awaitText("#flame-absence", "no snapshot")
		p.click("#measures :nth-child(4)")
		p.awaitText("#flame-absence", "--cpuprofile")
	})
}
