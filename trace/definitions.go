package trace

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tenure/tenure/stats"
)

// The definitions of each sort are numbered from 1, in the order of their records. Zero means none.
type (
	// FunctionID names a Function.
	FunctionID uint32
	// TypeID names a Type.
	TypeID uint32
	// StackID names a Stack.
	StackID uint32
)

// Function is one frame of a stack: a function of the guest, at a line.
type Function struct {
	ID        FunctionID
	Name      string
	File      string
	Line      int // being executed; 0 if unknown
	FirstLine int // of its definition; 0 if unknown
}

// Location gives "file:line", or as much of it as is known.
func (f Function) Location() string {
	if f.File == "" || f.Line == 0 {
		return f.File
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// Type is a type of object, by the name that the guest knows.
type Type struct {
	ID    TypeID
	Name  string
	Array bool // its objects vary in size
	// Part marks what the guest does not see as an object, such as a table's hash part or a
	// coroutine's stack. Its bytes belong with the object that refers to it.
	Part bool
}

// Stack is an allocation site: a type, and the calls that led to it.
type Stack struct {
	ID        StackID
	Type      TypeID
	Size      stats.Bytes  // of each object, or 0 where it varies
	Functions []FunctionID // innermost first
	Truncated bool         // outer calls are left out
}

// Definitions keeps the definitions among the records that it is given. The zero value is ready.
type Definitions struct {
	Functions []Function // Functions[0] has ID 1, and so on
	Types     []Type
	Stacks    []Stack
}

// Write keeps r if it is a definition, and checks that any id in r has been defined.
func (d *Definitions) Write(r Record) error {
	switch r := r.(type) {
	case *Function:
		return define(&d.Functions, *r, r.ID, "function")
	case *Type:
		return define(&d.Types, *r, r.ID, "type")
	case *Stack:
		if err := d.checkFunctions(r.Functions); err != nil {
			return err
		}
		if err := defined(d.Types, r.Type, "type"); err != nil {
			return err
		}
		stack := *r
		stack.Functions = slices.Clone(r.Functions)
		return define(&d.Stacks, stack, r.ID, "stack")
	case *Allocation:
		return defined(d.Stacks, r.Stack, "stack")
	case *SiteTotal:
		return defined(d.Stacks, r.Stack, "stack")
	case *Object:
		if r.Stack != 0 {
			if err := defined(d.Stacks, r.Stack, "stack"); err != nil {
				return err
			}
		}
		return defined(d.Types, r.Type, "type")
	case *Refusal:
		return d.checkFunctions(r.Functions)
	case *TimeSample:
		return d.checkFunctions(r.Functions)
	}
	return nil
}

func (d *Definitions) checkFunctions(ids []FunctionID) error {
	for _, id := range ids {
		if err := defined(d.Functions, id, "function"); err != nil {
			return err
		}
	}
	return nil
}

func define[T any, ID ~uint32](list *[]T, item T, id ID, what string) error {
	if int64(id) != int64(len(*list))+1 {
		return fmt.Errorf("%s %d is defined where %d is due", what, id, len(*list)+1)
	}
	*list = append(*list, item)
	return nil
}

func defined[T any, ID ~uint32](list []T, id ID, what string) error {
	if id == 0 || int64(id) > int64(len(list)) {
		return fmt.Errorf("%s %d is used but not defined", what, id)
	}
	return nil
}

func lookUp[T any, ID ~uint32](list []T, id ID) (item T) {
	if id != 0 && int64(id) <= int64(len(list)) {
		item = list[id-1]
	}
	return item
}

// Function gives a definition, or the zero value if there is none.
func (d *Definitions) Function(id FunctionID) Function { return lookUp(d.Functions, id) }

// Type gives a definition, or the zero value if there is none.
func (d *Definitions) Type(id TypeID) Type { return lookUp(d.Types, id) }

// Stack gives a definition, or the zero value if there is none.
func (d *Definitions) Stack(id StackID) Stack { return lookUp(d.Stacks, id) }

// Frames gives a stack's functions, innermost first.
func (d *Definitions) Frames(id StackID) []Function { return d.functionsOf(d.Stack(id).Functions) }

func (d *Definitions) functionsOf(ids []FunctionID) []Function {
	frames := make([]Function, len(ids))
	for i, function := range ids {
		frames[i] = d.Function(function)
	}
	return frames
}

// Location gives the "file:line" of a stack's innermost frame that has a file, or "".
func (d *Definitions) Location(id StackID) string {
	for _, function := range d.Stack(id).Functions {
		if f := d.Function(function); f.File != "" {
			return f.Location()
		}
	}
	return ""
}

func (f *Function) code(c *codec) {
	number(c, &f.ID)
	c.text(&f.Name)
	c.text(&f.File)
	number(c, &f.Line)
	number(c, &f.FirstLine)
}

func (t *Type) code(c *codec) {
	number(c, &t.ID)
	c.text(&t.Name)
	c.flags(&t.Array, &t.Part)
}

func (s *Stack) code(c *codec) {
	number(c, &s.ID)
	number(c, &s.Type)
	number(c, &s.Size)
	c.functions(&s.Functions)
	c.flags(&s.Truncated)
}
