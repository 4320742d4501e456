package raw_test

import (
	"errors"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

const roomLimit = 16 * tenure.MiB

// numbered roots a list of n slots that hold their indexes, but that every thousandth holds a young cell.
func (r *runner) numbered(n int) raw.Root {
	list := r.root(slots.WithLength(n))
	for i := range n {
		v := raw.Int(int64(i))
		if i%1000 == 0 {
			boxed := must(r.New(cell))
			r.Init(boxed, item, v)
			v = boxed.Value()
		}
		r.Store(r.at(list), slotsTail.Plus(i), v)
	}
	return list
}

// expectNumbered checks that a list has n of the items of a numbered one, from first on, and then nils.
func (r *runner) expectNumbered(t *testing.T, list raw.Root, first, n int) {
	t.Helper()
	r.collect(stats.OpNursery)
	r.collect(stats.OpCompact)
	check(r.Verify())
	for i := range r.Length(r.at(list)) {
		got, want := r.Load(r.at(list), slotsTail.Plus(i)), raw.Int(int64(first+i))
		if i >= n {
			want = raw.Nil
		} else if (first+i)%1000 == 0 {
			got = r.Load(got.Ref(), item)
		}
		if got != want {
			t.Fatalf("slot %d holds %#x, want %#x", i, got, want)
		}
	}
}

func TestShortenKeepsTheStartAndNeedsNoRoom(t *testing.T) {
	for _, n := range []int{10, 3000, int(roomLimit * 7 / 80)} {
		r := run(t, tenure.Config{Limit: roomLimit})
		list := r.numbered(n)
		for _, c := range [][2]int{{2 * n, n}, {n - 1, n - 1}, {n / 2, n / 2}, {-1, 0}} {
			r.SetRoot(list, must(r.Shorten(r.at(list), c[0])).Value())
			if got := r.Length(r.at(list)); got != c[1] {
				t.Errorf("%d slots shortened to %d are %d", n, c[0], got)
			}
			r.expectNumbered(t, list, 0, c[1])
		}
		r.root(blob.WithLength(int(roomLimit * 7 / 10)))
	}
}

func TestRecastKeepsAPartAndNeedsNoRoom(t *testing.T) {
	const large = int(roomLimit * 7 / 80)
	for _, c := range []struct{ length, want, first, n, kept int }{
		{10, 20, 3, 5, 5}, {10, 20, 8, 5, 2}, {10, 2, 3, 5, 2}, {10, 2, 11, 5, 0}, {100_000, 200_000, 7, 99_000, 99_000},
		{large, 10, 1000, 5, 5}, {large, large * 9 / 10, large / 2, large / 2, large / 2}, {large, large * 9 / 10, 0, large / 2, large / 2},
	} {
		r := run(t, tenure.Config{Limit: roomLimit})
		list := r.numbered(c.length)
		r.SetRoot(list, must(r.Recast(r.at(list), slots.WithLength(c.want), c.first, c.n)).Value())
		r.expectNumbered(t, list, c.first, c.kept)
		if got, peak := r.Length(r.at(list)), r.counters().Memory.PeakCommitted; got != c.want || peak > roomLimit {
			t.Errorf("%+v: %d slots, and a peak of %v", c, got, peak)
		}
	}
}

func TestARefusedRecastLosesNothing(t *testing.T) {
	r := run(t, tenure.Config{Limit: roomLimit})
	const n = int(roomLimit / 16)
	list := r.numbered(n)
	if _, err := r.Recast(r.at(list), slots.WithLength(2*n), 0, n); !errors.Is(err, tenure.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	r.expectNumbered(t, list, 0, n)
}

func TestHeadroomCanBeTakenAndComesBack(t *testing.T) {
	r := run(t, tenure.Config{Limit: roomLimit})
	room := must(r.Headroom())
	r.root(blob.WithLength(int(room)))
	if left := must(r.Headroom()); room < roomLimit*7/10 || left != 0 {
		t.Errorf("%v, and then %v", room, left)
	}
	r.PopRoot()
	if r.collect(stats.OpFull); must(r.Headroom()) != room {
		t.Errorf("%v came back of %v", must(r.Headroom()), room)
	}
}

func TestARefusalIsPutOffOnlyWhileFinalizersAreDue(t *testing.T) {
	asked := 0
	r := run(t, tenure.Config{Limit: roomLimit, NearLimit: func(stats.Refusal) stats.Bytes { asked++; return 0 }})
	half := blob.WithLength(int(roomLimit / 2))
	expect := func(want error, refusals int) {
		t.Helper()
		if _, err := r.New(half); !errors.Is(err, want) || asked != refusals || int(r.counters().Counts.Refusals) != refusals {
			t.Fatalf("got %v, and %d refusals; want %v, and %d", err, asked, want, refusals)
		}
	}
	r.PushRoot(must(r.AddFinalizer(must(r.New(half)))).Value())
	r.DeferRefusals(true)
	expect(tenure.ErrOutOfMemory, 1)
	r.PopRoot()
	expect(raw.ErrFinalizersDue, 1)
	r.DeferRefusals(false)
	expect(tenure.ErrOutOfMemory, 2)
	r.NextFinalizable()
	expect(nil, 2)
}
