package httpdebug_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/httpdebug"
	"github.com/tenure/tenure/lua"
)

func TestTheCPUProfileShowsWhichTenantsLineIsHot(t *testing.T) {
	var h httpdebug.Handler
	check(h.Add("quiet", "idle", newState(t).Heap()))
	check(h.Add("busy", "idle", newState(t).Heap()))
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		for ctx.Err() == nil { // each request has a state of its own
			state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: tenure.MiB}}))
			check(h.Add("busy", "request", state.Heap()))
			must(state.RunString(context.Background(), "app.lua", "local x = 0\nfor i = 1, 50000 do x = (x + i) % 7 end"))
			check(state.Close(context.Background()))
		}
	})
	defer serving.Wait()
	defer cancel()

	for query, heap := range map[string]string{"&group=busy": "request", "": "busy/request"} {
		var all, hot int64
		for samples := 0; samples < 20; {
			for _, s := range must(pprof.ParseData(get(t, &h, "profile?seconds=0.1"+query))).Sample {
				samples, all = samples+int(s.Value[0]), all+s.Value[1]
				if line := s.Location[0].Line[0]; line.Function.Filename == "app.lua" && line.Line == 2 && s.Label["heap"][0] == heap {
					hot += s.Value[1]
				}
			}
		}
		if hot <= all/2 {
			t.Errorf("%q: the hot line has %d of %d", query, hot, all)
		}
	}
	for _, query := range []string{"group=quiet", "heap=2"} {
		if samples := must(pprof.ParseData(get(t, &h, "profile?seconds=0.03&"+query))).Sample; len(samples) > 0 {
			t.Errorf("%s has %v", query, samples)
		}
	}
	for query, want := range map[string]int{
		"seconds=0": http.StatusBadRequest, "seconds=NaN": http.StatusBadRequest, "seconds=1e9": http.StatusBadRequest,
		"seconds=soon": http.StatusBadRequest, "group=none": http.StatusNotFound, "heap=3": http.StatusGone,
	} {
		if w := request(&h, http.MethodGet, "profile?"+query); w.Code != want {
			t.Errorf("%s: %d %s", query, w.Code, w.Body)
		}
	}
}

func TestAHeapThatClosesWhileItIsSampledKeepsItsSamples(t *testing.T) {
	var h httpdebug.Handler
	state := newState(t)
	check(h.Add("busy", "request", state.Heap()))
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() {
		for !httpdebug.IsSampling(&h) {
			time.Sleep(time.Millisecond)
		}
		must(state.RunString(t.Context(), "app.lua", "local t = os.clock() repeat until os.clock() - t > 0.2"))
		check(state.Close(t.Context()))
	})
	html := string(get(t, &h, "report?heap=1&seconds=3600"))
	for _, want := range []string{"closed while it was sampled", "app.lua"} {
		if !strings.Contains(html, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
