package hprof

import (
	"fmt"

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
	for _, r := range l.roots {
		l.Root(r.id, l.Label(l.rootName(r, threads[r.thread])))
	}
	return nil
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
		return graph.Name{Kind: graph.Holder, Text: threadName}
	case rootJNIGlobal:
		return graph.Name{Kind: graph.Holder, Text: "a JNI global reference"}
	case rootJavaFrame, rootJNILocal:
		if frames := l.traces[t.trace]; int64(r.frame) < int64(len(frames)) {
			f := l.frame(frames[r.frame])
			if at := f.Location(); at != "" {
				f.Function += " (" + at + ")"
			}
			threadName = f.Function + " in " + threadName
		}
		return graph.Name{Kind: graph.Passing, Owner: threadName}
	case rootNativeStack, rootThreadBlock:
		return graph.Name{Kind: graph.Temporary, Text: "the native stack", Owner: "of " + threadName}
	case rootMonitor:
		return graph.Name{Kind: graph.Temporary, Text: "a monitor in use"}
	}
	return graph.Name{Kind: graph.Temporary, Text: "a root of the JVM's own"}
}
