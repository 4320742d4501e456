package lua

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tenure/tenure/lua/internal/persist"
)

// Errors of saved states, for errors.Is.
var (
	// ErrNotSaveable is a state that holds something which no file can. The message has the path to it.
	ErrNotSaveable = persist.ErrNotSaveable
	// ErrNotRestorable is a file that is damaged, is of a later release, or does not go with the Options: it has
	// a name that Names lacks, or Compat is set and it was saved without.
	ErrNotRestorable = persist.ErrNotRestorable
)

// Save writes the state, for Restore to read in any process and in any later release: all that its scripts can reach,
// its tasks and its kept values. It runs no script and takes no steps, and the state stays as it was. After an error,
// what has been written is of no use.
//
// Go functions and classes need their Options.Names. A Go function of the state gets ErrBusy.
func (s *State) Save(ctx context.Context, w io.Writer) error {
	if ctx.Err() != nil {
		return contextError(ctx)
	}
	return s.do(func() {
		if s.depth > 0 {
			s.vm.Abort(ErrBusy)
		}
		if err := persist.Save(ctx, s.vm, guardedWriter{w}, s.source()); err != nil {
			s.vm.Abort(orContextError(ctx, err))
		}
	})
}

func orContextError(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return contextError(ctx)
	}
	return err
}

func (s *State) source() *persist.Source {
	names := &namer{names: s.options.Names}
	source := &persist.Source{Steps: int64(s.steps), NameOf: names.nameOf, DataOf: dataOf}
	for _, k := range s.kept.inOrder() {
		entry := s.kept.entries[k.index]
		source.Kept = append(source.Kept, persist.Named{Name: entry.name, Handle: entry.handle})
	}
	for _, entry := range s.classes {
		if name, ok := names.find(entry.class); ok {
			source.Classes = append(source.Classes, persist.Named{Name: name, Handle: entry.meta})
		}
	}
	for _, t := range s.orderedTasks() {
		source.Tasks = append(source.Tasks, persist.Task{Innermost: t.handle, Burnt: t.burnt})
	}
	return source
}

// Save is State.Save for a fresh clone. To have a Template again, call Template on what Restore gives.
func (t *Template) Save(ctx context.Context, w io.Writer) error {
	if t == nil || t.image == nil {
		return errNoTemplate
	}
	options := t.options
	options.Heap.Budget = nil // a template is outside it
	s, err := t.newClone(options)
	if err != nil {
		return err
	}
	return cmp.Or(s.Save(ctx, w), s.discard())
}

// discard closes a state that has run no script, and so has no file open, without its finalizers.
func (s *State) discard() error {
	s.closed = true
	defer s.vm.Retire()
	return s.heap.Close()
}

// Restore makes a state from what Save wrote, and runs no script. It reads no byte past the end of that. The caller
// must Close the state, and finds its calls with Tasks and its values with Kept.
//
// The options are as for New. A state that was saved in compat mode stays in it, and Compat is an error for any other.
// The limit holds from the start, and what is not granted is nil, whatever the saved state had. r need not be trusted:
// see docs/saving.md.
func Restore(ctx context.Context, r io.Reader, options Options) (*State, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	file, err := persist.Open(ctx, guardedReader{r})
	if err != nil {
		return nil, orContextError(ctx, err)
	}
	defer file.Close()
	if options.Compat && !file.IsCompat() {
		return nil, fmt.Errorf("%w: it was not saved in compat mode, and cannot change to that", ErrNotRestorable)
	}
	options.Compat, options.Converters = file.IsCompat(), slices.Clone(options.Converters)
	machine, heap, err := file.NewMachine(options.Heap, options.forLibrary().Grants)
	if err != nil {
		return nil, err
	}
	s := newState(machine, heap, &options)
	err = s.do(func() {
		if err := file.Restore(machine, options.forLibrary(), &binder{ctx: ctx, state: s}); err != nil {
			machine.Abort(err)
		}
	})
	if err != nil {
		return nil, errors.Join(orContextError(ctx, err), s.discard())
	}
	return s, nil
}
