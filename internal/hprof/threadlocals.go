package hprof

import (
	"strings"

	"github.com/tenure/tenure/internal/graph"
)

const (
	threadLocalMap   = "java.lang.ThreadLocal$ThreadLocalMap"
	threadLocalEntry = threadLocalMap + "$Entry"
)

// isThreadLocalPlumbing reports the fields between a thread and its values, which no path shows.
func isThreadLocalPlumbing(class, field string) bool {
	return class == "java.lang.Thread" && strings.HasSuffix(field, "hreadLocals") ||
		class == threadLocalMap && field == "table" || class == threadLocalEntry && field == "value"
}

// nameThreadLocals calls each entry of a thread's table after the field that has its ThreadLocal.
// The entry's index says nothing, and may differ from thread to thread.
func (l *loader) nameThreadLocals() {
	keyOf := func(entry graph.ID) graph.ID { return l.Follow(entry, "referent") }
	fields := map[graph.ID]string{}
	for _, table := range l.threadLocalTables {
		l.Relabel(table, func(entry graph.ID, label graph.Label) graph.Label {
			fields[keyOf(entry)] = ""
			return label
		})
	}
	l.findFields(fields)
	for _, table := range l.threadLocalTables {
		l.Relabel(table, func(entry graph.ID, _ graph.Label) graph.Label {
			name := graph.Name{Kind: graph.Holder, Text: "ThreadLocal", Owner: fields[keyOf(entry)]}
			if keyOf(entry) == 0 {
				name.Text = "a ThreadLocal that has been collected"
			} else if name.Owner == "" {
				name.Text = "a ThreadLocal that no field has"
			}
			return l.Label(name)
		})
	}
}

// findFields gives each of some objects the best field that refers to it: one of the application's before
// a library's, and a static one before an instance's.
func (l *loader) findFields(fields map[graph.ID]string) {
	if len(fields) == 0 {
		return
	}
	var filter idFilter
	for id := range fields {
		filter.add(id)
	}
	ranks := map[graph.ID]int{}
	l.EachReference(filter.mayHave, func(from graph.Type, name graph.Name, to graph.ID) {
		if _, ok := fields[to]; !ok {
			return
		}
		class, rank := from.Name, 1
		switch name.Kind {
		case graph.Static:
			class, rank = name.Owner, 2
		case graph.Field, graph.Detail:
		default:
			return
		}
		if isApplication(class) {
			rank += 2
		}
		if rank > ranks[to] {
			fields[to], ranks[to] = class+"."+name.Text, rank
		}
	})
}

// idFilter spares most ids a look in a map.
type idFilter [1 << 12]bool

func (f *idFilter) add(id graph.ID)          { f[id/8%graph.ID(len(f))] = true }
func (f *idFilter) mayHave(id graph.ID) bool { return f[id/8%graph.ID(len(f))] }
