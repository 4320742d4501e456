package scenarios

import (
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

func TestImageWithAnotherThreadsContext(t *testing.T) {
	_, th := rawHeap(t, tenure.Config{Limit: 8 * tenure.MiB})
	other := must(th.Spawn("other"))
	th.Park()
	check(other.Unpark())
	other.SetCurrent(must(other.NewContext()))
	other.SetSpecial(0, other.Current().Value())
	other.Park()
	check(th.Unpark())
	img, err := th.Image()
	if err != nil {
		return // refusing is right
	}
	h := must(img.NewHeap(tenure.Config{}, nil))
	defer func() { _ = h.Close() }()
	c := must(raw.NewThread(h, "copy"))
	defer func() { _ = c.Close() }()
	check(c.Unpark())
	text := must(c.New(blobs.WithLength(5)))
	copy(c.Bytes(text), "hello")
	c.Context(c.Special(0).Ref()).SetLocal(0, text.Value())
	c.Remember(c.Special(0).Ref())
	check(c.Collect(stats.OpNursery))
	copy(c.Bytes(must(c.New(blobs.WithLength(5)))), "WRONG")
	if got := string(c.Bytes(c.Context(c.Special(0).Ref()).Local(0).Ref())); got != "hello" {
		t.Errorf("the context's local reads %q", got)
	}
}

func TestSmallImageFitsASmallLimit(t *testing.T) {
	_, th := rawHeap(t, tenure.Config{Limit: 64 * tenure.MiB})
	th.PushRoot(must(th.New(blobs.WithLength(20 << 20))).Value())
	kept := must(th.New(blobs.WithLength(300 << 10)))
	copy(th.Bytes(kept), "hello")
	th.SetSpecial(0, kept.Value())
	th.PopRoot()
	img := must(th.Image())
	for range 2 { // the second takes a pooled mapping
		h, err := img.NewHeap(tenure.Config{Limit: 8 * tenure.MiB, Verify: true}, nil)
		if err != nil {
			t.Fatalf("an image of %v: %v", img.Size(), err)
		}
		c := must(raw.NewThread(h, "copy"))
		check(c.Unpark())
		must(c.New(blobs.WithLength(300 << 10)))
		check(c.Collect(stats.OpCompact))
		if got := string(c.Bytes(c.Special(0).Ref())[:5]); got != "hello" {
			t.Errorf("the copy reads %q", got)
		}
		check(c.Close())
		check(h.Close())
	}
}
