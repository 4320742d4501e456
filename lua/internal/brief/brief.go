// Package brief compares and hashes short texts in registers, for small caches. Its hash has no seed, so
// a collision must cost no more than a miss.
package brief

import "encoding/binary"

// MaxExact is the length up to which two texts of one length are equal if their Keys are.
const MaxExact = 16

// Key holds the two ends of a text, each in the widest word that fits.
type Key struct{ Head, Tail uint64 }

// KeyOf takes a text that is not empty. The cores make the same.
func KeyOf(text []byte) Key {
	switch n, order := len(text), binary.NativeEndian; {
	case n >= 8:
		return Key{order.Uint64(text), order.Uint64(text[n-8:])}
	case n >= 4:
		return Key{uint64(order.Uint32(text)), uint64(order.Uint32(text[n-4:]))}
	case n >= 2:
		return Key{uint64(order.Uint16(text)), uint64(order.Uint16(text[n-2:]))}
	}
	return Key{Head: uint64(text[0])}
}

// The factors of the hash.
const (
	HeadFactor = 0x9E3779B97F4A7C15
	TailFactor = 0xC2B2AE3D27D4EB4F
)

// Slot gives a number of so many bits.
func (k Key) Slot(bits uint) uint64 { return (k.Head*HeadFactor + k.Tail*TailFactor) >> (64 - bits) }
