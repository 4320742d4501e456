package graph

import (
	"math/rand/v2"
	"testing"

	"github.com/tenure/tenure/stats"
)

// randomSketch has garbage, weak and dangling references, loops, long chains and sizes past 32 bits.
func randomSketch(seed uint64) *sketch {
	r := rand.New(rand.NewPCG(seed, 0))
	s, n := newSketch(), 1+r.IntN(48)
	for range n {
		s.objects = append(s.objects, sketched{typ: string(rune('a' + r.IntN(3))), size: stats.Bytes(r.IntN(100)) << (32 * (r.IntN(20) / 19))})
	}
	name := func() Name {
		return Name{Kind: []Kind{Hidden, Field, Field, Detail, Local, Passing, Holder, Temporary, Weak}[r.IntN(9)], Text: string(rune('p' + r.IntN(3)))}
	}
	for range r.IntN(4) {
		s.link(Root, name(), Node(1+r.IntN(n)))
	}
	if seed%2 == 0 {
		s.link(Root, name(), 1)
		for i := 2; i <= n; i++ {
			s.link(Node(max(1, i-1-r.IntN(2))), field("next"), Node(i))
		}
	}
	for range r.IntN(3*n) >> (seed % 3) {
		s.link(Node(1+r.IntN(n)), name(), Node(1+r.IntN(n+1)))
	}
	return s
}

func (s *sketch) reachableWithout(gone Node) map[Node]bool {
	seen, pending := map[Node]bool{Root: true}, []Node{Root}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, l := range s.objects[pending[0]].references {
			if l.name.Kind != Weak && l.to != gone && int(l.to) < len(s.objects) && !seen[l.to] {
				seen[l.to], pending = true, append(pending, l.to)
			}
		}
	}
	return seen
}

func TestDominatorsAndRetainedSizesEqualBruteForce(t *testing.T) {
	for seed := range uint64(3000) {
		s := randomSketch(seed)
		a, reachable := s.analyse(t), s.reachableWithout(Root)
		// A node's nearest dominator is the one that frees the fewest nodes.
		wantDominator, freedBy := map[Node]Node{}, map[Node]int{Root: len(reachable)}
		freedByType := map[string]map[Node]bool{"a": {}, "b": {}, "c": {}}
		var live, dead Count
		for n := Node(1); n < a.Len(); n++ {
			if !reachable[n] {
				dead.Add(Count{1, a.Size(n)})
			} else {
				live.Add(Count{1, a.Size(n)})
			}
			left := s.reachableWithout(n)
			freedBy[n] = len(reachable) - len(left)
			var retained stats.Bytes
			for other := range reachable {
				if !left[other] {
					retained += a.Size(other)
					freedByType[s.objects[n].typ][other] = true
					if other != n && freedBy[n] < freedBy[wantDominator[other]] {
						wantDominator[other] = n
					}
				}
			}
			if a.Retained(n) != retained || a.weight(n) < retained {
				t.Fatalf("seed %d: node %d retains %d and weighs %d, want %d", seed, n, a.Retained(n), a.weight(n), retained)
			}
		}
		if a.Reachable != live || a.Unreachable != dead {
			t.Fatalf("seed %d: %v reachable and %v not, want %v and %v", seed, a.Reachable, a.Unreachable, live, dead)
		}
		inTree := 1
		for n := range a.Len() {
			for c := range a.dominated(n) {
				if inTree++; wantDominator[c] != n {
					t.Fatalf("seed %d: the dominator of %d is %d, want %d", seed, c, n, wantDominator[c])
				}
			}
		}
		if inTree != len(reachable) {
			t.Fatalf("seed %d: the tree has %d nodes, want %d", seed, inTree, len(reachable))
		}
		for _, row := range a.ByType {
			var want stats.Bytes
			for n := range freedByType[row.Name] {
				want += a.Size(n)
			}
			if row.Retained != want {
				t.Fatalf("seed %d: type %s retains %d, want %d", seed, row.Name, row.Retained, want)
			}
		}
		var suspected stats.Bytes
		for _, suspect := range a.Suspects {
			suspected += suspect.RetainedBytes
		}
		if suspected > live.Bytes || len(a.Suspects) == 0 && live.Bytes > 0 {
			t.Fatalf("seed %d: the suspects %v hold %d of %d bytes", seed, a.Suspects, suspected, live.Bytes)
		}
		if seed%10 == 0 {
			if diff, err := Compare(a, s.analyse(t)); err != nil || len(diff.Holders)+len(diff.Types) > 0 {
				t.Fatalf("seed %d: a heap differs from itself: %v, %v", seed, diff, err)
			}
		}
	}
}

// Each leaf hangs from both ends of a long chain, which takes quadratic time where dominators are
// found by climbing the tree.
func TestLeavesOfADeepChainCostNoClimb(t *testing.T) {
	const n = 200_000
	a := analyse(t, func(b *Builder) error {
		typ, next := b.Type(Type{Name: "link"}), b.Label(field("next"))
		b.Root(8, next)
		for i := ID(1); i <= 2*n; i++ {
			if b.Object(8*i, typ, 1); i < n {
				b.Reference(8*(i+1), next)
			}
			for leaf := ID(n + 1); (i == 1 || i == n) && leaf <= 2*n; leaf++ {
				b.Reference(8*leaf, next)
			}
		}
		return nil
	})
	if a.Retained(1) != 2*n || a.Retained(2) != n-1 {
		t.Errorf("the first links retain %d and %d", a.Retained(1), a.Retained(2))
	}
}
