// Package physical asks the system how much memory the machine has.
package physical

import "github.com/tenure/tenure/stats"

// Memory gives the size of the machine's memory, or 0 where the system does not say.
func Memory() stats.Bytes { return memory() }
