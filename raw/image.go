package raw

import (
	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

// Image is an immutable copy of a heap, in Go memory, from which any goroutine can make new heaps.
// Each has the same objects, special objects, handles and identities.
type Image struct{ core *gc.Image }

// Image compacts the heap and copies it. It fails if an object is pinned, or if any thread has a
// current or a spare context. Threads and their roots are not copied. May collect.
func (t *Thread) Image() (*Image, error) {
	img, err := t.core.Image()
	if err != nil {
		return nil, err
	}
	return &Image{img}, nil
}

// Size gives the bytes that the image holds.
func (img *Image) Size() stats.Bytes { return img.core.Size() }

// EachHost visits the Go values of the image's host objects.
func (img *Image) EachHost(visit func(v any)) { img.core.EachHost(visit) }

// NewHeap makes a copy. Its ceiling and its largest nursery are the original's, whatever config
// says. cloneHost gives the copy's Go value for that of each host object.
func (img *Image) NewHeap(config tenure.Config, cloneHost func(v any) (any, error)) (*tenure.Heap, error) {
	h, err := img.core.NewHeap(bridge.Config(config), cloneHost)
	return (*tenure.Heap)(h), err
}
