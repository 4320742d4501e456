package space

import (
	"math/rand/v2"
	"testing"
)

// withEachPageSize pretends that pages are larger than they are, which the system allows.
func withEachPageSize(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	defer func(actual size) { pageSize = actual }(pageSize)
	for ; pageSize <= 64<<10; pageSize *= 4 {
		test(t)
	}
}

func reserved(t *testing.T, ceiling size) *Spaces {
	t.Helper()
	s, err := Reserve(Geometry{Ceiling: ceiling, Nursery: min(ceiling/16, 4<<20)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Free() })
	if s.Account.Limit = ceiling; !s.SetAsideWorkSpace() {
		t.Fatal("no room for the work space")
	}
	return s
}

func TestSharedPagesOfTablesAreCountedOnceAndKept(t *testing.T) {
	withEachPageSize(t, func(t *testing.T) {
		for _, ceiling := range []size{2 << 20, 5<<20 + 12345, 64 << 20, 4 << 30} {
			s, random := reserved(t, ceiling), rand.New(rand.NewPCG(1, uint64(ceiling)))
			s.Account.Limit = 16 << 20
			for range 300 {
				r := s.regions()[random.IntN(6)]
				if end := r.Lo + size(random.Uint64N(uint64(min(r.Size(), 2<<20)))*random.Uint64N(2)); end < r.High {
					r.Truncate(end)
				} else if from := r.High; r.Commit(from, end) && end > from {
					*s.Cards.Card(r.Lo) = PointsToAging
				}
				checkTables(t, s)
			}
		}
	})
}

func checkTables(t *testing.T, s *Spaces) {
	t.Helper()
	pages := map[addr]bool{}
	for _, p := range s.tables {
		for a := p.pages().Lo; a < p.pages().Hi; a += pageSize {
			pages[a] = true
		}
	}
	var heap size
	for _, r := range s.regions() {
		if heap += r.Committed(); r.High > r.Lo && *s.Cards.Card(r.Lo) != PointsToAging {
			t.Fatalf("pages of %d: the first card of %#x is lost", pageSize, r.Lo)
		}
	}
	tables := size(len(pages)) * pageSize
	if s.Account.Used != heap+tables || tables > s.Overhead+s.markStack.Size()+heap/25+4*pageSize {
		t.Fatalf("pages of %d: %d bytes are counted for %d of heap and %d of tables", pageSize, s.Account.Used, heap, tables)
	}
}

func TestSmallVectorsShareAPage(t *testing.T) {
	withEachPageSize(t, func(t *testing.T) {
		s, random := reserved(t, 64<<20), rand.New(rand.NewPCG(2, 3))
		var vectors [4]Vector
		resize := func(i, n int) {
			v := &vectors[i]
			for v.Len = min(v.Len, n); s.Shorten(v, n); {
			}
			for v.Len < n && (v.Len < v.Cap || s.Grow(v)) {
				if *s.Word(v, v.Len) == uint64(i+1)%4+1 {
					t.Fatalf("pages of %d: new room holds another vector's word", pageSize)
				}
				s.Append(v, uint64(i+1))
			}
			for j := range vectors {
				for k := range vectors[j].Len {
					if *s.Word(&vectors[j], k) != uint64(j+1) {
						t.Fatalf("pages of %d: word %d of vector %d was overwritten", pageSize, k, j)
					}
				}
			}
		}
		for range 300 {
			resize(random.IntN(4), random.IntN(1<<random.IntN(16)))
		}
		for _, n := range []int{0, 1} {
			for i := range vectors {
				resize(i, n)
			}
			if want := size(n) * max(pageSize, 4*granule); s.Large.VectorsPages != want {
				t.Errorf("pages of %d: vectors of %d words take %d bytes, want %d", pageSize, n, s.Large.VectorsPages, want)
			}
		}
	})
}
