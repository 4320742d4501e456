package stats

// Space is a part of the heap. The numbers are stable.
type Space uint8

// The five spaces.
const (
	Nursery Space = iota
	Aging
	Tenured
	Large
	Code
)

// String gives the space's name: nursery, aging, tenured, large or code.
func (s Space) String() string { return name(s, "nursery", "aging", "tenured", "large", "code") }

// Room says how full each space is.
type Room struct {
	Nursery, Aging YoungRoom // Aging is the half in use
	Tenured, Code  OldRoom
	Large          LargeRoom

	Cards, Decks, MarkStack Bytes

	Committed Bytes // all that counts against the limit
	Limit     Bytes
}

// YoungRoom describes a space that is filled by bumping a pointer.
type YoungRoom struct {
	Size, Occupied, Free Bytes
}

// OldRoom describes a space that is managed by free lists.
type OldRoom struct {
	Size, Occupied, Free Bytes
	LargestFree          Bytes
	FreeBlocks           int
}

// LargeRoom describes the objects that have whole pages to themselves.
type LargeRoom struct {
	Objects  int
	Size     Bytes // of their pages
	Occupied Bytes
}

// Generations gives the bytes of the objects in generations 0, 1 and 2, large objects included.
func (r Room) Generations() [3]Bytes {
	return [3]Bytes{r.Nursery.Occupied, r.Aging.Occupied, r.Tenured.Occupied + r.Code.Occupied + r.Large.Occupied}
}

// Occupied gives the bytes of all objects, counting the dead that are not yet collected.
func (r Room) Occupied() Bytes {
	g := r.Generations()
	return g[0] + g[1] + g[2]
}
