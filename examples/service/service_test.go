package main

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tenure/tenure"
)

var usual = limits{budget: 64 * tenure.MiB, each: 2 * tenure.MiB, steps: 1_000_000, timeout: time.Minute}

func start(t *testing.T, l limits) *service {
	scripts, _ := fs.Sub(bundled, "tenants")
	s, err := newService(t.Context(), scripts, l)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func expect(t *testing.T, h http.Handler, method, path, body string, status int, pattern string) {
	t.Helper()
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader(body)))
	if w.Code != status || !regexp.MustCompile(pattern).Match(w.Body.Bytes()) {
		t.Errorf("%s %.80s: got %d %.2000s, want %d %s", path, body, w.Code, w.Body, status, pattern)
	}
}

func TestEachTenantGetsItsOwnAnswerAmongTheOthers(t *testing.T) {
	s := start(t, usual)
	var clients sync.WaitGroup
	for _, c := range []struct {
		tenant, body string
		status       int
		pattern      string
	}{
		{"prices", `{"items": [{"sku": "tea", "count": 12}, {"sku": "cocoa", "count": 1}]}`, 200, `^{"total":4190}`},
		{"words", `{"text": "To be or not to be"}`, 200, `^{"to":2,"be":2,"or":1,"not":1}`},
		{"prices", `{"items": [{"sku": "ale"}]}`, 422, `"error":"prices.lua:7: we sell no ale"`},
		{"hoarder", `{"how": "tables"}`, 422, `"memory".*not enough memory.*sessions.*hoarder.lua:7`},
		{"hoarder", `{"how": "text"}`, 422, `"memory".*"explanation".*log`},
		{"hoarder", `{"how": "once"}`, 422, `"memory".*1.0 GiB requested`},
		{"spinner", `{"how": "pcall"}`, 422, `"steps"`},
		{"nobody", `{}`, 404, `no such tenant`},
		{"words", `{`, 400, `JSON`},
		{"words", `"` + strings.Repeat("x", maxBody) + `"`, 400, `at most`},
	} {
		for range 5 {
			clients.Go(func() { expect(t, s.forTenants(), "POST", "/run/"+c.tenant, c.body, c.status, c.pattern) })
		}
	}
	clients.Wait()
	expect(t, s.forOperators(), "GET", "/metrics", "", 200, `(?s)outcome="memory",tenant="hoarder"} 15.*tenure_budget_bytes`)
	expect(t, s.forOperators(), "GET", "/debug/heaps/", "", 200, `hoarder`)
}

func TestTheAddressesThatItPrintsLeadSomewhere(t *testing.T) {
	s := start(t, usual)
	expect(t, s.forTenants(), "GET", "/", "", 200, `POST /run/prices`)
	expect(t, s.forOperators(), "GET", "/", "", 302, `/debug/heaps/`)
}

func TestADeadlineEndsWhatTheStepsAllow(t *testing.T) {
	l := usual
	l.steps, l.timeout = 1<<50, 300*time.Millisecond
	expect(t, start(t, l).forTenants(), "POST", "/run/spinner", `{"how": "pattern"}`, 422, `"timeout"`)
}

func TestASpentBudgetIsOverload(t *testing.T) {
	l := usual
	l.budget = tenure.MiB
	expect(t, start(t, l).forTenants(), "POST", "/run/hoarder", `{"how": "tables"}`, 503, `"overload".*shared budget`)
}

func TestABadScriptIsNamedAtTheStart(t *testing.T) {
	for source, want := range map[string]string{"return 1": "must return a function", "x =": "a.lua:1:", "repeat until false": "step limit"} {
		if _, err := newService(t.Context(), fstest.MapFS{"a.lua": {Data: []byte(source)}}, usual); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
