package graph

import (
	"math/bits"
	"math/rand/v2"
)

// index finds a node by its id. It is a chained hash table that keeps the ids of one kilobyte of
// addresses in neighbouring buckets: most references are short, and so stay in the cache.
type index struct {
	ids         *wide
	heads, next column
	seed        uint64 // so that no file makes long chains; it changes no result
}

func newIndex(g *Graph) *index {
	j := g.job
	j.begin("indexing objects", int(g.Len()))
	x := &index{ids: &g.ids, heads: j.column(1 << bits.Len32(g.Len()-1)), next: j.column(g.Len()), seed: rand.Uint64() | 1}
	for n := g.Len() - 1; n != Root; n-- { // so that the first of equal ids heads its chain
		j.tick()
		bucket := x.bucket(g.ID(n))
		x.next.set(n, x.heads.at(bucket))
		x.heads.set(bucket, n)
	}
	return x
}

func (x *index) bucket(id ID) uint32 {
	const nearby = 1<<10 - 8
	high, low := bits.Mul64(uint64(id&^nearby)^x.seed, 0x9e3779b97f4a7c15)
	return (uint32((high^low)*x.seed>>32) + uint32(id&nearby)/8) & (x.heads.len - 1)
}

func (x *index) find(id ID) Node {
	n := x.heads.at(x.bucket(id))
	for n != Root && x.ids.at(n) != id.packed() {
		n = x.next.at(n)
	}
	return n
}
