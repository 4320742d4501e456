package graph

import (
	"math/rand/v2"
	"testing"

	"github.com/tenure/tenure/stats"
)

// batch is objects of 100 bytes from one file, of which some are samples that each stand for 100.
type batch struct {
	typ, file        string
	objects, samples int
}

func sampledHeap(t *testing.T, batches ...batch) *Analysis {
	return analyse(t, func(b *Builder) error {
		id, holder := ID(0), b.Label(global("all"))
		for _, batch := range batches {
			typ, site := b.Type(Type{Name: batch.typ}), b.Site(Site{Stack: []Frame{{File: batch.file, Line: 1}}})
			for i := range batch.objects {
				id += 8
				b.Root(id, holder)
				if b.Object(id, typ, 100); i < batch.samples {
					b.AllocatedAt(site, 100)
				}
			}
		}
		return nil
	})
}

func growthByLine(t *testing.T, before, after *Analysis) map[string]stats.Bytes {
	diff, err := Compare(before, after)
	if err != nil {
		t.Fatal(err)
	}
	growth := map[string]stats.Bytes{}
	var was, is Count
	var all stats.Bytes
	for _, row := range diff.Sites {
		if min(row.Before.Objects, row.After.Objects) < 0 || min(row.Before.Bytes, row.After.Bytes) < 0 {
			t.Fatalf("got %v", row)
		}
		was.Add(row.Before)
		is.Add(row.After)
		growth[row.Name], all = row.Growth(), all+row.Growth()
	}
	if len(diff.Sites) > 0 && all != diff.Total.Growth() || was.Bytes > before.Reachable.Bytes || is.Bytes > after.Reachable.Bytes {
		t.Fatalf("%v do not add up to %v", diff.Sites, diff.Total)
	}
	return growth
}

func TestALineGrowsByWhatItsTypeDidAndNotByItsLuck(t *testing.T) {
	steady := batch{"string", "steady", 2000, 26}
	before := sampledHeap(t, steady, batch{"table", "gone", 300, 2})
	after := sampledHeap(t, steady, batch{"string", "lucky", 250, 5}, batch{"closure", "missed", 40, 0})
	got := growthByLine(t, before, after)
	if len(got) != 3 || got["lucky:1"] != 25_000 || got["gone:1"] != -30_000 || got[NoLine] != 4000 {
		t.Errorf("got %v", got)
	}
}

func TestTheLinesOfADiffAddUpToTheWhole(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		var sides [2][]batch
		for range 1 + r.IntN(6) {
			b := batch{"ab"[r.IntN(2):], "xyz"[r.IntN(4):], r.IntN(200), r.IntN(4)}
			for side, isThere := range [...]bool{r.IntN(3) > 0, r.IntN(3) > 0} {
				if isThere {
					sides[side] = append(sides[side], b)
				}
			}
		}
		growthByLine(t, sampledHeap(t, sides[0]...), sampledHeap(t, sides[1]...))
	}
}
