package browser_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/httpdebug"
	"github.com/tenure/tenure/internal/report/leaky"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
)

// served gives a state that is heap 1 of a handler, and the URL of the list.
func served(t *testing.T, group string) (*lua.State, string) {
	state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}}))
	t.Cleanup(func() { _ = state.Close(context.Background()) }) // the test may have closed it
	var heaps httpdebug.Handler
	check(heaps.Add(group, group, state.Heap()))
	server := httptest.NewServer(http.StripPrefix("/debug", &heaps))
	t.Cleanup(server.Close)
	return state, server.URL + "/debug/"
}

// follow clicks what leads to a new page, and waits for that.
func (p tab) follow(selector, wantURL string) {
	p.Helper()
	p.eval("window.isOld = true")
	p.click(selector)
	p.await(fmt.Sprintf(`!window.isOld && document.readyState == "complete" && location.href.split("#")[0] == %q`, wantURL))
}

func testLivePages(t *testing.T, browser context.Context) {
	t.Run("they start a profile and show a heap", func(t *testing.T) {
		state, list := served(t, leaky.Hostile)
		p := open(t, browser, list)
		p.follow("#heaps button", list)
		p.awaitText("#heaps button", "Stop profiling")
		if profile.Of(state.Heap()) == nil {
			t.Fatal("no profile is running")
		}
		must(state.RunString(t.Context(), "app.lua", leaky.Script))
		p.follow("#heaps td:first-child a", list+"report?heap=1")
		p.awaitText("#suspects", "allocated at app.lua:4")
		p.await(painted("#memory-chart", "indigo") + " > 100")
		p.follow("header .button", list)
		p.awaitText("#groups", leaky.Hostile)
		p.click("#groups td:first-child a")
		p.awaitText("#flame", "remember (app.lua:4)")
	})

	t.Run("Start and Stop stay on the page, and Stop keeps the sites", func(t *testing.T) {
		state, list := served(t, "shop")
		heap, group := list+"report?heap=1", list+"report?group=shop"
		p := open(t, browser, heap)
		p.awaitText("#sites", "Start profiling")
		p.follow("header button", heap)
		must(state.RunString(t.Context(), "app.lua", leaky.Script))
		p.awaitText("header button", "Stop profiling")
		p.follow("header button", heap)
		p.awaitText("header button", "Start profiling")
		p.await(`/app.lua:4string\s*[1-9][\d,]*[\d.]+ MiB/.test(document.querySelector("#sites").textContent)`)
		p.awaitText("#flame", "remember (app.lua:4)")

		p.do(chromedp.Navigate(group))
		p.follow("#groups button", group)
		p.follow("#heaps button", group)
		p.awaitText("#heaps button", "Start profiling")
		p.awaitText("#sites", "app.lua:4")
	})

	t.Run("a profile that is the host's, as under tenure run, has no idle buttons", func(t *testing.T) {
		state, list := served(t, "run")
		must(profile.Start(state.Heap(), profile.Options{}))
		p := open(t, browser, list)
		p.awaitText("#groups", "on, by the host")
		p.awaitText("#heaps", "on, by the host")
		p.await(`!document.querySelector("form")`)
	})

	t.Run("pprof offers to start, and a closed heap leads to its group", func(t *testing.T) {
		state, list := served(t, "shop")
		p := open(t, browser, list, "status of 409", "status of 410")
		p.follow(`#heaps a[href^="pprof"]`, list+"pprof?heap=1")
		p.follow("header button", list+"report?heap=1")
		p.awaitText("header button", "Stop profiling")
		check(state.Close(t.Context()))
		p.do(chromedp.Reload())
		p.awaitText("h1", "This heap has closed")
		p.follow("header .button", list+"report?group=shop")
	})

	t.Run("a refusal has its own time, size and line", func(t *testing.T) {
		state, list := served(t, "shop")
		p := open(t, browser, list+"report")
		const timeline = `JSON.parse(document.querySelector("#charts").textContent).timeline`
		viewed := p.eval(timeline + ".times.at(-1)")
		must(state.RunString(t.Context(), "app.lua", "kept = ('x'):rep(300 << 10)\npcall(string.rep, 'x', 1 << 30)"))
		p.do(chromedp.Reload())
		p.awaitText("#refusals", "app.lua:2")
		p.awaitText("#refusals", "1.0 GiB")
		p.awaitText("#suspects li:first-child", "was requested at app.lua:2 and refused")
		p.await(`(({refusals: [{time}], times, generations}) => time > ` + viewed + ` && time < times.at(-1) &&
			generations.reduce((sum, sizes) => sum + sizes[times.lastIndexOf(time)], 0) > 300 << 10)(` + timeline + `)`)
	})

	t.Run("time is sampled from the page of a heap or a group", func(t *testing.T) {
		state, list := served(t, "shop")
		p := open(t, browser, list)
		p.await(`document.querySelector('#heaps a[href="profile?heap=1&seconds=5"]')`)
		for _, page := range []string{"report?heap=1", "report?group=shop"} {
			p.do(chromedp.Navigate(list + page))
			p.eval(`(window.link = document.querySelector('header a[href="` + page + `&seconds=5"]')).href = "` + page + `&seconds=0.3"`)
			spinning, rest := context.WithCancel(t.Context())
			ended := make(chan error, 1)
			go func() {
				_, err := state.RunString(spinning, "app.lua", "local n = 0\nwhile true do n = n + 1 end")
				ended <- err
			}()
			if label := p.eval("(link.click(), link.textContent)"); label != "Sampling… 5 s" {
				t.Errorf("the link says %q", label)
			}
			p.awaitText(`#measures [aria-pressed="true"]`, "Time")
			rest()
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			p.awaitText("#flame", "(app.lua:2)")
			p.await(inView("#flame"))
		}
	})

	t.Run("the list's buttons are in view at any width", func(t *testing.T) {
		_, list := served(t, leaky.Hostile)
		p := open(t, browser, list)
		for _, width := range []int64{1280, 1150, 700, 360} {
			p.resize(width, 1000)
			p.await(inView(".entries .links > *"))
		}
	})
}
