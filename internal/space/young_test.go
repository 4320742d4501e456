package space

import (
	"testing"

	"github.com/tenure/tenure/internal/object"
)

func TestSizeThatFitsNoGapIsSearchedForOnce(t *testing.T) {
	const room, stride = 16 << 10, 64
	s, err := Reserve(Geometry{Ceiling: 1 << 20, Nursery: room})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Free() })
	s.Account.Limit = 1 << 20
	y := &s.Nursery
	y.Resize(room, false)
	all, _ := y.Claim(room, room)
	for a := all.Lo; a < all.Hi; a += stride {
		*s.Memory.Header(object.Ref(a)) = object.StackType.Header()
		s.Starts.Set(a)
	}
	y.Reset(true)
	fits := func(n size) bool { _, ok := y.Claim(n, n); return ok }
	if fits(stride) || !fits(stride-object.MinSize) {
		t.Fatal("only what is no larger than a gap may fit")
	}
	s.Starts.Clear(all) // a second search would now succeed
	if fits(stride) {
		t.Error("the residents were searched again")
	}
	if y.Reset(false); !fits(stride) {
		t.Error("the failure outlived a collection")
	}
}
