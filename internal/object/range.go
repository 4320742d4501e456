package object

// Range is the addresses from Lo up to Hi.
type Range struct{ Lo, Hi Addr }

// Contains reports whether a lies in r.
func (r Range) Contains(a Addr) bool { return a-r.Lo < r.Hi-r.Lo }

// Size gives the bytes in r.
func (r Range) Size() Size { return r.Hi - r.Lo }

// Within gives the part of r that lies in other, which is empty if they do not meet.
func (r Range) Within(other Range) Range {
	lo := max(r.Lo, other.Lo)
	return Range{lo, max(lo, min(r.Hi, other.Hi))}
}
