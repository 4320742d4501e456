package syntax

import "github.com/tenure/tenure/lua/internal/bytecode"

const (
	pageSize = 32
	// blockPages is how many pages an arena makes at a time, and can give back, once it has so many.
	blockPages = 32
	blockSize  = blockPages * pageSize
)

// Arena is a sequence that grows without moving its elements or making garbage of them.
// Indexes start at 1.
type Arena[ID ~int32, T any] struct {
	pages    []*[pageSize]T
	blocks   [][][pageSize]T
	last     ID
	hasHoles bool // Forget has given a block back
}

// At returns the element with the given index.
func (a *Arena[ID, T]) At(id ID) *T { return &a.pages[uint32(id)/pageSize][uint32(id)%pageSize] }

// Last returns the index of the newest element, or 0.
func (a *Arena[ID, T]) Last() ID { return a.last }

// Add appends an element and returns its index.
func (a *Arena[ID, T]) Add(budget *bytecode.Budget, element T) ID {
	*a.Extend(budget) = element
	return a.last
}

// Extend appends an element of any value.
func (a *Arena[ID, T]) Extend(budget *bytecode.Budget) *T {
	if a.last++; int(a.last)/pageSize == len(a.pages) {
		a.grow(budget)
	}
	return a.At(a.last)
}

// Truncate drops the elements after last, and keeps their memory for reuse.
func (a *Arena[ID, T]) Truncate(last ID) { a.last = last }

// Release is Truncate that gives back all but a block of that memory. It must drop all that is forgotten.
func (a *Arena[ID, T]) Release(budget *bytecode.Budget, last ID) {
	kept := int(last)/blockSize + 1
	if a.hasHoles {
		kept--
	}
	for ; len(a.blocks) > kept; a.blocks = a.blocks[:len(a.blocks)-1] {
		bytecode.Recycle(budget, a.blocks[len(a.blocks)-1])
		a.pages = a.pages[:len(a.pages)-blockPages]
	}
	a.last, a.hasHoles = last, false
}

// Forget may give back the memory of elements that lie strictly between two.
func (a *Arena[ID, T]) Forget(budget *bytecode.Budget, after, before ID) {
	// Block i starts at the element (i+1)*blockSize.
	for i := int(before)/blockSize - 2; i >= int(after)/blockSize && a.blocks[i] != nil; i-- {
		bytecode.Recycle(budget, a.blocks[i])
		a.blocks[i], a.hasHoles = nil, true
	}
}

// HasHoles reports whether Forget has given anything back since the last Release.
func (a *Arena[ID, T]) HasHoles() bool { return a.hasHoles }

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
