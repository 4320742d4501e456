package trace

import (
	"time"

	"github.com/tenure/tenure/stats"
)

// Reason says why a snapshot was taken.
type Reason uint8

// The reasons.
const (
	ReasonRequest Reason = iota // the host or the guest asked
	ReasonRefusal               // inside a refused request, before the error unwound
	ReasonExit                  // at the end of the program, with its outermost locals alive
)

// String gives the reason's name: request, refusal or exit.
func (r Reason) String() string { return name(r, "request", "refusal", "exit") }

// Snapshot opens a snapshot. All its Roots follow, then its Objects in any order, then a SnapshotEnd.
// It holds exactly the objects that strong references reach, and every reference is to one of them.
type Snapshot struct {
	Reason  Reason
	Time    time.Time
	Label   string // given with a request
	Limit   stats.Bytes
	Refusal stats.Refusal // for ReasonRefusal
}

// RootKind says what holds an object from outside the heap.
type RootKind uint8

// The kinds of root.
const (
	RootSpecial   RootKind = iota // a slot of the runtime's own, such as "registry"
	RootGlobals                   // the object whose fields are the guest's global variables
	RootCoroutine                 // a coroutine that is running; its locals are its references
	RootHandle                    // a persistent handle, by the name that the host gave it
	RootLocal                     // a scoped handle of the thread that Name names; Function is where that is
	RootTemporary                 // a value that the runtime holds for a moment
	RootPin                       // Name is the kind of pin
	RootFinalizer                 // an object that waits for its finalizer
	RootCharge                    // no object, but Charge bytes of Go memory that the host holds for the guest
)

// String gives the kind's name.
func (k RootKind) String() string {
	return name(k, "special", "globals", "coroutine", "handle", "local", "temporary", "pin", "finalizer", "charge")
}

// Root is one root of a snapshot. An object can have several.
type Root struct {
	Object   ObjectID
	Holder   RootKind
	Name     string
	Function string      // as "lookup (app.lua:12)", where known
	Charge   stats.Bytes // for RootCharge
}

// Object is one reachable object.
type Object struct {
	ID    ObjectID
	Type  TypeID
	Size  stats.Bytes
	Arena stats.Space
	// Stack is 0 unless the object is tracked. Weight is then as in Allocation, and otherwise Size.
	Stack  StackID
	Weight stats.Bytes
	// Charge is Go memory that counts against the limit until the object dies. Size leaves it out.
	Charge stats.Bytes
	// Label tells this object from others of its type, as "lookup (app.lua:12)" for a function.
	Label string
	// References holds the first MaxList at most. References records bring the rest.
	References []Reference
}

// References continues the references of the Object before it.
type References struct {
	References []Reference
}

// ReferenceKind says how the guest would name a reference.
type ReferenceKind uint8

// The kinds of reference. A path leaves out the internal ones: where it goes through an object whose
// type is a Part, either the reference to the part or the one from it has the guest's name.
const (
	RefInternal  ReferenceKind = iota // the runtime's own; Name may say which
	RefField                          // the field or the string key Name
	RefIndex                          // the element or the integer key Index
	RefEntry                          // the value under another sort of key, which Name describes
	RefKey                            // a key itself
	RefUpvalue                        // the captured variable Name, of the function that the holder's Label names
	RefLocal                          // the local variable Name, of Function
	RefTemporary                      // a value without a name on the stack of Function
	RefProperty                       // a link that the guest knows but that is no field, such as "metatable"
)

// String gives the kind's name.
func (k ReferenceKind) String() string {
	return name(k, "internal", "field", "index", "entry", "key", "upvalue", "local", "temporary", "property")
}

// Reference is an edge from one object to another. An ephemeron's value is a strong reference of its
// table if the key is reachable.
type Reference struct {
	To       ObjectID
	Kind     ReferenceKind
	Weak     bool // it retains nothing
	Name     string
	Index    int64
	Function string // as "lookup (app.lua:12)"
}

// SnapshotEnd closes a snapshot. One that lacks it is incomplete.
type SnapshotEnd struct {
	Objects            int64
	Bytes              stats.Bytes // the sum of their sizes
	UnreachableObjects int64       // dead, but not yet collected
	UnreachableBytes   stats.Bytes
}

func (s *Snapshot) code(c *codec) {
	number(c, &s.Reason)
	c.time(&s.Time)
	c.text(&s.Label)
	number(c, &s.Limit)
	c.refusal(&s.Refusal)
}

func (r *Root) code(c *codec) {
	c.object(&r.Object, &c.cursor)
	number(c, &r.Holder)
	c.name(&r.Name)
	c.name(&r.Function)
	number(c, &r.Charge)
}

func (o *Object) code(c *codec) {
	c.object(&o.ID, &c.cursor)
	number(c, &o.Type)
	number(c, &o.Size)
	number(c, &o.Arena)
	c.references(&o.References)
	number(c, &o.Stack)
	c.excess(&o.Weight, o.Size)
	c.name(&o.Label)
	number(c, &o.Charge)
}

func (r *References) code(c *codec) { c.references(&r.References) }

// A reference starts with its kind, above these bits.
const (
	refIsWeak = 1 << iota
	refHasName
	refHasIndex
	refHasFunction
	refKindShift = iota
)

func (r *Reference) head() uint16 {
	return uint16(r.Kind)<<refKindShift | bit(r.Weak, refIsWeak) |
		bit(r.Name != "", refHasName) | bit(r.Index != 0, refHasIndex) | bit(r.Function != "", refHasFunction)
}

func (c *codec) references(refs *[]Reference) {
	target, index := c.cursor, int64(0)
	for i := range list(c, refs) {
		r := &(*refs)[i]
		head := r.head()
		number(c, &head)
		if c.decoding {
			r.Kind, r.Weak = ReferenceKind(head>>refKindShift), head&refIsWeak != 0
			if uint16(r.Kind) != head>>refKindShift {
				c.fail("the kind of reference %d is out of range", head>>refKindShift)
			}
		}
		c.object(&r.To, &target)
		if head&refHasName != 0 {
			c.name(&r.Name)
		}
		if head&refHasIndex != 0 {
			c.difference(&r.Index, &index)
		}
		if head&refHasFunction != 0 {
			c.name(&r.Function)
		}
	}
}

func bit(set bool, mask uint16) uint16 {
	if set {
		return mask
	}
	return 0
}

func (e *SnapshotEnd) code(c *codec) {
	numbers(c, &e.Objects, &e.UnreachableObjects)
	numbers(c, &e.Bytes, &e.UnreachableBytes)
}
