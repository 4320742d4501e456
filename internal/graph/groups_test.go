package graph

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tenure/tenure/stats"
)

func thread(name string) Name { return Name{Kind: Thread, Text: "thread '" + name + "'"} }

func expectSuspects(t *testing.T, a *Analysis, want ...string) {
	t.Helper()
	var got []string
	for _, s := range a.Suspects {
		got = append(got, s.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

// pool has threads whose variable TRAIL holds so many strings each.
func pool(strings ...int) *sketch {
	s := newSketch()
	for i, n := range strings {
		table := s.add(s.add(Root, thread(fmt.Sprint("worker-", i)), "thread", 8), Name{Kind: Hidden}, "table", 8)
		s.fill(s.add(table, Name{Holder, "ThreadLocal", "TRAIL"}, "entry", 0), n, "")
	}
	return s
}

func TestOneVariableOfBusyAndQuietThreadsIsOneSuspectAndOneRow(t *testing.T) {
	before, after := pool(1, 1, 1, 1, 1, 1).analyse(t), pool(2, 500, 2, 500, 10, 10).analyse(t)
	expectSuspects(t, after, "100.0 KiB (100%) is held by ThreadLocal TRAIL and 5 more like it: 1,024 strings")
	diff, err := Compare(before, after)
	want := Change{"thread 'worker-*' > ThreadLocal TRAIL", Count{12, 600}, Count{1030, 102400}, 6}
	if err != nil || !slices.Equal(diff.Holders, []Change{want}) {
		t.Errorf("got %v, %v", diff.Holders, err)
	}
}

func TestOneBusyThreadIsNamedAlone(t *testing.T) {
	if s := pool(1, 1000, 1).analyse(t).Suspects; len(s) != 1 || s[0].Path != "thread 'worker-1' > ThreadLocal TRAIL" || s[0].HolderCount != 1 {
		t.Errorf("got %v", s)
	}
}

func TestALocalIsAlikeAtAnyLineOfAnyThread(t *testing.T) {
	s := newSketch()
	for i := range 2 * maxInterned { // more names than are weighed apart
		s.add(Root, Name{Kind: Global, Text: fmt.Sprint("g", i)}, "flag", 0)
	}
	for i := range 1024 {
		owner := fmt.Sprintf("serve (App.java:%d) in thread %d", 10+i%2, i)
		s.add(Root, Name{Kind: Passing, Owner: owner}, "lock", 0)
		s.add(Root, Name{Kind: Passing, Owner: owner}, "buffer", 100)
	}
	expectSuspects(t, s.analyse(t), "100.0 KiB (100%) is held by unnamed local of serve (App.java:*) in thread * and 1,023 more like it: 1,024 buffers")
}

func TestHoldersOfOneNameStayApartIfTheyHoldDifferentThings(t *testing.T) {
	s := newSketch()
	s.fill(s.add(Root, Name{Kind: Holder, Text: "a handle"}, "table", 0), 768, "a.lua")
	s.fill(s.add(Root, Name{Kind: Holder, Text: "a handle"}, "table", 0), 256, "b.lua")
	expectSuspects(t, s.analyse(t),
		"75.0 KiB (75%) is held by a handle: 768 strings, allocated at a.lua:1", "25.0 KiB (25%) is held by a handle: 256 strings, allocated at b.lua:1")
}

func TestARowDoesNotTakeInOtherThreadsLocals(t *testing.T) {
	heap := func(size stats.Bytes) *Analysis {
		s := newSketch()
		s.add(Root, Name{Kind: Passing, Owner: "serve (App.java:3) in thread 'busy'"}, "buffer", size)
		s.add(Root, Name{Kind: Passing, Owner: "serve (App.java:3) in thread 'idle'"}, "lock", 16)
		return s.analyse(t)
	}
	diff, err := Compare(heap(100), heap(100_000))
	if want := (Change{"unnamed local of serve (App.java:3) in thread 'busy'", Count{1, 100}, Count{1, 100_000}, 1}); err != nil || !slices.Equal(diff.Holders, []Change{want}) {
		t.Errorf("got %v, %v", diff.Holders, err)
	}
}

func TestBlurKeepsWholeWords(t *testing.T) {
	for _, c := range [][3]string{
		{"thread 'worker-1'", "thread 'worker-10'", "thread 'worker-*'"}, {"thread 'worker-*'", "thread 'main'", "thread '*'"},
		{"pool-1-io", "pool-2-io", "pool-*-io"}, {"é", "è", "*"}, {"a é", "a ĩ", "a *"}, {"a", "a-a", "*"}, {"", "x", "*"},
	} {
		if got := blur(c[0], c[1]); got != c[2] {
			t.Errorf("%q and %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestALineIsNamedForItsShareAlone(t *testing.T) {
	for want, c := range map[string]struct {
		ofLine, ofOther, older int // samples, of 100
		standsFor              float64
		location               string
	}{
		"allocated at a.lua:1":                       {10, 0, 0, 9, "a.lua:1"},
		"60% of it allocated at a.lua:1":             {6, 4, 0, 11, "a.lua:1"},
		"10% of it known to be allocated at a.lua:1": {1, 0, 9, 10, ""},
		"4% of it known to be allocated at a.lua:1":  {4, 0, 0, 1, ""},
	} {
		s := analyse(t, func(b *Builder) error {
			at := func(file string, n int) []SiteID {
				return slices.Repeat([]SiteID{b.Site(Site{Stack: []Frame{{File: file, Line: 1}}})}, n)
			}
			typ, sites := b.Type(Type{Name: "string"}), slices.Concat(at("a.lua", c.ofLine), at("b.lua", c.ofOther), at("", c.older))
			for i := range 100 {
				b.Root(ID(8+8*i), b.Label(Name{Kind: Holder, Text: "a handle"}))
				if b.Object(ID(8+8*i), typ, 8); i < len(sites) {
					b.AllocatedAt(sites[i], c.standsFor)
				}
			}
			return nil
		}).Suspects[0]
		if got := s.Attribution() + " " + s.Line; got != want || s.Location != c.location {
			t.Errorf("got %q and the location %q, want %q", got, s.Location, want)
		}
	}
}

func TestTheElementsOfACollectionAreOneRowWhateverTheirSamples(t *testing.T) {
	s := newSketch()
	all := s.add(Root, global("all"), "table", 10)
	before := s.analyse(t)
	for i := range 60 {
		s.fill(s.add(all, Name{Kind: Key, Text: decimal(int64(i))}, "table", 10), 10, "ab"[i%3:])
	}
	if diff, err := Compare(before, s.analyse(t)); err != nil || len(diff.Holders) != 1 || diff.Holders[0].Name != "global 'all'" {
		t.Errorf("got %v, %v", diff.Holders, err)
	}
}
