package store

import (
	"sync"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

var (
	// An entry's tail is its value. The entries of a shard are a ring, in the order of their coming.
	entryType = tenure.MustType(tenure.TypeSpec{
		Name: "entry", Words: []string{"was read"}, Slots: []string{"key", "older", "newer"}, Tail: tenure.BytesTail,
	})
	wasRead, entryKey = entryType.Word("was read"), entryType.Slot("key")
	older, newer      = entryType.Slot("older"), entryType.Slot("newer")

	// The head is an empty entry, which closes the ring between the newest and the oldest.
	shardType               = tenure.MustType(tenure.TypeSpec{Name: "shard", Slots: []string{"entries", "head"}})
	shardEntries, shardHead = shardType.Slot("entries"), shardType.Slot("head")
)

// maxReprieves bounds the search for an entry that has not been read.
const maxReprieves = 16

// shard is the Go side of an object of shardType, its root.
type shard struct {
	// Writers hold the lock; readers need only the map's own. Within Heap.Do it is safe to wait for it.
	sync.Mutex
	used, capacity stats.Bytes
}

func newShardRoot(s tenure.Scope) (tenure.Value, error) {
	entries, err := s.NewMap()
	if err != nil {
		return tenure.Value{}, err
	}
	head, err := s.New(entryType)
	if err != nil {
		return tenure.Value{}, err
	}
	head.Set(older, head)
	head.Set(newer, head)
	root, err := s.New(shardType)
	if err == nil {
		root.Set(shardEntries, entries.Value())
		root.Set(shardHead, head)
	}
	return root, err
}

// add makes entry the newest, in place of any with its key, and evicts what no longer fits.
func (sh *shard) add(s tenure.Scope, root, entry tenure.Value) error {
	entries, head, key := root.Get(shardEntries).Map(), root.Get(shardHead), entry.Get(entryKey)
	sh.Lock()
	defer sh.Unlock()
	replaced, found := entries.Get(key)
	if found {
		entry.Set(entryKey, replaced.Get(entryKey)) // which is the one that the map keeps
	}
	if err := entries.Set(key, entry); err != nil {
		return err
	}
	if found {
		sh.unlink(replaced)
	}
	for room := sh.capacity - cost(entry); sh.used > room; {
		if err := s.Do(func(tenure.Scope) error { sh.evict(entries, head); return nil }); err != nil {
			return err
		}
	}
	sh.link(head, entry)
	return nil
}

// evict drops the oldest entry, but gives those that have been read another turn of the ring.
func (sh *shard) evict(entries tenure.Map, head tenure.Value) {
	for reprieves := 0; ; reprieves++ {
		oldest := head.Get(newer)
		sh.unlink(oldest)
		if oldest.Word(wasRead) == 0 || reprieves == maxReprieves {
			entries.Delete(oldest.Get(entryKey))
			return
		}
		oldest.SetWord(wasRead, 0)
		sh.link(head, oldest)
	}
}

func cost(entry tenure.Value) stats.Bytes {
	return stats.Bytes(entryOverhead + entry.Get(entryKey).Len() + entry.Len())
}

func (sh *shard) link(head, entry tenure.Value) {
	join(head.Get(older), entry)
	join(entry, head)
	sh.used += cost(entry)
}

func (sh *shard) unlink(entry tenure.Value) {
	join(entry.Get(older), entry.Get(newer))
	// A slow reader of the entry would otherwise keep alive all that are evicted after it.
	entry.Set(older, tenure.Value{})
	entry.Set(newer, tenure.Value{})
	sh.used -= cost(entry)
}

func join(first, second tenure.Value) {
	first.Set(newer, second)
	second.Set(older, first)
}
