package lua

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Template is a copy of a state, in Go memory. It never changes, needs no closing, and any number of
// goroutines may make clones of it at once. Clones share no Lua value, and each seeds math.random anew.
type Template struct {
	image    *vm.Image
	options  Options
	kept     keptTable
	classes  []classEntry
	userdata map[*userdata]*userdata // the image's, and the copy that clones start from
	charged  stats.Bytes
	warnings bool
	tasks    []taskRecord
}

// Template copies the state as it is: its globals, its loaded modules, its coroutines, its tasks and its
// kept values. The state stays usable. It fails with ErrNotCloneable, and the class's name, if the state
// holds a userdata that is neither shared nor has a clone hook, or an open file.
func (s *State) Template() (t *Template, err error) {
	err = s.do(func() {
		if s.depth > 0 {
			s.vm.Abort(ErrBusy)
		}
		image, err := s.vm.Image()
		if err != nil {
			s.vm.Abort(err)
		}
		t = &Template{image, s.options, s.kept.clone(), s.classes, map[*userdata]*userdata{}, s.charged, s.env.Warnings, nil}
		for _, task := range s.orderedTasks() {
			t.tasks = append(t.tasks, task.taskRecord)
		}
	})
	if err != nil {
		return nil, err
	}
	heap, err := s.heap.Stats(stats.WantMemory)
	t.options.Heap.Limit = heap.Memory.Limit // it may have moved
	t.image.EachHost(func(host any) {
		if err == nil {
			err = t.adopt(host)
		}
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// adopt takes the template's own copy of a host value, since the state may go on to change it.
func (t *Template) adopt(host any) (err error) {
	u, ok := host.(*userdata)
	switch {
	case !ok:
		_, err = t.cloneHost(host)
	case !u.class.canClone():
		err = fmt.Errorf("%w of class %s: set its Shared or its Clone", ErrNotCloneable, u.class.name())
	default:
		t.userdata[u], err = u.class.clone(u)
	}
	return err
}

func (t *Template) cloneHost(host any) (any, error) {
	switch host := host.(type) {
	case *vm.Native:
		return host, nil
	case *userdata:
		return host.class.clone(t.userdata[host])
	}
	clone, known, err := stdlib.CloneHost(host)
	if !known {
		return nil, fmt.Errorf("%w of type %T", ErrNotCloneable, host)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotCloneable, err)
	}
	return clone, nil
}

// Size gives the bytes that the template holds, and that each clone starts with.
func (t *Template) Size() stats.Bytes { return t.image.Size() }

// CloneOptions holds what may differ between the clones of a template. Each field is as in Options
// or tenure.Config, and one that is zero stays as it was in the template's state. So clones that
// set no Stdout, or no Host, share that state's, and may use it at once.
type CloneOptions struct {
	// Limit may be as high as the ceiling of the template's heap.
	Limit          stats.Bytes
	Budget         *tenure.Budget
	NearLimit      func(stats.Refusal) stats.Bytes
	OnRefusal      func(*tenure.Heap, *stats.Refusal)
	MaxSteps       Steps
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Host           any
}

func (c *CloneOptions) over(o Options) Options {
	o.Heap.Limit, o.Heap.Budget = cmp.Or(c.Limit, o.Heap.Limit), cmp.Or(c.Budget, o.Heap.Budget)
	o.MaxSteps, o.Host = cmp.Or(c.MaxSteps, o.MaxSteps), cmp.Or(c.Host, o.Host)
	o.Stdin, o.Stdout, o.Stderr = cmp.Or(c.Stdin, o.Stdin), cmp.Or(c.Stdout, o.Stdout), cmp.Or(c.Stderr, o.Stderr)
	if c.NearLimit != nil {
		o.Heap.NearLimit = c.NearLimit
	}
	if c.OnRefusal != nil {
		o.OnRefusal = c.OnRefusal
	}
	return o
}

// New makes a state that starts as the template is. The caller must Close it.
func (t *Template) New(options CloneOptions) (*State, error) {
	if t == nil || t.image == nil {
		return nil, errNoTemplate
	}
	return t.newClone(options.over(t.options))
}

var errNoTemplate = fmt.Errorf("%w: a Template comes from State.Template", ErrWrongType)

func (t *Template) newClone(o Options) (*State, error) {
	heap, err := t.image.NewHeap(o.Heap, t.cloneHost)
	if err != nil {
		return nil, err
	}
	machine, err := t.image.Restore(heap)
	if err != nil {
		return nil, errors.Join(err, heap.Close())
	}
	s := newState(machine, heap, &o)
	s.kept, s.classes, s.charged, s.env.Warnings = t.kept.clone(), t.classes, t.charged, t.warnings
	if len(t.tasks) == 0 {
		return s, nil
	}
	err = s.do(func() {
		for _, record := range t.tasks {
			s.adoptTask(record)
		}
	})
	if err != nil {
		return nil, errors.Join(err, heap.Close())
	}
	return s, nil
}
