// Package inspect looks at a heap whose threads are stopped, for the instruments: what its roots are
// called, and which objects they reach. It writes nothing to the heap, so watching changes nothing.
package inspect

import "github.com/tenure/tenure/internal/object"

type (
	ref  = object.Ref
	addr = object.Addr
)

const word = object.Word
