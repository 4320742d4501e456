package browser_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// steadyRun has 1 MiB in each young generation and 6 MiB in the old, for 260 s. Halfway, a collection
// leaves 7 MiB, and a request is refused.
func steadyRun() []byte {
	sizes := &trace.Generations{Sizes: [3]stats.Bytes{stats.MiB, stats.MiB, 6 * stats.MiB}, Committed: 9 * stats.MiB}
	var e stats.Event
	e.Total, e.Before.Tenured.Occupied, e.After.Tenured.Occupied = 50*time.Millisecond, 8*stats.MiB, 7*stats.MiB
	records := []trace.Record{&trace.Start{}, &trace.Function{ID: 1, File: "app.lua", Line: 9}, sizes}
	for i := range 2600 {
		if records = append(records, &trace.Interval{Elapsed: 100 * time.Millisecond}); i != 1299 {
			records = append(records, sizes)
		} else {
			records = append(records, &trace.Collection{Event: e}, &trace.Refusal{Figures: stats.Refusal{Requested: 3 * stats.MiB}, Functions: []trace.FunctionID{1}})
		}
	}
	return traceOf(records...)
}

// colours lists what a column of the memory chart is filled with, from the top, each with its height.
const colours = `(() => {
	const canvas = document.querySelector("#memory-chart canvas"), copy = new OffscreenCanvas(1, canvas.height).getContext("2d");
	copy.drawImage(canvas, -333, 0);
	const heights = new Map();
	for (const pixel of new Uint32Array(copy.getImageData(0, 0, 1, canvas.height).data.buffer)) heights.set(pixel, (heights.get(pixel) ?? 0) + 1);
	return [...heights].filter(([pixel, height]) => pixel != 0 && height > 12);
})()`

func testCharts(t *testing.T, browser context.Context) {
	file := saved(t, steadyRun())
	const legend = "#memory-chart .u-series:nth-child"

	t.Run("hiding a generation takes its bytes out of the stack", func(t *testing.T) {
		p := open(t, browser, file)
		p.await("(window.all = " + colours + ").length == 3")
		p.click(legend + "(4) th")
		p.await(`((now) => now.length == 2 && now.every(([colour, height], i) => colour == all[i][0] && Math.abs(height - all[i][1]) < 3))(` + colours + ")")
		p.click("#theme")
		p.await(colours + ".length == 2")
		p.focus(legend + "(4) th")
		p.press(kb.Enter)
		p.await(colours + ".length == 3")
	})

	t.Run("a refusal is marked at its own time and sizes", func(t *testing.T) {
		p := open(t, browser, file)
		p.watchLabels()
		p.focus("#memory-chart")
		p.press(strings.Repeat("+", 12))
		p.await(`labels["memory-chart"].some(({text}) => text == "3.0 MiB refused")`)
		p.await(`(window.area = document.querySelector("#memory-chart .u-over").getBoundingClientRect()).width > 0`)
		middle := must(chromedp.Run(p.ctx, chromedp.Evaluate[[]float64](`[area.x + area.width / 2, area.y + 50]`)))
		p.do(chromedp.MouseEvent("mouseMoved", middle[0], middle[1]))
		p.awaitText(legend+"(1)", "2 min 10 s")
		p.awaitText(legend+"(4)", "7.0 MiB")
		p.awaitText("#refusals", "app.lua:9")
	})

	t.Run("no zoom repeats a label or splits a minute", func(t *testing.T) {
		p := open(t, browser, file)
		p.watchLabels()
		p.focus("#memory-chart")
		for range 10 {
			p.press("+++")
			p.await(`((all) => all.length > 1 && new Set(all).size == all.length && !/\.\d+ (min|h)/.test(all))(ticks("memory-chart"))`)
		}
		p.await(`ticks("memory-chart").includes("2 min 10 s") && ticks("memory-chart").includes("2 min 10.000002 s")`)
	})

	t.Run("the zoom outlasts a change of theme or of width", func(t *testing.T) {
		p := open(t, browser, file)
		p.watchLabels()
		const isZoomed = `["memory-chart", "pause-chart"].every((id) => ticks(id).includes("2 min 10 s") && !ticks(id).includes("0"))`
		p.focus("#memory-chart")
		p.press("++++")
		p.await(isZoomed)
		for _, change := range []func(){func() { p.click("#theme") }, func() { p.resize(700, 900) }} {
			p.eval("labels = {}")
			change()
			p.await(isZoomed)
		}
		p.do(chromedp.DoubleClick(chromedp.CSS("#memory-chart .u-over")))
		p.await(`ticks("memory-chart").includes("0") && ticks("pause-chart").includes("0")`)
	})
}
