package vm

import (
	"unsafe"

	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// DispatchStats describes the inline caches of field and method sites.
type DispatchStats struct {
	MegamorphicHits, MegamorphicMisses int64
	// How many sites have gone from cold to monomorphic, on to polymorphic, and on to megamorphic.
	ToMonomorphic, ToPolymorphic, ToMegamorphic int64
	// Of the sites that became polymorphic: how many test only a value's tag, and how many a shape.
	PolymorphicByTag, PolymorphicByShape int64
}

// Dispatch gives the state's dispatch statistics.
func (s *State) Dispatch() DispatchStats { return s.dispatch }

// siteState is how many kinds of receiver a site has seen.
type siteState = uint8

const (
	cold siteState = iota
	monomorphic
	polymorphic
	megamorphic
)

// site is an instruction that names a field, with its inline cache. Each entry is a fact about a
// shape: where it has the key, or that it does not. Facts never change, so nothing invalidates a
// cache, and the collector clears the entries of dead shapes.
type site struct {
	places [4]place // for first, second, third and holder
	a, b   uint8
	state  siteState
	op     opcode

	first         Value
	key           Value
	second, third Value
	holder        Value // a shape met along an __index chain; a site that stores ends before it
}

const (
	loadSiteSize  = addr(unsafe.Sizeof(site{}))
	storeSiteSize = addr(unsafe.Offsetof(site{}.holder))
)

// The entries for receivers that have no shape.
const (
	stringReceiver   = raw.True
	userdataReceiver = raw.True + word
)

// learn records the receiver of the site at pc.
func (s caches) learn(pc addr, receiver Value) {
	var shape Value
	switch tag := s.tagOf(receiver); {
	case tag >= tagFrozenTable:
		shape = s.get(receiver, tableShape)
	case tag == tagUserdata:
		shape = userdataReceiver
	case s.IsString(receiver):
		shape = stringReceiver
	}
	c := s.site(pc)
	if shape <= dictionary || shape == c.first || shape == c.second || shape == c.third {
		return
	}
	for i, at := range [...]uintptr{unsafe.Offsetof(c.first), unsafe.Offsetof(c.second), unsafe.Offsetof(c.third)} {
		if s.load(pc+addr(at)) != Nil {
			continue
		}
		s.countEntry(c, i, shape)
		if c.places[i] = 0; shape.IsRef() {
			c.places[i] = s.Tables().scanShape(shape, c.key)
		}
		s.store(pc+addr(at), shape)
		return
	}
	if c.state != megamorphic {
		c.state = megamorphic
		s.dispatch.ToMegamorphic++
	}
}

// countEntry advances a site that is about to put shape in entry i.
func (s caches) countEntry(c *site, i int, shape Value) {
	d := &s.dispatch
	hadShape := c.first.IsRef() || c.second.IsRef() || c.third.IsRef()
	switch {
	case c.state == cold:
		c.state = monomorphic
		d.ToMonomorphic++
	case c.state == monomorphic && i > 0:
		c.state = polymorphic
		d.ToPolymorphic++
		if hadShape || shape.IsRef() {
			d.PolymorphicByShape++
		} else {
			d.PolymorphicByTag++
		}
	case c.state == polymorphic && i == 2 && !hadShape && shape.IsRef():
		d.PolymorphicByTag--
		d.PolymorphicByShape++
	}
}

// learnHolder records the table in which the site at pc found an inherited field.
func (s caches) learnHolder(pc addr, holder Value) {
	if c, shape := s.site(pc), s.get(holder, tableShape); c.holder == Nil && shape != dictionary {
		c.places[3] = s.Tables().scanShape(shape, c.key)
		s.store(pc+storeSiteSize, shape)
	}
}

// shapeCache is the megamorphic cache: direct-mapped, and shared by all of a state's sites and by
// computed keys. It holds bare addresses, so each collection empties it.
type shapeCache [shapeCacheSize]shapeFact

type shapeFact struct {
	shape       Value
	keyAndPlace Value // the place is in the low byte
}

const (
	shapeCacheSize = 4096
	// A state does without the cache until it has missed this often, so that short runs stay small.
	missesBeforeCache = 1024
)

// emptyShapeCache is never written.
var emptyShapeCache shapeCache

func shapeCacheIndex(shape, key Value) Value { return (shape>>3 ^ key>>2) % shapeCacheSize }

// placeOf finds a short string among a shape's keys, through the cache.
func (s caches) placeOf(shape, key Value) place {
	fact := &s.shapeCache[shapeCacheIndex(shape, key)]
	if fact.shape == shape && fact.keyAndPlace>>8 == key {
		s.dispatch.MegamorphicHits++
		return place(fact.keyAndPlace)
	}
	s.dispatch.MegamorphicMisses++
	at := s.Tables().scanShape(shape, key)
	if s.hasShapeCache {
		*fact = shapeFact{shape, key<<8 | Value(at)}
	} else if s.uncachedMisses++; s.uncachedMisses == missesBeforeCache {
		s.forfeitFuel() // so that refuel makes the cache
	}
	return at
}

// makeShapeCache gives the state a cache of its own once it has earned one, if it fits. May collect.
func (s caches) makeShapeCache() {
	if s.hasShapeCache || s.uncachedMisses < missesBeforeCache {
		return
	}
	if s.uncachedMisses = 0; s.chargeForCache(unsafe.Sizeof(shapeCache{})) {
		s.shapeCache, s.hasShapeCache = new(shapeCache), true
	}
}

// chargeForCache reports false, and charges nothing, near the limit. May collect.
func (s caches) chargeForCache(size uintptr) bool {
	memory, err := s.t.Heap().Stats(stats.WantMemory)
	fits := err == nil && memory.Memory.Committed+8*stats.Bytes(size) < memory.Memory.Limit
	if fits {
		s.Charge(stats.Bytes(size))
	}
	return fits
}

func (s caches) forgetShapes() {
	if s.hasShapeCache {
		clear(s.shapeCache[:])
	}
}
