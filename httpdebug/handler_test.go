package httpdebug_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	pprof "github.com/google/pprof/profile"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/httpdebug"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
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

func newState(t *testing.T) *lua.State {
	state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 8 * tenure.MiB}}))
	t.Cleanup(func() { _ = state.Close(context.Background()) }) // the test may have closed it
	return state
}

// leak keeps n strings of a kilobyte, from app.lua:2.
func leak(t *testing.T, state *lua.State, n int) {
	must(state.RunString(t.Context(), "app.lua", fmt.Sprintf("cache = {}\nfor i = 1, %d do cache[i] = ('x'):rep(1000) end", n)))
}

func request(h http.Handler, method, target string, header ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, "/debug/"+target, nil)
	if len(header) > 0 {
		r.Header.Set(header[0], header[1])
	}
	h.ServeHTTP(w, r)
	return w
}

func get(t *testing.T, h http.Handler, target string) []byte {
	t.Helper()
	w := request(h, http.MethodGet, target)
	if w.Code != http.StatusOK {
		t.Fatalf("%s: %d %s", target, w.Code, w.Body)
	}
	return w.Body.Bytes()
}

func post(t *testing.T, h http.Handler, target string) {
	t.Helper()
	if w := request(h, http.MethodPost, target); w.Code != http.StatusSeeOther {
		t.Fatalf("%s: %d %s", target, w.Code, w.Body)
	}
}

var markup = regexp.MustCompile(`<[^>]*>`)

// expectPage matches the words of a page against patterns.
func expectPage(t *testing.T, h http.Handler, target string, patterns ...string) {
	t.Helper()
	html := string(get(t, h, target))
	html = html[strings.Index(html, "<body>"):strings.Index(html, "<footer>")]
	words := strings.Join(strings.Fields(markup.ReplaceAllString(html, " ")), " ")
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(words) {
			t.Errorf("%s does not match %q: %s", target, pattern, words)
		}
	}
}

// leaked counts the strings from app.lua:2 in a profile.
func leaked(t *testing.T, h http.Handler, target string) (allocated, live int64) {
	t.Helper()
	for _, s := range must(pprof.ParseData(get(t, h, target))).Sample {
		for _, l := range s.Location {
			if l.Line[0].Function.Filename == "app.lua" && l.Line[0].Line == 2 && s.Label["type"][0] == "string" {
				allocated, live = allocated+s.Value[0], live+s.Value[2]
				break
			}
		}
	}
	return allocated, live
}

func TestImportingRegistersNothing(t *testing.T) {
	for _, path := range []string{"/", "/debug/", "/debug/tenure/", "/debug/pprof/", "/debug/vars"} {
		if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, path, nil)); pattern != "" {
			t.Errorf("%s is registered", pattern)
		}
	}
}

func TestTheListHasTheLargestFirst(t *testing.T) {
	var h httpdebug.Handler
	expectPage(t, &h, "", "No heap is open")
	for i, n := range []int{100, 3000, 1000} {
		state := newState(t)
		leak(t, state, n)
		check(h.Add([]string{"a", "b", "a"}[i], fmt.Sprint("of", n), state.Heap()))
	}
	expectPage(t, &h, "", "by 3 open heaps", " b 1 0 .* a 2 0 .*#2 of3000 b .*#3 of1000 a .*#1 of100 a ")
	expectPage(t, &h, "report?group=a", "Profiling #3 of1000 a [^#]*#1 of100 a [^#]*$")
}

func TestAHeapIsAddedOnceAndOnlyWhileOpen(t *testing.T) {
	var h httpdebug.Handler
	heap := must(tenure.New(tenure.Config{Limit: tenure.MiB}))
	check(h.Add("g", "first", heap))
	if err := h.Add("g", "again", heap); err == nil || !strings.Contains(err.Error(), "added already") {
		t.Errorf("adding it again gave %v", err)
	}
	check(heap.Close())
	if err := h.Add("g", "closed", heap); !errors.Is(err, tenure.ErrClosed) {
		t.Errorf("adding it closed gave %v", err)
	}
	if h.Add("g", "nil", nil) == nil {
		t.Error("nil was added")
	}
	expectPage(t, &h, "", " g 0 1 ", "No heap is open")
}

