// Package browser_test drives the report in Chromium.
package browser_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/httpdebug"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/internal/report/leaky"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func savedPage(t *testing.T) (path string) {
	recorded := bytes.NewReader(must(leaky.Trace(t.Context())))
	file := must(analyser.OpenAt(t.Context(), "app.trace", recorded, recorded.Size(), analyser.Options{}))
	page := must(os.Create(filepath.Join(t.TempDir(), "report.html")))
	check(must(report.FromFile(t.Context(), file, 0)).Write(page))
	check(page.Close())
	return page.Name()
}

// tab is a browser's page, whose console must stay clean.
type tab struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	tab{t, ctx}.do(chromedp.Navigate("about:blank"))
	return ctx
}

func open(t *testing.T, browser context.Context, url string) tab {
	p, messages := tab{t, browser}, chromedp.Console(browser)
	t.Cleanup(func() {
		const last = "the test is over"
		p.eval(fmt.Sprintf("console.log(%q)", last))
		for message, err := range messages {
			if err != nil {
				t.Fatal(err)
			} else if message.Text == last {
				break
			}
			t.Errorf("the console has: %v", message)
		}
	})
	p.do(chromedp.Navigate(url))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) eval(expression string) string {
	p.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return text
}

// await waits for a condition, through any navigation.
func (p tab) await(condition string) {
	p.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		} else if time.Now().After(deadline) {
			p.Fatalf("never true: %s (%v)", condition, err)
		}
	}
}

func (p tab) awaitText(selector, want string) {
	p.Helper()
	p.await(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, want))
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// painted counts a chart's pixels that have a colour of the theme.
func painted(chart, colour string) string {
	return fmt.Sprintf(`(() => {
		const probe = document.body.appendChild(document.createElement("i"));
		probe.style.color = "var(--%s)";
		const want = getComputedStyle(probe).color.match(/\d+/g).map(Number);
		const canvas = document.querySelector("%s canvas"), copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
		copy.drawImage(canvas, 0, 0);
		const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
		return data.filter((_, i) => i %% 4 == 0 && want.every((level, c) => Math.abs(data[i + c] - level) < 3)).length;
	})()`, colour, chart)
}

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	file := "file:///" + strings.TrimPrefix(filepath.ToSlash(savedPage(t)), "/")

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

	t.Run("the flame graph zooms, highlights and changes its measure", func(t *testing.T) {
		p := open(t, browser, file)
		const box = `#flame g[name="string"] rect`
		const isWhole = `document.querySelector('` + box + `').getAttribute("width") > document.querySelector("#flame").clientWidth - 1`
		p.awaitText("#flame", "remember (")
		p.await("!(" + isWhole + ")")
		p.click(box)
		p.await(isWhole)
		p.do(chromedp.SendKeys(chromedp.CSS("#search"), "Remember ("))
		p.awaitText("#flame-readout", "Highlighted: ")
		p.click("#measures button:last-child")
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

	t.Run("the live pages start a profile and show a heap", func(t *testing.T) {
		state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}}))
		t.Cleanup(func() { check(state.Close(context.Background())) })
		var heaps httpdebug.Handler
		check(heaps.Add(leaky.Hostile, leaky.Hostile, state.Heap()))
		server := httptest.NewServer(http.StripPrefix("/debug", &heaps))
		t.Cleanup(server.Close)

		p := open(t, browser, server.URL+"/debug/")
		p.click("#heaps button")
		p.awaitText("#heaps button", "Stop profiling")
		if profile.Of(state.Heap()) == nil {
			t.Fatal("no profile is running")
		}
		must(state.RunString(t.Context(), "app.lua", leaky.Script))
		p.click("#heaps td:first-child a")
		p.awaitText("#suspects", "allocated at app.lua:4")
		p.await(painted("#memory-chart", "indigo") + " > 100")
		p.click("header .button")
		p.awaitText("#groups", leaky.Hostile)
		p.click("#groups td:first-child a")
		p.awaitText("#flame", "remember (app.lua:4)")
	})
}
