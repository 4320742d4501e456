package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/httpdebug"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/metrics"
	"github.com/tenure/tenure/stats"
)

const (
	maxBody = 64 << 10
	// maxWait is how long a request may wait behind its tenant's others. Its script's time starts afterwards.
	maxWait = 30 * time.Second
)

type limits struct {
	budget, each stats.Bytes
	steps        lua.Steps
	timeout      time.Duration
}

type service struct {
	limits   limits
	budget   *tenure.Budget
	tenants  map[string]*tenant
	heaps    *metrics.Collector
	requests *prometheus.CounterVec
	page     httpdebug.Handler
}

func newService(ctx context.Context, scripts fs.FS, l limits) (*service, error) {
	if l.each <= 0 || l.steps <= 0 || l.timeout <= 0 {
		return nil, errors.New("the limit, the steps and the timeout must each be positive")
	}
	budget, err := tenure.NewBudget(l.budget)
	if err != nil {
		return nil, err
	}
	s := &service{
		limits: l, budget: budget, tenants: map[string]*tenant{}, heaps: metrics.NewCollector(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "service_requests_total", Help: "Requests, by how they ended.",
		}, []string{"tenant", "outcome"}),
		page: httpdebug.Handler{Allowance: explanationAllowance},
	}
	files, _ := fs.Glob(scripts, "*.lua") // the pattern is valid
	if len(files) == 0 {
		return nil, errors.New("there are no tenants: the folder has no file that ends in .lua, or cannot be read")
	}
	for _, file := range files {
		name := strings.TrimSuffix(file, ".lua")
		if s.tenants[name], err = newTenant(ctx, scripts, file, l); err != nil {
			return nil, fmt.Errorf("setting %s up: %w", name, err)
		}
		// Sampling lets an explanation name the line that allocated the memory.
		if err := s.page.StartProfiling(name); err != nil {
			return nil, err
		}
	}
	return s, s.heaps.AddBudget("service", budget)
}

func (s *service) forOperators() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(s.heaps, s.requests)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.Handle("/debug/heaps/", &s.page)
	mux.Handle("GET /{$}", http.RedirectHandler("/debug/heaps/", http.StatusFound))
	return mux
}

func (s *service) forTenants() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /run/{tenant}", s.serve)
	mux.HandleFunc("GET /{$}", s.listTenants)
	return mux
}

func (s *service) listTenants(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	for _, name := range slices.Sorted(maps.Keys(s.tenants)) {
		_, _ = fmt.Fprintf(w, "POST /run/%s with a JSON body\n", name) // a client that has left needs no answer
	}
}

func (s *service) serve(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("tenant")
	if s.tenants[name] == nil {
		http.Error(w, "there is no such tenant", http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil || !json.Valid(body) {
		http.Error(w, fmt.Sprintf("the body must be JSON of at most %d bytes", maxBody), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), maxWait+s.limits.timeout)
	defer cancel()
	var e explainer
	result, err := s.call(ctx, name, body, &e)
	outcome, status := classify(err)
	s.requests.WithLabelValues(name, outcome).Inc()
	if err != nil {
		result, _ = json.Marshal(failure{outcome, err.Error(), e.text}) // strings always marshal
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(result, '\n')) // a client that has left needs no answer
}

// call runs one request in a state of its own.
func (s *service) call(ctx context.Context, name string, body []byte, e *explainer) ([]byte, error) {
	t := s.tenants[name]
	select {
	case t.places <- struct{}{}:
		defer func() { <-t.places }()
	case <-time.After(maxWait):
		return nil, errBusy
	case <-ctx.Done():
		return nil, errBusy
	}
	state, err := t.template.New(lua.CloneOptions{
		Budget:    s.budget,
		OnRefusal: func(heap *tenure.Heap, refusal *stats.Refusal) { e.explain(ctx, heap, refusal) },
	})
	if err != nil {
		return nil, err
	}
	defer discard(state)
	if err := errors.Join(s.heaps.Add(name, state.Heap()), s.page.Add(name, "request", state.Heap())); err != nil {
		return nil, err
	}
	running, cancel := context.WithTimeout(ctx, s.limits.timeout)
	defer cancel()
	return t.handle(running, state, body)
}
