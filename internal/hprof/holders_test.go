package hprof

import (
	"fmt"
	"testing"

	"github.com/tenure/tenure/internal/graph"
)

func expectSuspect(t *testing.T, a *graph.Analysis, want string) {
	t.Helper()
	if got := fmt.Sprint(a.Suspects); got != "["+want+"]" {
		t.Errorf("\n got %s\nwant [%s]", got, want)
	}
}

func TestAThreadLocalIsNamedAfterItsField(t *testing.T) {
	for _, class := range []string{"app/Worker", "java/lang/VirtualThread"} { // which Java 21 does not make a root
		s := newSketch(8)
		thread := s.class(class, s.class("java/lang/Thread", 0, reference("threadLocals")))
		locals := s.class("java/lang/ThreadLocal$ThreadLocalMap", 0, reference("table"))
		entry := s.class("java/lang/ThreadLocal$ThreadLocalMap$Entry", s.class("java/lang/ref/Reference", 0, reference("referent")), reference("value"))
		table, event := s.class("[Ljava/lang/ThreadLocal$ThreadLocalMap$Entry;", 0), s.class("app/Event", 0, reference("text"))
		events, key := s.class("[Ljava/lang/Object;", 0), s.object(s.class("java/lang/ThreadLocal", 0))
		s.class("app/App", 0, member{"TRAIL", typeObject, uint64(key)})
		for i := range 4 {
			slots := make([]graph.ID, 4)
			slots[i] = s.object(entry, s.array(events, s.object(event, s.bytes(5000)), s.object(event, s.bytes(5000))), key)
			if id := s.object(thread, s.object(locals, s.array(table, slots...))); class == "app/Worker" {
				s.items = append(s.items, newItem(rootThread, id).serial(serial(i+1)).u32(0)...)
			}
		}
		a, _ := s.analyse(t)
		expectSuspect(t, a, "39.7 KiB (99%) is held by ThreadLocal app.App.TRAIL and 3 more like it: 8 × byte[], with 8 × app.Event")
	}
}

func TestWhatIsHeldLooselyIsNamedWithItsHolder(t *testing.T) {
	for kind, want := range map[string]string{
		"SoftReference":  "49.5 KiB (100%) is held by static field app.App.ALL: 10 × byte[], with 10 × app.Image, held through soft references",
		"FinalReference": "49.1 KiB (99%) is held by the queue of java.lang.ref.Finalizer: 10 × byte[], with 10 × app.Image, waiting for finalization",
		"WeakReference":  "344 B (100%) is held by static field app.App.ALL: 10 × app.Handle",
	} {
		s := newSketch(8)
		handle := s.class("app/Handle", s.class("java/lang/ref/"+kind, s.class("java/lang/ref/Reference", 0, reference("referent"))))
		image := s.class("app/Image", 0, reference("pixels"))
		var handles []graph.ID
		for range 10 {
			handles = append(handles, s.object(handle, s.object(image, s.bytes(4984))))
		}
		s.class("app/App", 0, member{"ALL", typeObject, uint64(s.array(s.class("[Ljava/lang/Object;", 0), handles...))})
		a, _ := s.analyse(t)
		expectSuspect(t, a, want)
	}
}
