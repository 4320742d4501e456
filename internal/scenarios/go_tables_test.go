package scenarios

import (
	"runtime"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

func goLive() stats.Bytes {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return stats.Bytes(m.HeapAlloc)
}

func TestDeadEntriesLeaveNoUnchargedGoMemory(t *testing.T) {
	for _, kind := range []string{"hosts", "identities"} {
		t.Run(kind, func(t *testing.T) {
			h, th := rawHeap(t, tenure.Config{Limit: 64 * tenure.MiB})
			host := tenure.MustType(tenure.TypeSpec{Name: "host", Words: []string{"index"}, Slots: []string{"next"}})
			before := goLive()
			th.PushRoot(must(th.NewTenured(cells)).Value()) // never moves
			must(th.Identity(th.Root(0).Ref()))
			n := 0
			for ; ; n++ {
				obj, err := th.New(raw.BlueprintOf(host))
				if err != nil {
					break
				}
				th.Init(obj, 16, th.Special(0))
				th.SetSpecial(0, obj.Value())
				if kind == "hosts" {
					_, err = th.AttachHost(obj, n%200, 0)
				} else {
					_, err = th.Identity(obj)
				}
				if err != nil {
					break
				}
			}
			last := th.Load(th.Special(0).Ref(), 16).Ref() // one lives on
			th.Store(last, 16, 0)
			th.SetSpecial(0, last.Value())
			host0, id0 := th.Host(last), must(th.Identity(last))
			check(th.Collect(stats.OpCompact))
			check(th.Verify())
			if last = th.Special(0).Ref(); th.Host(last) != host0 || must(th.Identity(last)) != id0 {
				t.Error("the survivor has changed")
			}
			held, charged := goLive()-before, must(h.Stats(stats.WantMemory)).Memory.Charged
			if held > charged+tenure.MiB {
				t.Errorf("after %d entries died, Go holds %v and %v is charged", n, held, charged)
			}
		})
	}
}
