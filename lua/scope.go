package lua

import (
	"math"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// scope is a stretch of the thread's root stack, from base up to the next scope's.
type scope struct {
	serial uint64
	base   raw.Root
}

// Scope runs body, and then ends the life of every Value that the state gave out meanwhile.
func (s *State) Scope(body func() error) error {
	if err := s.enter(); err != nil {
		return err
	}
	depth, n, serial := s.depth, len(s.scopes), s.lastScope+1
	if n < maxScopes/2 {
		s.openScope()
	}
	s.vm.LeaveAndUnlock()
	defer func() {
		s.reclaim(depth)
		if n < len(s.scopes) && s.scopes[n].serial == serial && s.unpark() == nil {
			s.closeScopes(n)
			s.vm.Leave()
		}
		s.thread.Unlock()
	}()
	return body()
}

// openScope gives what closeScopes takes.
func (s *State) openScope() int {
	s.lastScope++
	s.scopes = append(s.scopes, scope{s.lastScope, s.thread.NextRoot()})
	return len(s.scopes) - 1
}

func (s *State) closeScopes(n int) {
	s.thread.TruncateRoots(s.scopes[n].base)
	s.scopes = s.scopes[:n]
}

// wrap gives v to the host, in the innermost scope. It never collects. A failure of the try around
// it takes the root away, so nothing that can fail may follow it there.
func (s *State) wrap(v vm.Value) Value {
	if v.IsInt() {
		return s.adopt(Int(v.Int()))
	}
	return s.wrapOther(v)
}

func (s *State) wrapOther(v vm.Value) Value {
	t := types[s.vm.Type(v)]
	switch {
	case v.IsFloat():
		return s.adopt(heldFloat(v.Float()))
	case t == TypeBoolean:
		return s.adopt(Bool(v == vm.True))
	case !v.IsRef():
		return Value{word: uint64(v), place: placeOf(t, formBits, 0, 0)}
	case t == TypeNumber:
		n, _ := s.vm.AsInt(v)
		return s.adopt(Int(n))
	}
	depth := len(s.scopes) - 1
	return Value{state: s, word: s.scopes[depth].serial, place: placeOf(t, formScoped, depth, int(s.thread.PushRoot(v)))}
}

// open gives the bare value of v, or aborts with the host's mistake. May collect if v is plain.
func (s *State) open(v Value) vm.Value {
	switch v.form() {
	case formScoped:
		if s.isInScope(&v) {
			return s.thread.Root(raw.Root(v.index()))
		}
	case formBits:
		return vm.Value(v.word)
	case formInt:
		return s.vm.Int(int64(v.word))
	case formFloat:
		return vm.Float(math.Float64frombits(v.word))
	case formText:
		return s.vm.Strings().New(v.plainText())
	}
	bare, err := s.lookUp(v)
	if err != nil {
		s.vm.Abort(err)
	}
	return bare
}

func (s *State) lookUp(v Value) (vm.Value, error) {
	switch {
	case v.state != s:
		return vm.Nil, ErrForeignState
	case v.form() == formKept:
		return s.loadKept(Kept{v.index(), v.word})
	case !s.isInScope(&v):
		return vm.Nil, ErrScopeClosed
	}
	return s.thread.Root(raw.Root(v.index())), nil
}

// push pushes v, for which there must be room. May collect.
func (s *State) push(v Value) { s.vm.Push(s.open(v)) }

// pushAll pushes any number of values, after at most four that the caller has pushed. May collect.
func (s *State) pushAll(values []Value) {
	if len(values) > vm.NativeSlots/2 && !s.vm.Reserve(len(values)) {
		s.vm.Errorf("stack overflow (too many values)")
	}
	for i := range values {
		if bare, ok := values[i].bare(); ok {
			s.vm.Push(bare)
		} else {
			s.push(values[i])
		}
	}
}

// pushCallQuickly pushes a function and a few arguments, if all are alive and need no allocation.
// It raises nothing, and otherwise reports false, having pushed none.
func (s *State) pushCallQuickly(function *Value, args []Value) bool {
	free := s.vm.FreeSlots()
	if free == nil || len(args) >= len(free) {
		return false
	}
	var err error
	if function.form() == formScoped && s.isInScope(function) {
		free[0] = s.thread.Root(raw.Root(function.index()))
	} else if free[0], err = s.lookUp(*function); err != nil {
		return false
	}
	for i := range args {
		switch v := &args[i]; {
		case v.form() == formInt && raw.FitsInt(int64(v.word)):
			free[i+1] = raw.Int(int64(v.word))
		case v.form() == formScoped && s.isInScope(v):
			free[i+1] = s.thread.Root(raw.Root(v.index()))
		case v.form() == formBits:
			free[i+1] = vm.Value(v.word)
		case v.form() == formFloat:
			free[i+1] = vm.Float(math.Float64frombits(v.word))
		default:
			return false
		}
	}
	s.vm.Extend(1 + len(args))
	return true
}

func (s *State) isInScope(v *Value) bool {
	return v.state == s && v.depth() < len(s.scopes) && s.scopes[v.depth()].serial == v.word
}

// maxSpare is how many Values are allocated at once, for the results of calls to come.
const maxSpare = 32

// popResults gives the values above a slot to the host.
func (s *State) popResults(below vm.Slot) []Value {
	bare := s.vm.Slots()[below:]
	n := len(bare)
	if n == 0 {
		return nil
	}
	if n > len(s.spare) {
		s.spareSize = min(2*s.spareSize+1, maxSpare)
		s.spare = make([]Value, max(n, s.spareSize))
	}
	results := s.spare[:n:n]
	if s.spare = s.spare[n:]; len(s.spare) == 0 {
		s.spare = nil
	}
	s.wrapAll(results, bare)
	s.vm.Extend(-n)
	return results
}

func (s *State) wrapAll(dst []Value, bare []vm.Value) {
	for i, v := range bare {
		if v.IsInt() {
			dst[i] = s.adopt(Int(v.Int()))
		} else {
			dst[i] = s.wrapOther(v)
		}
	}
}
