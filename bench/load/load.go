// Package load sends examples/service a mix of requests, and checks every answer.
package load

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type request struct {
	tenant, body string
	status       int
	want         []string // parts of the answer
}

var misbehaving = []request{
	{"hoarder", `{"how": "tables"}`, http.StatusUnprocessableEntity, []string{`"outcome":"memory"`, "sessions", "hoarder.lua:7"}},
	{"hoarder", `{"how": "text"}`, http.StatusUnprocessableEntity, []string{`"outcome":"memory"`, `"explanation"`}},
	{"hoarder", `{"how": "once"}`, http.StatusUnprocessableEntity, []string{`"outcome":"memory"`}},
	{"spinner", `{"how": "loop"}`, http.StatusUnprocessableEntity, []string{`"outcome":"steps"`}},
	{"spinner", `{"how": "pcall"}`, http.StatusUnprocessableEntity, []string{`"outcome":"steps"`}},
	{"spinner", `{"how": "pattern"}`, http.StatusUnprocessableEntity, []string{`"outcome":"steps"`}},
}

// requestAt gives request i. Every tenth is greedy or endless.
func requestAt(i int) request {
	random := rand.New(rand.NewPCG(uint64(i), 0))
	if i%10 == 0 {
		return misbehaving[random.IntN(len(misbehaving))]
	}
	if random.IntN(2) == 0 {
		n := 1 + random.IntN(100)
		body := fmt.Sprintf(`{"text": "%sw%d"}`, strings.Repeat("Again, ", n), i)
		return request{"words", body, http.StatusOK, []string{fmt.Sprintf(`{"again":%d,"w%d":1}`, n, i)}}
	}
	teas, coffees := random.IntN(10), 10+random.IntN(1000)
	body := fmt.Sprintf(`{"items": [{"sku": "tea", "count": %d}, {"sku": "coffee", "count": %d}]}`, teas, coffees)
	return request{"prices", body, http.StatusOK, []string{fmt.Sprintf(`{"total":%d}`, 350*teas+432*coffees)}}
}

func (r request) send(client *http.Client, url string) error {
	response, err := client.Post(url+"/run/"+r.tenant, "application/json", strings.NewReader(r.body))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	for _, part := range r.want {
		if response.StatusCode != r.status || !strings.Contains(string(answer), part) {
			return fmt.Errorf("%s answered %s with %s %s in place of %d %s", r.tenant, r.body, response.Status, answer, r.status, part)
		}
	}
	return nil
}

// Run sends n requests from some clients at once, and calls before ahead of each. It gives the times
// of the well-behaved ones, or the first wrong answer.
func Run(url string, n, clients int, before func(i int)) (latencies []time.Duration, err error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}, Timeout: time.Minute}
	defer client.CloseIdleConnections()
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	var (
		taken   atomic.Int64
		running sync.WaitGroup
		mu      sync.Mutex // for latencies
	)
	for range clients {
		running.Go(func() {
			for i := int(taken.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				before(i)
				r, start := requestAt(i), time.Now()
				if err := r.send(client, url); err != nil {
					fail(err)
				} else if r.status == http.StatusOK {
					mu.Lock()
					latencies = append(latencies, time.Since(start))
					mu.Unlock()
				}
			}
		})
	}
	running.Wait()
	return latencies, context.Cause(ctx)
}
