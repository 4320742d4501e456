// Package brief compares and hashes short texts in registers, for small caches. Its hash has no seed, so
// a collision must cost no more than a miss.
package brief

import "encoding/binary"

// MaxExact is the length up to which two texts of one length are equal if their Keys are.
const MaxExact = 16

// Key holds the two ends of a text.
type Key struct{ head, tail uint64 }

// KeyOf takes a text that is not empty.
func KeyOf(text []byte) Key {
	n := len(text)
	if n >= 8 {
		return Key{binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[n-8:])}
	} else if n >= 4 {
		return Key{uint64(binary.LittleEndian.Uint32(text)), uint64(binary.LittleEndian.Uint32(text[n-4:]))}
	}
	return Key{uint64(text[0]) | uint64(text[n/2])<<8, uint64(text[n-1])}
}

// Slot gives a number of so many bits.
func (k Key) Slot(bits uint) uint64 {
	return (k.head*0x9E3779B97F4A7C15 + k.tail*0xC2B2AE3D27D4EB4F) >> (64 - bits)
}
