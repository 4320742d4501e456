//go:build tenurecheck

package raw_test

import (
	"errors"
	"testing"

	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

func TestStaleReferenceIsCaughtWhereItIsUsed(t *testing.T) {
	for op := range stats.Operation(stats.Operations) {
		r := run(t, verified)
		check(r.SetPaused(true))
		must(r.NewTenured(blob.WithLength(100))) // compaction puts the survivor here
		moved := r.root(cell)
		stale := []raw.Ref{r.at(moved), must(r.New(cell))}
		if op.Generation() == 2 {
			stale = append(stale, must(r.NewTenured(cell)), must(r.NewCode(cell)), must(r.New(blob.WithLength(1<<20))))
		}
		r.collect(op)
		must(r.New(cell))
		for i, obj := range stale {
			for _, use := range []func(){
				func() { r.Load(obj, item) }, func() { r.Store(r.at(moved), item, obj.Value()) }, func() { r.PushRoot(obj.Value()) },
			} {
				func() {
					defer func() {
						if err, _ := recover().(error); !errors.Is(err, raw.ErrStale) {
							t.Errorf("after %v, reference %d gave %v", op, i, err)
						}
					}()
					use()
				}()
			}
		}
	}
}
