package httpdebug_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tenure/tenure/httpdebug"
	"github.com/tenure/tenure/profile"
)

func TestAButtonLeadsBackOnlyToTheHandlersOwnPages(t *testing.T) {
	var h httpdebug.Handler
	check(h.Add("g", "app", newState(t).Heap()))
	for back, want := range map[string]string{
		"": "./", "./#heap-1": "./#heap-1", "report?group=a%26b#heap-1": "report?group=a%26b#heap-1",
		"//other.test/report": "./", "http://other.test": "./", "../report": "./", "%": "./", "snapshot": "./",
	} {
		if got := request(&h, http.MethodPost, "stop?heap=1&back="+url.QueryEscape(back)).Header().Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", back, got, want)
		}
	}
}

func TestAHeapsPageKeepsWhatEarlierProfilesFound(t *testing.T) {
	var h httpdebug.Handler
	state := newState(t)
	check(h.Add("g", "app", state.Heap()))
	for _, allocated := range []string{"100", "200"} {
		running := must(profile.Start(state.Heap(), profile.Options{Exact: true}))
		leak(t, state, 100)
		expectPage(t, &h, "report", `app.lua:2 string 100 \S+ KiB `+allocated+" ")
		check(running.Stop())
		expectPage(t, &h, "report", "profiling has stopped", `app.lua:2 string 100 \S+ KiB `+allocated+" ")
		check(running.Stop()) // so that it is alive until the handler has seen its end
	}
}

func TestABrowserGetsErrorsAsPagesWithTheSameStatus(t *testing.T) {
	var h httpdebug.Handler
	closed := newState(t)
	check(h.Add("<g>", "app", closed.Heap()))
	check(closed.Close(t.Context()))
	for target, status := range map[string]int{"report?heap=1": 410, "snapshot?heap=1": 410, "pprof?group=<g>": 409, "report": 400, "<g>": 404, "start": 405} {
		w := request(&h, http.MethodGet, target, "Accept", "text/html,*/*")
		if page := w.Body.String(); w.Code != status || !strings.Contains(page, `href="report?group=%3Cg%3E"`) || strings.Contains(page, "<g>") {
			t.Errorf("%s: %d, without a link to the group or with its name as markup", target, w.Code)
		}
	}
}
