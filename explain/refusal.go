package explain

import (
	"strings"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

// A chunk that was loaded from a string is named by all of its text.
const maxSource = 256

func addLastRefusal(census *analyser.Census, heap *tenure.Heap) error {
	return (*gc.Heap)(heap).Inspect(func(world gc.Stopped) error {
		if refusal := world.LastRefusal(); refusal != nil {
			census.AddRefusal(*refusal, innermostLine(refusal.Where))
		}
		return nil
	})
}

// innermostLine passes over calls that have no line, or no name that could be a file's.
func innermostLine(call *stats.Frame) string {
	for ; call != nil; call = call.Caller {
		if call.Line > 0 && len(call.Source) <= maxSource && !strings.Contains(call.Source, "\n") {
			return graph.Frame{File: call.Source, Line: call.Line}.Location()
		}
	}
	return ""
}
