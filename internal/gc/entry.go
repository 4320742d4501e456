package gc

// entry is an address and a number in one word. Zero is no entry.
type entry uint64

const (
	entryRefBits = 37
	payloadBits  = 64 - entryRefBits
)

// payload is the top of a hash.
type payload uint32

// payloads is the number of different payloads.
const payloads payload = 1 << payloadBits

func payloadOf(hash uint64) payload { return payload(hash >> (64 - payloadBits)) }

func newEntry(obj ref, p payload) entry { return entry(p)<<entryRefBits | entry(obj/word) }

func (e entry) ref() ref           { return ref(e&(1<<entryRefBits-1)) * word }
func (e entry) payload() payload   { return payload(e >> entryRefBits) }
func (e entry) with(obj ref) entry { return newEntry(obj, e.payload()) }
