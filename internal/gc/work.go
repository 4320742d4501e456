package gc

// work measures what a pause does. It is counted and never timed, so that a run is repeatable. A unit
// is about a nanosecond where the data misses the cache.
type work int64

// What each piece of work counts for.
const (
	slotWork      work = 2   // looking at a slot
	nearWork      work = 6   // marking a plain object that lies beside the last
	objectWork    work = 25  // marking any other
	farWork       work = 25  // fetching an object together with others
	missWork      work = 80  // waiting for memory
	cardWork      work = 200 // finding and scanning the objects of a card
	entryWork     work = 30  // an entry of a side table
	stringWork    work = 100 // and one of a string table that is too large for the cache
	identityWork  work = 120
	finalizerWork work = 400 // queueing one, and so much of running it that slices spread those out too
	gapWork       work = 30  // listing a gap, or taking one
	segmentWork   work = 400_000
	windowWork    work = 1_000_000 // a guess, for the pacer
	releaseWork   work = 150_000   // a step of giving pages back

	// sliceWork is what one slice does.
	sliceWork work = 1_500_000
	endless   work = 1 << 60
)

// copyWork gives the work of copying and scanning n bytes of objects.
func copyWork(n size) work { return work(n) }

// bitmapWork gives the work of passing the marks or the cards for n bytes of the heap.
func bitmapWork(n size) work { return work(n) / 128 }

func (h *Heap) isSliceOver() bool { return h.work >= h.sliceEnd }
