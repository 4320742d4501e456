package graph

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenure/tenure/stats"
)

// In a marked heap, each object's size has a bit of its own, so that a sum says which objects are in it.
const markedObjects = 48

func marks(sum stats.Bytes) stats.Bytes { return sum & (1<<markedObjects - 1) }

// markedSketch is a tree with few names, so that holders are alike, and with references across it.
// Variants of one seed have the same objects, with other sizes and some references moved.
func markedSketch(seed, variant uint64) *sketch {
	r, change := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, variant))
	variables := []Name{
		{Kind: Thread, Text: "thread 'a-1'"}, {Kind: Thread, Text: "thread 'a-2'"}, {Kind: Thread, Text: "thread 'b'"},
		{Kind: Holder, Text: "handle 'r 1'"}, {Kind: Holder, Text: "handle 'r 2'"}, {Kind: Holder, Text: "handle 'x'"},
		{Passing, "", "f (a:1) in thread 'a-1'"}, {Passing, "", "f (a:2) in thread 'b'"}, {Local, "v", "g (a:3)"},
		{Static, "S", "C"}, global("g"), {Kind: Temporary, Text: "a temporary"}, {Kind: Final, Text: "the queue"},
	}
	fields := []Name{field("p"), field("q"), {Kind: Hidden}, {Kind: Detail, Text: "d"}, {Kind: Key, Text: "1"}, {Kind: Soft, Text: "soft"}, {Kind: Weak}}
	s, roots := newSketch(), 1+r.IntN(12)
	name := func(from Node) Name {
		if from == Root || r.IntN(5) == 0 {
			return variables[r.IntN(1+int(seed)%len(variables))]
		}
		return fields[r.IntN(1+r.IntN(len(fields)))]
	}
	for i := range markedObjects {
		from := Node(max(0, i+1-roots))
		if from != Root && r.IntN(3) == 0 {
			from = Node(1 + r.IntN(i))
		}
		link, bulk, typ, file := name(from), r.IntN(64)>>r.IntN(7), "ab"[r.IntN(2):], "xy"[r.IntN(3):]
		if variant != 0 && change.IntN(8) == 0 {
			from, bulk = Node(change.IntN(i+1)), change.IntN(64)
		}
		s.objects[s.add(from, link, typ, stats.Bytes(bulk)<<markedObjects|1<<i)].file = file
	}
	for range r.IntN(markedObjects) >> r.IntN(4) {
		from := Node(r.IntN(markedObjects + 1))
		s.link(from, name(from), Node(1+r.IntN(markedObjects)))
	}
	return s
}

// expectDisjoint fails unless each of parts is a set of reachable objects, and no two have one in common.
func expectDisjoint(t *testing.T, seed uint64, a *Analysis, parts []Count) {
	var taken stats.Bytes
	for _, part := range parts {
		var sum Count
		for n := Node(1); n <= markedObjects; n++ {
			if bit := stats.Bytes(1) << (n - 1); part.Bytes&bit != 0 && taken&bit == 0 && a.reaches(n) {
				sum.Add(Count{1, a.Size(n)})
				taken |= bit
			}
		}
		if sum != part {
			t.Fatalf("seed %d: %x of %x overlaps another part, or is no part of the heap", seed, part, parts)
		}
	}
}

func TestSuspectsAndTheRowsOfADiffNeverOverlap(t *testing.T) {
	var groups, groupRows int
	for seed := range uint64(500) {
		before, after := markedSketch(seed, 0).analyse(t), markedSketch(seed+seed%10/9, 1).analyse(t)
		var suspects, was, is []Count
		for _, s := range after.Suspects {
			suspects, groups = append(suspects, Count{s.Objects, s.RetainedBytes}), groups+min(1, s.HolderCount-1)
		}
		expectDisjoint(t, seed, after, suspects)

		diff, err := Compare(before, after)
		var growth stats.Bytes
		for _, row := range diff.Holders {
			was, is, growth, groupRows = append(was, row.Before), append(is, row.After), growth+row.Growth(), groupRows+min(1, row.Holders/2)
		}
		if err != nil || growth != diff.Total.Growth() {
			t.Fatalf("seed %d: the rows grew by %d, and the heap by %d: %v", seed, growth, diff.Total.Growth(), err)
		}
		expectDisjoint(t, seed, before, was)
		expectDisjoint(t, seed, after, is)
	}
	if groups < 100 || groupRows < 100 {
		t.Errorf("only %d suspects and %d rows were groups", groups, groupRows)
	}
}

// without gives s less its references of some kinds.
func (s *sketch) without(kinds ...Kind) *sketch {
	weakened := &sketch{slices.Clone(s.objects)}
	for i := range weakened.objects {
		o := &weakened.objects[i]
		o.references = slices.DeleteFunc(slices.Clone(o.references), func(l link) bool { return slices.Contains(kinds, l.name.Kind) })
	}
	return weakened
}

func TestLooseReferencesRetainOnlyWhatNothingFirmerDoes(t *testing.T) {
	var seen Loose
	for seed := range uint64(200) {
		s := markedSketch(seed, 0)
		a, strong := s.analyse(t), s.without(Soft, Final).analyse(t)
		all, soft := s.reachableWithout(Root), s.without(Final).reachableWithout(Root)
		var want Loose
		for n := range all {
			switch {
			case !soft[n]:
				want.Finalizable += a.Size(n)
			case !strong.reaches(n):
				want.Soft += a.Size(n)
			case n != Root && (a.Path(n) != strong.Path(n) || marks(a.Retained(n)&strong.Reachable.Bytes) != marks(strong.Retained(n))):
				t.Fatalf("seed %d: %s retains %x, and without loose references %s retains %x", seed, a.Path(n), a.Retained(n), strong.Path(n), strong.Retained(n))
			}
		}
		if a.Loose != want || a.Reachable.Bytes != strong.Reachable.Bytes+want.Soft+want.Finalizable {
			t.Fatalf("seed %d: got %+v of %d, want %+v", seed, a.Loose, a.Reachable.Bytes, want)
		}
		seen = Loose{seen.Soft | want.Soft, seen.Finalizable | want.Finalizable}
	}
	if seen.Soft == 0 || seen.Finalizable == 0 {
		t.Errorf("the heaps had only %+v", seen)
	}
}
