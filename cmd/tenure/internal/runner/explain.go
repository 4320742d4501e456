package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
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
	cli.SaveMemoryForGraph()
	var options analyser.Options
	progress := cli.NewProgress()
	options.Progress = progress.Reporter()
	result, err := t.keeper.Analyse(ctx, options)
	progress.Erase()
	if errors.Is(err, analyser.ErrNoSnapshot) {
		return // nothing ran
	} else if err != nil {
		complain(fmt.Errorf("--explain: %w", err))
		return
	}
	cli.Say("tenure: %v was reachable %s\n%s", result.Reachable.Bytes, result.Snapshot.Occasion(), result.Brief(explainedSuspects))
}