func TestTheLivePageNamesTheHolderAndWithAProfileTheLine(t *testing.T) {
	var h httpdebug.Handler
	state := newState(t)
	check(h.Add("g", "app", state.Heap()))
	leak(t, state, 3000)
	expectPage(t, &h, "report", "not being profiled", `held by global &#39;cache&#39; : 3,000 strings [^,]`, "Pauses", "Room", "megamorphic")
	if profile.Of(state.Heap()) != nil {
		t.Fatal("a GET left a profile running")
	}
	post(t, &h, "start?heap=1")
	leak(t, state, 3000)
	expectPage(t, &h, "report?heap=1", "3,000 strings, allocated at app.lua:2")

	for _, h.Allowance = range []stats.Bytes{1, 100 * tenure.KiB} {
		expectPage(t, &h, "report?heap=1", "more than the allowance", `app.lua:2 string [23],\d{3} `)
	}
}

func TestASnapshotOpensInTheAnalyser(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	var h httpdebug.Handler
	state := newState(t)
	check(h.StartProfiling("g"))
	check(h.Add("g", "app", state.Heap()))
	leak(t, state, 2000)
	data := get(t, &h, "snapshot?heap=1")
	file := must(analyser.OpenAt(t.Context(), "heap", bytes.NewReader(data), int64(len(data)), analyser.Options{}))
	result := must(file.Analyse(t.Context(), 0))
	if s := result.Suspects[0]; s.Holder != "global 'cache'" || s.Location != "app.lua:2" || len(result.Warnings) > 0 {
		t.Errorf("%v, with warnings %q", s, result.Warnings)
	}
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func TestAGroupAddsUpItsHeapsClosedOnesIncluded(t *testing.T) {
	var h httpdebug.Handler
	const group = "a&b =/?"
	var states []*lua.State
	for i, n := range []int{100, 20, 3} {
		state := newState(t)
		must(profile.Start(state.Heap(), profile.Options{Exact: true}))
		check(h.Add([]string{group, group, "other"}[i], "app", state.Heap()))
		leak(t, state, n)
		states = append(states, state)
	}
	expect := func(target string, wantAllocated, wantLive int64) {
		t.Helper()
		if allocated, live := leaked(t, &h, target); allocated != wantAllocated || live != wantLive {
			t.Errorf("%s: %d allocated and %d live, want %d and %d", target, allocated, live, wantAllocated, wantLive)
		}
	}
	check(states[0].Close(t.Context()))
	target := "pprof?group=" + url.QueryEscape(group)
	expect(target, 120, 20)
	expect("pprof?heap=2", 20, 20)
	expect("pprof?group=other", 3, 3)
	check(states[1].Close(t.Context()))
	expect(target, 120, 0)
}

func TestStoppingKeepsTheTotalsAndSparesTheHostsProfiles(t *testing.T) {
	var h httpdebug.Handler
	ours, hosts, later := newState(t), newState(t), newState(t)
	running := must(profile.Start(hosts.Heap(), profile.Options{}))
	check(errors.Join(h.Add("g", "ours", ours.Heap()), h.Add("g", "host's", hosts.Heap())))
	post(t, &h, "start?group=g")
	leak(t, ours, 2000)
	before, _ := leaked(t, &h, "pprof?group=g")
	post(t, &h, "stop?group=g")
	check(h.Add("g", "later", later.Heap()))
	if after, live := leaked(t, &h, "pprof?group=g"); before == 0 || after != before || live != 0 {
		t.Errorf("%d were allocated, and then %d, with %d live", before, after, live)
	}
	if w := request(&h, http.MethodPost, "stop?heap=2"); w.Code != http.StatusConflict {
		t.Errorf("stopping the host's profile gave %d", w.Code)
	}
	if profile.Of(ours.Heap()) != nil || profile.Of(later.Heap()) != nil || profile.Of(hosts.Heap()) != running {
		t.Error("the wrong profiles are running")
	}
}

func TestBadRequestsAreNamedAndChangeNothing(t *testing.T) {
	var h httpdebug.Handler
	open, closed := newState(t), newState(t)
	check(errors.Join(h.Add("g", "", open.Heap()), h.Add("g", "", closed.Heap()), h.Add("g", "", newState(t).Heap()), closed.Close(t.Context())))
	for _, c := range []struct {
		method, target string
		status         int
		text           string
		header         []string
	}{
		{"GET", "start?heap=1", 405, "takes a POST", nil},
		{"GET", "stop?group=g", 405, "takes a POST", nil},
		{"POST", "report?heap=1", 405, "takes a GET", nil},
		{"POST", "start?heap=1", 403, "cross-origin", []string{"Sec-Fetch-Site", "cross-site"}},
		{"POST", "start?heap=1", 403, "cross-origin", []string{"Origin", "http://other.test"}},
		{"POST", "start?group=new", 404, `no group "new"`, nil},
		{"GET", "nothing", 404, `no page "nothing"`, nil},
		{"GET", "report", 400, "2 heaps are open", nil},
		{"GET", "report?heap=1&group=g", 400, "not both", nil},
		{"GET", "report?heap=4", 404, `no heap "4"`, nil},
		{"GET", "report?heap=-1", 404, `no heap "-1"`, nil},
		{"GET", "report?heap=2", 410, "heap 2 has closed", nil},
		{"GET", "report?heap=1&seconds=soon", 400, "must be a number", nil},
		{"GET", "snapshot?group=g", 400, "of one heap", nil},
		{"GET", "pprof?heap=1", 409, "start profiling first", nil},
		{"GET", "pprof?heap=1&seconds=5", 400, "-diff_base", nil},
	} {
		w := request(&h, c.method, c.target, c.header...)
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.text) || !strings.HasPrefix(w.Header().Get("Content-Type"), "text/plain") {
			t.Errorf("%s %s: %d %s", c.method, c.target, w.Code, w.Body)
		}
	}
	if profile.Of(open.Heap()) != nil {
		t.Error("a profile was started")
	}
}

