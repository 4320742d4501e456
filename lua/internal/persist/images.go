package persist

import (
	"errors"
	"sync"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// Opening the libraries takes ten times as long as copying a state that has them, and longer than restoring a small
// file does. So the process keeps an image of a new state for each of the last few settings that it has restored to.

// edition is what decides the library of a new state.
type edition struct {
	grants stdlib.Grant
	compat bool
}

func editionOf(s *vm.State) edition { return edition{stdlib.Grant(s.Grants), s.Compat} }

// imageKey has all that a copy takes from its image.
type imageKey struct {
	edition
	limit, ceiling, nursery stats.Bytes // the first only where it decides the second
}

// image is a new state. It also holds a list of its library's objects, until a restore lets that go.
type image struct {
	*vm.Image
	objects raw.Handle
}

const maxImages = 32

var stock = struct {
	sync.Mutex
	libraries map[edition]*library
	images    map[imageKey]*image
}{libraries: map[edition]*library{}, images: map[imageKey]*image{}}

// withNewState runs use on a state that has only its libraries.
func withNewState(e edition, config tenure.Config, use func(*vm.State) error) error {
	heap, err := tenure.New(config)
	if err != nil {
		return err
	}
	s, err := vm.New(heap)
	if err == nil {
		defer s.Retire()
		stdlib.Install(s, new(stdlib.Env))
		err = s.Enter()
	}
	if err != nil {
		return errors.Join(err, heap.Close())
	}
	failure := s.TryAsHost(nil, func() {
		stdlib.Open(s, stdlib.Options{Grants: e.grants, Compat: e.compat, IgnoreEnvironment: true})
		err = use(s)
	})
	if s.Leave(); failure != nil && failure.Refusal != nil {
		err = failure.Refusal
	} else if failure != nil {
		err = failure.Aborted
	}
	return errors.Join(err, heap.Close())
}

func libraryOf(e edition) *library {
	stock.Lock()
	defer stock.Unlock()
	if stock.libraries[e] == nil {
		if err := withNewState(e, tenure.Config{Limit: tenure.MiB, Ceiling: tenure.MiB}, func(s *vm.State) error {
			stock.libraries[e] = describeLibrary(s.Saving())
			return nil
		}); err != nil {
			fail(err)
		}
	}
	return stock.libraries[e]
}

func imageOf(e edition, config tenure.Config) (img *image, err error) {
	key := imageKey{edition: e, ceiling: config.Ceiling, nursery: config.Nursery}
	if config.Ceiling == 0 {
		key.limit = config.Limit
	}
	stock.Lock()
	img = stock.images[key]
	if stock.Unlock(); img != nil {
		return img, nil
	}
	err = withNewState(e, tenure.Config{Limit: key.limit, Ceiling: key.ceiling, Nursery: key.nursery}, func(s *vm.State) (err error) {
		defer catch(&err)
		l := libraryOf(e)
		list := s.Tables().New(len(l.objects), 0)
		for i, v := range l.findIn(s.Saving(), new(workspace)).found {
			s.Saving().SetItem(list, i, v)
		}
		img = &image{objects: s.Thread().NewHandle(list, "library")}
		img.Image, err = s.Image()
		return err
	})
	if err != nil {
		return nil, err
	}
	stock.Lock()
	defer stock.Unlock()
	for other := range stock.images {
		if len(stock.images) >= maxImages {
			delete(stock.images, other)
		}
	}
	stock.images[key] = img
	return img, nil
}

// NewMachine makes the state that a file is to be restored into. It is parked, and has no Env yet.
func (f *File) NewMachine(config tenure.Config, grants stdlib.Grant) (*vm.State, *tenure.Heap, error) {
	image, err := imageOf(edition{grants, f.saved.compat}, config)
	if err != nil {
		return nil, nil, err
	}
	f.objects = image.objects
	heap, err := image.NewHeap(config, func(standardFile any) (any, error) { return standardFile, nil })
	if err != nil {
		return nil, nil, err
	}
	s, err := image.Restore(heap)
	if err != nil {
		return nil, nil, errors.Join(err, heap.Close())
	}
	return s, heap, nil
}
