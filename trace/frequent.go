package trace

import "encoding/binary"

// tryEncode is encode for the usual form of the two records that make up most of an exact trace, and
// reports false for anything else. A test holds it to the same bytes.
func (c *codec) tryEncode(r Record) bool {
	data := append(c.data, 0, 0)
	body := len(data)
	switch r := r.(type) {
	case *Allocation:
		stacks := c.definitions.Stacks
		if r.Arena != 0 || r.Existing || r.Weight != r.Size || r.Thread <= 0 || r.Object%objectUnit != 0 || uint(r.Stack-1) >= uint(len(stacks)) {
			return false
		}
		data = appendStep(data, r.Object, &c.cursor)
		data = binary.AppendUvarint(data, uint64(r.Stack))
		data = binary.AppendUvarint(data, uint64(r.Thread))
		if more := r.Size - stacks[r.Stack-1].Size; more > 0 {
			data = binary.AppendUvarint(data, uint64(more))
		}
		data[body-2] = byte(KindAllocation)
	case *Move:
		if r.ToArena == 0 || (r.From|r.To)%objectUnit != 0 {
			return false
		}
		data = appendStep(appendStep(data, r.From, &c.cursor), r.To, &c.destination)
		if data = binary.AppendUvarint(data, uint64(r.ToArena)); r.FromArena != 0 {
			data = binary.AppendUvarint(data, uint64(r.FromArena))
		}
		data[body-2] = byte(KindMove)
	default:
		return false
	}
	data[body-1] = byte(len(data) - body) // four numbers take less than 128 bytes
	c.data = data
	return true
}

func appendStep(data []byte, id ObjectID, last *ObjectID) []byte {
	step := int64(id-*last) / objectUnit
	*last = id
	return binary.AppendUvarint(data, zigzag(step))
}
