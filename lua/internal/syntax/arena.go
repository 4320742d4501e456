package syntax

import "github.com/tenure/tenure/lua/internal/bytecode"

const (
	pageSize = 32
	// blockPages is how many pages an arena makes at a time, and can give back, once it has so many.
	blockPages = 32
)

// Arena is a sequence that grows without moving its elements or making garbage of them.
// Indexes start at 1.
type Arena[ID ~int32, T any] struct {
	pages  []*[pageSize]T
	blocks [][][pageSize]T
	last   ID
}

// At returns the element with the given index.
func (a *Arena[ID, T]) At(id ID) *T { return &a.pages[uint32(id)/pageSize][uint32(id)%pageSize] }

// Last returns the index of the newest element, or 0.
func (a *Arena[ID, T]) Last() ID { return a.last }

// Add appends an element and returns its index.
func (a *Arena[ID, T]) Add(budget *bytecode.Budget, element T) ID {
	a.last++
	if int(a.last)/pageSize == len(a.pages) {
		a.grow(budget)
	}
	*a.At(a.last) = element
	return a.last
}

// Truncate drops the elements after last, and keeps their memory for reuse.
func (a *Arena[ID, T]) Truncate(last ID) { a.last = last }

// Release is Truncate that gives back most of that memory.
func (a *Arena[ID, T]) Release(budget *bytecode.Budget, last ID) {
	a.last = last
	for n := len(a.blocks); n > 0 && int(last)/pageSize < len(a.pages)-2*blockPages; n-- {
		bytecode.Recycle(budget, a.blocks[n-1])
		a.blocks, a.pages = a.blocks[:n-1], a.pages[:len(a.pages)-blockPages]
	}
}

func (a *Arena[ID, T]) grow(budget *bytecode.Budget) {
	if len(a.pages) < blockPages {
		a.pages = bytecode.Append(budget, a.pages, bytecode.New[[pageSize]T](budget))
		return
	}
	block := bytecode.Make[[pageSize]T](budget, blockPages)
	a.blocks = bytecode.Append(budget, a.blocks, block)
	for i := range block {
		a.pages = bytecode.Append(budget, a.pages, &block[i])
	}
}
