package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// recorder watches the pauses of a run, for --gc-log, --gc-stats and --stats-json.
type recorder struct {
	state *lua.State
	flags *runFlags
	start time.Time

	mu     sync.Mutex
	pauses pause.Tally
	room   stats.Room // at the end of the script, or else after the last pause
}

func newRecorder(state *lua.State, f *runFlags) (*recorder, error) {
	r := &recorder{state: state, flags: f, start: time.Now()}
	if !f.gcLog && !r.wantsSummary() {
		return r, nil
	}
	_, err := state.Heap().Subscribe(r.record)
	return r, err
}

func (r *recorder) wantsSummary() bool { return r.flags.gcStats || r.flags.statsJSON != "" }

func (r *recorder) record(e stats.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	began := e.Start.Sub(r.start)
	ended := r.pauses.Add(began+e.Total, &e)
	r.room = e.After
	if r.flags.gcLog {
		cli.Say("%s\n", logLine(began, &e, r.pauses.Cycle, ended))
	}
}

// sampleRoom is for the moment before the state closes.
func (r *recorder) sampleRoom() {
	if !r.wantsSummary() {
		return
	}
	if room, err := r.state.Heap().Room(); err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.room = room
	}
}

// write reports on a state that has closed.
func (r *recorder) write(run context.Context) error {
	if !r.wantsSummary() {
		return nil
	}
	heap, _ := r.state.Heap().Stats(stats.WantCounts | stats.WantMemory) // a closed heap gives its last figures
	r.mu.Lock()
	s := summary{heap: heap, room: r.room, pauses: r.pauses, dispatch: r.state.DispatchStats(), steps: r.state.Steps(), elapsed: time.Since(r.start)}
	r.mu.Unlock()
	if r.flags.gcStats {
		cli.Say("%s", s.text())
	}
	if r.flags.statsJSON == "" {
		return nil
	}
	data, err := json.MarshalIndent(s.document(), "", "  ")
	if err == nil {
		err = outfile.WriteForRun(run, r.flags.statsJSON, outfile.Bytes(append(data, '\n')))
	}
	if err != nil {
		return fmt.Errorf("--stats-json: %w", err)
	}
	return nil
}
