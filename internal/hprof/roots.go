package hprof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tenure/tenure/internal/graph"
)

// addRoots names each root. A cut dump may lack the holders of any class, so all of its classes are roots.
func (l *loader) addRoots(isCut bool) error {
	threads, err := l.threads()
	if err != nil {
		return err
	}
	for _, c := range l.classOrder {
		if c.loader == 0 || isCut {
			l.Root(c.id, l.Label(l.rootName(root{tag: rootStickyClass, id: c.id}, thread{})))
		}
	}
	// Of the calls that have an object in a local, the outermost owns it, and the others were passed it.
	slices.SortStableFunc(l.roots, func(x, y root) int { return cmp.Compare(y.frame, x.frame) })
	for _, r := range l.roots {
		l.Root(r.id, l.Label(l.rootName(r, threads[r.thread])))
	}
	if len(l.finalizable) > 0 {
		queue := l.Label(graph.Name{Kind: graph.Final, Text: "the queue of java.lang.ref.Finalizer", Owner: l.finalizing(threads)})
		for _, id := range l.finalizable {
			l.Root(id, queue)
		}
	}
	return nil
}

// addVirtualThreads is for Java 21, which makes roots neither of virtual threads nor of their locals. It
// does for those with thread-locals, which a thread drops as it ends, and reports whether any has a stack.
func (l *loader) addVirtualThreads() (lacksLocals bool) {
	isRoot := map[graph.ID]bool{}
	for _, r := range l.roots {
		if r.tag == rootThread {
			isRoot[r.id] = true
		}
	}
	if slices.ContainsFunc(l.virtualThreads, func(id graph.ID) bool { return isRoot[id] }) {
		return false
	}
	for _, id := range l.virtualThreads {
		if l.Follow(id, "threadLocals") != 0 || l.Follow(id, "inheritableThreadLocals") != 0 {
			l.Root(id, l.Label(graph.Name{Kind: graph.Thread, Text: "thread (virtual)"}))
		}
		lacksLocals = lacksLocals || l.Follow(l.Follow(id, "cont"), "tail") != 0
	}
	return lacksLocals
}

// finalizing says which finalizer the queue waits for, if one is running.
func (l *loader) finalizing(threads map[serial]thread) string {
	for _, number := range slices.Sorted(maps.Keys(threads)) {
		for _, id := range l.traces[threads[number].trace] {
			if threads[number].name == "Finalizer" && l.texts[l.frames[id].method] == "finalize" {
				return "behind " + l.place(id)
			}
		}
	}
	return ""
}

// place gives a frame as "app.App.fill (App.java:17)".
func (c *catalogue) place(id graph.ID) string {
	f := c.frame(id)
	if at := f.Location(); at != "" {
		return f.Function + " (" + at + ")"
	}
	return f.Function
}

func (l *loader) rootName(r root, t thread) graph.Name {
	threadName := fmt.Sprintf("thread %d", r.thread)
	if t.name != "" {
		threadName = "thread '" + t.name + "'"
	}
	switch r.tag {
	case rootStickyClass:
		return graph.Name{Kind: graph.Holder, Text: "class '" + l.className(r.id) + "'"}
	case rootThread:
		return graph.Name{Kind: graph.Thread, Text: threadName}
	case rootJNIGlobal:
		return graph.Name{Kind: graph.Holder, Text: "a JNI global reference"}
	case rootJavaFrame, rootJNILocal:
		if frames := l.traces[t.trace]; int64(r.frame) < int64(len(frames)) {
			threadName = l.place(frames[r.frame]) + " in " + threadName
		}
		return graph.Name{Kind: graph.Passing, Owner: threadName}
	case rootNativeStack, rootThreadBlock:
		return graph.Name{Kind: graph.Temporary, Text: "the native stack", Owner: "of " + threadName}
	case rootMonitor:
		return graph.Name{Kind: graph.Temporary, Text: "a monitor in use"}
	}
	return graph.Name{Kind: graph.Temporary, Text: "a root of the JVM's own"}
}