func TestADroppedHeapIsNotKeptAlive(t *testing.T) {
	var h httpdebug.Handler
	check(h.StartProfiling("g"))
	heap := func() weak.Pointer[tenure.Heap] {
		state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 8 * tenure.MiB}}))
		check(h.Add("g", "dropped", state.Heap()))
		leak(t, state, 2000)
		for _, route := range []string{"", "report", "snapshot", "pprof"} {
			get(t, &h, route)
		}
		return weak.Make(state.Heap())
	}()
	for deadline := time.Now().Add(time.Minute); !bytes.Contains(get(t, &h, ""), []byte("No heap is open")); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("the heap is still listed, and alive: %v", heap.Value() != nil)
		}
	}
	if allocated, live := leaked(t, &h, "pprof?group=g"); allocated == 0 || live != 0 || heap.Value() != nil {
		t.Errorf("its group has %d allocated and %d live", allocated, live)
	}
}

func TestHeapsRunAndCloseWhileTheyAreServed(t *testing.T) {
	var h httpdebug.Handler
	check(h.StartProfiling("g"))
	var guests sync.WaitGroup
	for range 2 {
		guests.Go(func() {
			for range 6 {
				state := newState(t)
				check(h.Add("g", "app", state.Heap()))
				leak(t, state, 2000)
				check(state.Close(t.Context()))
			}
		})
	}
	done, finish := context.WithCancel(t.Context())
	go func() { guests.Wait(); finish() }()
	for i := 0; done.Err() == nil; i++ {
		for _, r := range [][2]string{
			{"GET", ""}, {"GET", "report"}, {"GET", "snapshot"}, {"GET", "report?group=g"}, {"GET", "pprof?group=g"},
			{"POST", "stop?group=g"}, {"POST", "start?group=g"}, {"GET", fmt.Sprint("report?heap=", i+1)},
		} {
			if w := request(&h, r[0], r[1]); w.Code >= 500 {
				t.Errorf("%s: %d %s", r[1], w.Code, w.Body)
			}
		}
	}
	expectPage(t, &h, "", " g 0 12 ")
}

func TestTheListCountsHeapsThatNeverCollect(t *testing.T) {
	var h httpdebug.Handler
	allocate := func() *tenure.Heap {
		heap := must(tenure.New(tenure.Config{Limit: tenure.MiB}))
		check(h.Add("requests", "request", heap))
		check(heap.Do(func(s tenure.Scope) error {
			_, err := s.NewString(strings.Repeat("x", 400))
			return err
		}))
		return heap
	}
	check(allocate().Close())
	expectPage(t, &h, "", `requests .* 408 B`)
	idle := allocate()
	expectPage(t, &h, "", `requests .* 816 B`)
	check(idle.Close())
	expectPage(t, &h, "", `requests .* 816 B`)
}
