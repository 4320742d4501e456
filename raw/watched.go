package raw

import (
	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
)

// TryNewWatched may follow a TryNew that gave 0. It makes the object if TryNew turned it away only
// for the profiler to see, and otherwise gives 0. It never collects. A runtime whose own slow path
// has effects, such as burning fuel, calls it first, so that profiling changes nothing.
func (t *Thread) TryNewWatched(b Blueprint) Ref { return Ref(t.core.AllocateWatched(b.header, b.size)) }

func init() {
	bridge.Thread = func(thread any) *gc.Thread { return &thread.(*Thread).core }
}
