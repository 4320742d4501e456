// Package random is the generator of math.random: xoshiro256**, giving Lua 5.4.8's sequences.
//
// math.random() is Float, math.random(0) is Uint64, and the other forms are Between. The reference
// takes the generator's step before it checks the arguments, so call Uint64 before raising an error.
package random

import "math/bits"

// Generator holds no pointers, so copying it clones it. It must be seeded before use.
type Generator [4]uint64

// Seed is math.randomseed(first, second).
func (g *Generator) Seed(first, second int64) {
	*g = Generator{uint64(first), 0xff, uint64(second), 0}
	for range 16 {
		g.Uint64()
	}
}

// Uint64 returns the next 64 bits.
func (g *Generator) Uint64() uint64 {
	a, b, c, d := g[0], g[1], g[2]^g[0], g[3]^g[1]
	*g = Generator{a ^ d, b ^ c, c ^ b<<17, bits.RotateLeft64(d, 45)}
	return bits.RotateLeft64(b*5, 7) * 9
}

// Float returns a float in [0, 1).
func (g *Generator) Float() float64 { return float64(int64(g.Uint64()>>11)) * 0x1p-53 }

// Between returns an integer in [low, high], which must not be empty.
func (g *Generator) Between(low, high int64) int64 {
	span := uint64(high - low)
	mask := ^uint64(0) >> bits.LeadingZeros64(span)
	for {
		if n := g.Uint64() & mask; n <= span {
			return low + int64(n)
		}
	}
}
