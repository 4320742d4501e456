package object

const poisonType TypeID = 0xFFFF

// Poison fills vacated memory in a checked build. It is no object's header.
const Poison = 0xDEAD_DEAD_DEFF_FFFF

// IsLive reports whether h can be the header of an object between collections.
func (h Header) IsLive() bool { return h&(Forwarded|Kept|Waiting|Grey) == 0 && h.Shape().Fixed != 0 }

// Spoil poisons the words from lo up to hi in a checked build.
func (m Memory) Spoil(lo, hi Addr) {
	if Checked {
		words := m.Words(lo, hi)
		for i := range words {
			words[i] = Poison
		}
	}
}
