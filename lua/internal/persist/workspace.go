package persist

import (
	"sync"

	"github.com/tenure/tenure/lua/internal/vm"
)

// workspace is all the Go memory that a small save or restore needs. It is reused, since Go's collector would otherwise
// take as long as the work. Each slice starts in one of these arrays, and leaves it if it must.
type workspace struct {
	blocks  [2][maxBlock + 4<<10]byte // with room for all that is written or read together with a block
	text    [256]byte
	entries [1024]entry
	numbers [1024]uint32
	pages   [16]page
	calls   [32]vm.CallOnStack
	found   [256]vm.Value
	intact  [256]bool
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// zeroes gives n elements, in room if they fit.
func zeroes[T any](room []T, n int) []T { return append(room[:0], make([]T, n)...) }
