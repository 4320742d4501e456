package trace

import "encoding/binary"

// tryEncode is encode for the usual form of the three records that make up most of a trace, and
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
	case *Object:
		return c.tryEncodeObject(r)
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

// smallObject is the most references whose count takes one byte.
const smallObject = 127

// tryEncodeObject takes an untracked object without a label.
func (c *codec) tryEncodeObject(o *Object) bool {
	if o.Stack != 0 || o.Weight != o.Size || o.Label != "" || o.Charge != 0 || o.Size <= 0 || o.ID%objectUnit != 0 ||
		len(o.References) > smallObject || uint(o.Type-1) >= uint(len(c.definitions.Types)) {
		return false
	}
	for i := range o.References {
		if r := &o.References[i]; r.Function != "" || r.To%objectUnit != 0 {
			return false
		}
	}
	data := append(c.data, byte(KindObject), 0)
	body := len(data)
	data = binary.AppendUvarint(appendStep(data, o.ID, &c.cursor), uint64(o.Type))
	data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(o.Size)), uint64(o.Arena))
	data = append(data, byte(len(o.References)))
	target, index, textEnd := o.ID, int64(0), body
	for i := range o.References {
		r := &o.References[i]
		data = appendStep(binary.AppendUvarint(data, uint64(r.head())), r.To, &target)
		if r.Name != "" {
			c.data = data
			c.name(&r.Name)
			data, textEnd = c.data, len(c.data)
		}
		if r.Index != 0 {
			data, index = binary.AppendUvarint(data, zigzag(r.Index-index)), r.Index
		}
	}
	for len(data) > textEnd && data[len(data)-1] == 0 {
		data = data[:len(data)-1]
	}
	c.data = data
	c.endRecord(body)
	return true
}
