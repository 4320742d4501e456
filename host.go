package tenure

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// maxCharge is above every ceiling, and far enough from overflow for the limit's arithmetic.
const maxCharge = 1 << 58

func chargeOf(n stats.Bytes) object.Size {
	if n < 0 {
		panic(mistake(ErrBadIndex, "a charge of %v", n))
	}
	return object.Size(min(n, maxCharge))
}

// NewHost makes an object that stands for a Go value. When it dies the Go value is let go, and charge
// stops counting against the limit. Its tail holds slots, for At and SetAt: what the Go value needs
// from the heap belongs there, since a Handle would keep a cycle alive for ever. May collect.
func (s Scope) NewHost(goValue any, charge stats.Bytes, slots int) (Value, error) {
	if slots < 0 {
		panic(mistake(ErrBadIndex, "%d slots", slots))
	}
	t := s.hold()
	defer t.release()
	obj, err := t.allocate(hostHeader, slots)
	if err != nil {
		return Value{}, err
	}
	return t.adopt(t.core.AttachHost(obj, goValue, chargeOf(charge)))
}

// Host gives the Go value of a host object.
func (v Value) Host() any {
	t, obj, h := v.hold()
	defer t.release()
	expect(h, hostHeader)
	return t.core.Host(obj)
}

// Charge is Go memory that counts against a heap's limit.
type Charge struct {
	handle Handle // holds the amount, and tells whether it has been released
}

// Charge counts n bytes against the limit until Release, or fails like an allocation. The name is
// for the profiler. May collect.
func (s Scope) Charge(n stats.Bytes, name string) (Charge, error) {
	t := s.hold()
	defer t.release()
	if err := t.core.Charge(chargeOf(n)); err != nil {
		return Charge{}, t.after(err)
	}
	handle := t.keep(object.Int(int64(n)), name)
	t.core.MarkCharge(t.bare(handle))
	return Charge{handle}, nil
}

// Release takes the charge back. May collect.
func (c Charge) Release(s Scope) error {
	t := s.hold()
	defer t.release()
	return t.after(t.core.Uncharge(object.Size(t.take(c.handle, ErrReleased).Int())))
}
