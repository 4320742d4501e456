package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/explain"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// failure is the answer to a request that did not end well.
type failure struct {
	Outcome     string `json:"outcome"`
	Error       string `json:"error"`
	Explanation string `json:"explanation,omitempty"`
}

var errBusy = errors.New("the tenant has too many requests under way")

// classify says how a request ended. What is the tenant's fault is 422, and overload is 503.
func classify(err error) (outcome string, status int) {
	refusal, isRefusal := errors.AsType[*stats.Refusal](err)
	switch {
	case err == nil:
		return "ok", http.StatusOK
	case errors.Is(err, errBusy), isRefusal && refusal.Bound != stats.BoundLimit:
		return "overload", http.StatusServiceUnavailable
	case isRefusal:
		return "memory", http.StatusUnprocessableEntity
	case errors.Is(err, lua.ErrStepLimit):
		return "steps", http.StatusUnprocessableEntity
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout", http.StatusUnprocessableEntity
	}
	return "error", http.StatusUnprocessableEntity
}

// explanationAllowance bounds the Go memory of an explanation. Only one runs at a time.
const explanationAllowance = 16 * tenure.MiB

// explainer keeps what held one request's memory at its limit.
type explainer struct {
	text string
	live stats.Bytes // at that moment
}

// explain runs inside a refusal. A script can catch those for ever, so another is explained only if
// it finds twice as much alive.
func (e *explainer) explain(ctx context.Context, heap *tenure.Heap, refusal *stats.Refusal) {
	if refusal.Bound != stats.BoundLimit || refusal.Live < 2*e.live {
		return
	}
	if report, err := explain.Heap(ctx, heap, explanationAllowance); err == nil { // else the time is up
		e.text, e.live = report.String(), refusal.Live
	}
}
