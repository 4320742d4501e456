package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/tenure/tenure/internal/analyser"
)

const explainedSuspects = 5

// refusalAdvice follows the message of a refusal.
var refusalAdvice = "raise --max-heap, or add --explain to see what holds it"

// keepSnapshots sets a run up for --explain.
func (t *tracer) keepSnapshots() {
	t.keeper = new(analyser.Keeper)
	t.options.Sink, refusalAdvice = t.keeper, "raise --max-heap"
}

// explain writes to stderr, for --explain, what held the memory at the fullest refusal, or else at exit.
func (t *tracer) explain(ctx context.Context) {
	if t == nil || t.keeper == nil {
		return
	}
	debug.SetGCPercent(graphGCPercent)
	var options analyser.Options
	progress := newProgress()
	options.Progress = progress.reporter()
	result, err := t.keeper.Analyse(ctx, options)
	progress.erase()
	if errors.Is(err, analyser.ErrNoSnapshot) {
		return // nothing ran
	} else if err != nil {
		complain(fmt.Errorf("--explain: %w", err))
		return
	}
	say("tenure: %v was reachable %s\n%s", result.Reachable.Bytes, result.Snapshot.Occasion(),
		analyser.SuspectsText(firstOf(result.Suspects, explainedSuspects)))
}
