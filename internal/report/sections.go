package report

// Source is what a page was made from. It decides which sections the page has, and what one without
// data says. The zero Source has none of them.
type Source string

// The sources.
const (
	OfTrace Source = "trace"
	OfDump  Source = "dump"
	OfHeap  Source = "heap"
	OfGroup Source = "group"
)

// need is a kind of data that sections are drawn from.
type need uint8

const (
	needSnapshot need = iota
	needSizes
	needPauses
	needRoom
	needPins
	needCounters
	needSites
	needLive
	needAllocated
	needTime
)

const (
	notInDumps = "A JVM heap dump does not record this. A Tenure trace does: tenure run --trace FILE app.lua."
	noCounters = "The runtime reported no counters. Lua does; another runtime gives them through profile.SetRuntime."
	noSample   = "No allocation was sampled. For a short run, record with --sample exact."
	notYet     = "No allocation has been sampled. Press “Start profiling” if it is off, let the guest run, and reload."
	allDead    = "None of the sampled objects is still live. “Allocated” has the dead ones too."
)

// absences says why a source can lack something, and how to get it.
var absences = map[Source]map[need]string{
	OfTrace: {
		needSnapshot: "The trace has no snapshot. tenure run --trace takes one when memory is refused and when the script ends, " +
			"unless it is killed; a host calls Profile.Snapshot.",
		needSizes:     "The trace has the sizes of one moment only. For their history, record with tenure run --trace or profile.Options.Trace.",
		needPauses:    "The trace records no collection: the heap needed none, or this is a lone snapshot. Record a longer run with --trace.",
		needRoom:      "Room is measured at each collection, and the trace records none. Record a longer run with --trace.",
		needPins:      "The trace ends before its first list of pins, which comes with each snapshot. Let the run finish.",
		needCounters:  noCounters,
		needSites:     "The trace has no sampled allocation. For a short run, record with --sample exact; for a snapshot of a live heap, start profiling first.",
		needLive:      allDead,
		needAllocated: noSample,
		needTime:      "The trace has no samples of time. Record with tenure run --trace FILE --cpuprofile FILE.",
	},
	OfDump: {
		needSizes:     "A heap dump is of one moment. To see what grows, take two and give them to tenure diff.",
		needPauses:    "A heap dump does not record pauses. The JVM logs them with -Xlog:gc.",
		needRoom:      notInDumps,
		needPins:      notInDumps,
		needCounters:  notInDumps,
		needSites:     dumpHasNoSites,
		needLive:      dumpHasNoSites,
		needAllocated: "A heap dump does not count what has died. Java Flight Recorder samples allocations.",
		needTime:      "A heap dump does not record time. Java Flight Recorder samples it.",
	},
	OfHeap: {
		needSnapshot:  "Finding who holds the memory needs more than the handler's allowance. Download a snapshot, and give it to tenure report.",
		needSizes:     "The heap has only just been added. Reload to see its sizes over time.",
		needPauses:    "The heap has not collected since it was added. Reload once it has allocated more.",
		needCounters:  noCounters,
		needSites:     notYet,
		needLive:      allDead,
		needAllocated: notYet,
		needTime:      "Time is sampled on request. Press “Sample time” while the guest runs.",
	},
	OfGroup: {
		needSnapshot:  "Holders are found in one heap at a time. Open one from the list.",
		needSites:     notYet,
		needLive:      "Only open heaps that are being profiled count as live. “Allocated” has the others too.",
		needAllocated: notYet,
		needTime:      "Time is sampled on request. Press “Sample time” while the guests run.",
	},
}

const dumpHasNoSites = "The dump does not say where its objects were allocated, as a JVM's own never does. Java Flight Recorder samples allocations."

// section is a part of the page. Its template has the name ID.
type section struct {
	ID, Title string
	// Absence stands in for the contents, if there is no data.
	Absence string
}

// Sections lists the parts of the page, in order.
func (v view) Sections() (sections []section) {
	add := func(id, title string, n need, isMet bool) {
		s := section{ID: id, Title: title}
		if !isMet {
			s.Absence = absences[v.Source][n]
		}
		if v.Source != "" && (v.Source != OfGroup || n == needSites) {
			sections = append(sections, s)
		}
	}
	add("suspects", "Suspects", needSnapshot, v.Result != nil)
	add("memory", "Memory", needSizes, v.HasTimeline())
	add("flames", "Flame graph", needSites, v.Result != nil || len(v.Sites) > 0 || len(v.Times) > 0 || v.SampledFor > 0)
	add("dominators", "Dominators", needSnapshot, v.Result != nil)
	add("sites", "Sites", needSites, len(v.Sites) > 0)
	add("types", "Types", needSnapshot, v.Result != nil)
	add("pauses", "Pauses", needPauses, len(v.Pauses()) > 0)
	add("room", "Room", needRoom, v.Room != nil)
	add("pins", "Pins", needPins, v.Pins != nil)
	add("counters", "Dispatch", needCounters, len(v.Counters) > 0)
	return sections
}

// flameAbsences says, for each view of the flame graph, why it would be empty.
func (p *Page) flameAbsences() map[string]string {
	of := absences[p.Source]
	why := map[string]string{"live": of[needLive], "allocated": of[needAllocated], "retained": of[needSnapshot], "time": of[needTime]}
	if len(p.Sites) == 0 {
		why["live"] = of[needSites]
	}
	if p.SampledFor > 0 {
		why["time"] = "No guest ran while time was sampled. Try again under load."
	}
	if p.Result != nil {
		why["retained"] = "Nothing in the snapshot is reachable."
	}
	return why
}
