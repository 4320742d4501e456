package gc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// Image is an immutable copy of a heap, from which any goroutine can make more. References are
// offsets, so each means the same object in every copy, and so does each handle.
type Image struct {
	spaces           *space.Image
	ceiling, nursery stats.Bytes
	charged          size
	policy           policy

	specials   [SpecialCount]value
	handles    handleTable
	strings    stringTable
	finalizers finalizerTable
	hosts      hostTable
	identities identityTable
}

// Image compacts the heap and copies it. The threads' roots and contexts are not roots of a copy.
// May collect.
func (t *Thread) Image() (img *Image, err error) {
	h := t.heap
	err = t.exclusively(func() error {
		if slices.ContainsFunc(h.world.threads, func(t *Thread) bool { return t.Context != 0 || t.Spare != 0 }) {
			return errors.New("tenure: cannot copy a heap while a context is attached to a thread")
		}
		h.collect(request{op: stats.OpCompact, cause: stats.CauseRequested})
		if young := h.room().Generations(); young[0]+young[1] > 0 || len(h.pins.old) > 0 {
			return errors.New("tenure: cannot copy a heap that has pinned objects, or no room to promote its young ones")
		}
		for h.spaces.Shorten(&h.kit.strings.young.Vector, 0) {
		}
		img = &Image{
			spaces: h.spaces.Image(), ceiling: h.config.Ceiling, nursery: h.config.Nursery, charged: h.charged, policy: h.policy,
			specials: h.kit.specials, handles: h.handles.clone(), strings: h.kit.strings.clone(), finalizers: h.kit.finalizers.clone(),
			hosts: h.hosts.clone(), identities: h.identities.clone(),
		}
		return nil
	})
	return img, err
}

// Size gives the bytes that the image holds.
func (img *Image) Size() stats.Bytes { return stats.Bytes(img.spaces.Size()) }

// EachHost visits the Go values of the image's host objects.
func (img *Image) EachHost(visit func(any)) {
	img.hosts.each(func(_ int, slot *hostSlot) { visit(slot.value) })
}

// NewHeap makes a copy. Its ceiling and nursery are the image's, whatever config says. cloneHost
// gives the copy's Go value for each of the image's.
func (img *Image) NewHeap(config Config, cloneHost func(any) (any, error)) (*Heap, error) {
	hosts := img.hosts.clone()
	for i := range hosts.slots.len {
		var err error
		if hosts.slots.at(i).value, err = cloneHost(hosts.slots.at(i).value); err != nil {
			return nil, err
		}
	}
	config.Ceiling, config.Nursery = img.ceiling, img.nursery
	h, err := New(config)
	if err != nil {
		return nil, err
	}
	var refusal error
	_ = h.locked(func() { refusal = h.restore(img, hosts) }) // nobody else can have closed h
	if refusal != nil {
		return nil, errors.Join(fmt.Errorf("tenure: cannot copy a heap: %w", refusal), h.Close())
	}
	return h, nil
}

func (h *Heap) restore(img *Image, hosts hostTable) error {
	s, needed := h.spaces, img.spaces.Size()+img.charged
	if budget := h.config.Budget; budget != nil && budget.Available() < stats.Bytes(needed)+MinLimit {
		budget.reclaim(h, needed+size(MinLimit))
	}
	if !s.Restore(img.spaces) || !s.Account.Take(img.charged) {
		s.Wipe()
		return h.refusal(needed, s.Account.Struck)
	}
	h.charged, h.kit.specials, h.kit.strings, h.kit.finalizers = img.charged, img.specials, img.strings.clone(), img.finalizers.clone()
	h.handles, h.hosts, h.identities = img.handles.clone(), hosts, img.identities.clone()
	h.policy.paused, h.policy.fullFinalizes = img.policy.paused, img.policy.fullFinalizes
	h.startPolicy()
	return nil
}
