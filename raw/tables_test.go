package raw_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

func (r *runner) find(text string) raw.Ref {
	return r.FindInterned(blob, []byte(text), raw.HashOf([]byte(text)))
}

func (r *runner) intern(text string) raw.Ref {
	obj := must(r.New(blob.WithLength(len(text))))
	copy(r.Bytes(obj), text)
	return must(r.Intern(obj, raw.HashOf([]byte(text))))
}

func TestStringTableFollowsTheLivingAndForgetsTheDead(t *testing.T) {
	const n = 20_000
	r := run(t, tenure.Config{Limit: 32 * tenure.MiB, StressEvery: 997, Verify: true})
	for i := range n {
		if obj := r.intern(fmt.Sprint(i)); i%3 == 0 {
			r.PushRoot(obj.Value())
		}
	}
	r.collect(stats.OpCompact)
	for i := range n {
		if got := r.find(fmt.Sprint(i)); i%3 == 0 && got != r.at(raw.Root(i/3)) || i%3 != 0 && got != 0 {
			t.Fatalf("%d gives %#x", i, got)
		}
	}
}

func TestFinalizersCanWaitForAFullCollection(t *testing.T) {
	r := run(t, verified)
	check(r.SetYoungFinalization(false))
	must(r.AddFinalizer(must(r.New(cell))))
	must(r.AddFinalizer(r.at(r.root(cell))))
	if r.collect(stats.OpAging); r.FinalizersDue() {
		t.Error("a young collection queued a finalizer")
	}
	if r.collect(stats.OpFull); r.NextFinalizable() == 0 || r.FinalizersDue() {
		t.Error("a full collection must queue the dead object alone")
	}
	if r.QueueAllFinalizers(); r.NextFinalizable() != r.at(0) {
		t.Error("the living object was not queued on request")
	}
}

func TestCopiesOfAnImageAreWholeAndIndependent(t *testing.T) {
	r := run(t, verified)
	host := r.PushRoot(must(r.AttachHost(must(r.New(slots.WithLength(100_000))), "template", tenure.KiB)).Value())
	text := r.intern("name")
	r.Store(r.at(host), slotsTail, text.Value())
	r.SetSpecial(3, must(r.AddFinalizer(must(r.NewCode(cell)))).Value())
	handle, id := r.NewHandle(r.Root(host), ""), must(r.Identity(r.at(host)))
	r.Pin(r.at(host))
	if _, err := r.Image(); err == nil {
		t.Error("a heap with a pin was copied")
	}
	check(r.Unpin(r.at(host)))
	image := must(r.Image())
	cloneHost := func(v any) (any, error) { return fmt.Sprint("copy of ", v), nil }

	for range 2 {
		c := runOn(t, must(image.NewHeap(verified, cloneHost)))
		c.collect(stats.OpCompact)
		obj, _ := c.LoadHandle(handle)
		if c.Host(obj.Ref()) != "copy of template" || c.Load(obj.Ref(), slotsTail).Ref() != c.find("name") || c.find("name") == 0 || must(c.Identity(obj.Ref())) != id {
			t.Error("the copy differs")
		}
		if _, err := c.RawHandle(r.SafeHandle(handle)); !errors.Is(err, tenure.ErrForeignHeap) {
			t.Errorf("a safe handle of the original gave %v", err)
		}
		c.ReleaseHandle(handle)
		c.SetSpecial(3, raw.Nil)
		if c.collect(stats.OpFull); c.NextFinalizable() == 0 || c.counters().Memory.Charged != 0 {
			t.Error("the copy's objects did not die")
		}
	}
	if _, err := image.NewHeap(tenure.Config{Limit: 512 * tenure.KiB}, cloneHost); !errors.Is(err, tenure.ErrOutOfMemory) {
		t.Errorf("a copy under too small a limit gave %v", err)
	}
}

func TestIdentitiesAndFinalizersCanBeReadAndRebuilt(t *testing.T) {
	r := run(t, verified)
	for range 3 {
		r.PushRoot(must(r.AddFinalizer(must(r.New(blob)))).Value())
	}
	if known, last := r.KnownIdentity(r.at(0)), r.SkipIdentities(41); known != 0 || last != 41 {
		t.Errorf("a new object is %d, after %d", known, last)
	}
	if must(r.Identity(r.at(2))); r.KnownIdentity(r.at(2)) != 42 || r.SkipIdentities(7) != 42 {
		t.Error("the next identity is not 42")
	}
	r.PopRoot()
	r.FitRoots(0)
	r.collect(stats.OpFull)
	queued, waiting := r.Finalizable()
	if len(queued) != 1 || r.KnownIdentity(queued[0].Ref()) != 42 || len(waiting) != 2 || waiting[0] != r.Root(0) || waiting[1] != r.Root(1) {
		t.Errorf("%v are queued, and %v wait", queued, waiting)
	}
}
