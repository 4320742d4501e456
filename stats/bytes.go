package stats

import "fmt"

// Bytes is an amount of memory.
type Bytes int64

// Units of memory.
const (
	KiB Bytes = 1 << 10
	MiB Bytes = 1 << 20
	GiB Bytes = 1 << 30
)

// String gives the amount in a binary unit, as "58.3 MiB".
func (b Bytes) String() string {
	switch size := max(b, -b); {
	case size >= GiB:
		return fmt.Sprintf("%.1f GiB", float64(b)/float64(GiB))
	case size >= MiB:
		return fmt.Sprintf("%.1f MiB", float64(b)/float64(MiB))
	case size >= KiB:
		return fmt.Sprintf("%.1f KiB", float64(b)/float64(KiB))
	}
	return fmt.Sprintf("%d B", int64(b))
}
