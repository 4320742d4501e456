package vm

import (
	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

// Image is a copy of an idle state, from which any goroutine can make more.
type Image struct {
	*raw.Image
	collector collector
	dispatch  DispatchStats
	dialect   Dialect
}

// Image copies the state, which must not be running any function. May collect.
func (s *State) Image() (*Image, error) {
	s.Debug().dropDecoded()
	s.Coroutines().leaveContext()
	s.t.SetCurrent(0)
	heap, err := s.t.Image()
	s.Coroutines().enterContext(s.specials[specialMain])
	if err != nil {
		return nil, err
	}
	return &Image{heap, s.collector, s.dispatch, s.Dialect}, nil
}

// Restore gives the state in heap, which img.NewHeap made. It is parked.
func (img *Image) Restore(heap *tenure.Heap) (*State, error) {
	s, err := newState(heap)
	if err != nil {
		return nil, err
	}
	s.Dialect = img.dialect
	s.collector, s.dispatch, s.rootShape = img.collector, img.dispatch, s.specials[specialRootShape]
	s.Coroutines().enterContext(s.specials[specialMain])
	s.Leave()
	return s, nil
}
