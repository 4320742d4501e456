package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"

	"github.com/tenure/tenure/lua"
)

const maxBody = 256 << 10

// An id is part of a file's name, also where the letter case of those is ignored.
var validID = regexp.MustCompile(`^[a-z0-9_-]{1,64}$`)

// report is what GET /ID gives.
type report struct {
	Status  string          `json:"status"`
	Waiting wait            `json:"waiting,omitzero"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   string          `json:"error,omitempty"`
	Line    int             `json:"line,omitempty"`
}

func reportOf(result json.RawMessage, err error) report {
	if err == nil {
		return report{Status: "done", Result: result}
	}
	r := report{Status: "failed", Error: err.Error()}
	if frame := lua.Where(err); frame != nil {
		r.Line = frame.Line
	}
	return r
}

func (e *engine) report(id string) (r report, err error) {
	err = e.with(id, func(w *workflow) error {
		if r = (report{Status: "running", Waiting: w.waiting}); w.waiting != (wait{}) {
			r.Status = "waiting"
		}
		return nil
	})
	if err == nil {
		return r, nil
	}
	text, readErr := os.ReadFile(e.store.path(id + reportSuffix))
	if readErr != nil {
		return r, err
	}
	return r, json.Unmarshal(text, &r)
}

func (e *engine) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{id}", e.route(func(*http.Request, []byte) error { return nil }))
	mux.Handle("POST /{id}", e.route(func(r *http.Request, body []byte) error { return e.start(r.PathValue("id"), body) }))
	mux.Handle("POST /{id}/{event}", e.route(func(r *http.Request, body []byte) error {
		return e.deliver(r.PathValue("id"), r.PathValue("event"), body)
	}))
	return mux
}

// route answers with the workflow's report, once act has succeeded.
func (e *engine) route(act func(r *http.Request, body []byte) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id := r.PathValue("id")
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if !validID.MatchString(id) {
			err = fmt.Errorf("an id must match %v", validID)
		} else if err == nil {
			err = act(r, body)
		}
		var answer report
		if err == nil {
			answer, err = e.report(id)
		}
		if err != nil {
			http.Error(w, err.Error(), statusFor(err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer) // the client may have gone
	}
}

func statusFor(err error) int {
	if _, isOurs := errors.AsType[*os.PathError](err); isOurs {
		return http.StatusInternalServerError
	}
	switch {
	case errors.Is(err, errUnknown):
		return http.StatusNotFound
	case errors.Is(err, errConflict):
		return http.StatusConflict
	}
	return http.StatusBadRequest
}
