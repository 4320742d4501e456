package lua

import (
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// Copy makes a deep copy in s of data from any state, which must not be in use by another goroutine.
// It leaves out metatables, but for the marks that conversion sets; a table that occurs twice is copied
// twice. A function, a userdata or a coroutine is ErrWrongType, with where it was. See also ErrCycle and
// ErrTooLarge.
func (s *State) Copy(v Value) (copied Value, err error) {
	if s == nil {
		return Value{}, ErrClosed
	} else if v.Type() == TypeNumber || v.Type() == TypeBoolean {
		return s.adopt(v), nil
	} else if v.state == nil {
		return v, nil
	}
	from := v.state
	var failure error
	err = from.do(func() {
		c, source := copier{from: from, to: s, read: reader{s: from}}, from.thread.PushRoot(from.open(v))
		body := func() {
			c.push(source)
			from.thread.TruncateRoots(source)
			copied = s.wrap(s.vm.Pop())
		}
		if from == s {
			body()
		} else if failure = s.do(body); failure != nil {
			from.thread.TruncateRoots(source)
		}
	})
	if err != nil {
		return Value{}, err
	}
	return copied, failure
}

// copier keeps its sources on the root stack of their state, which collects too if it is the same one.
type copier struct {
	from, to *State
	within   []raw.Root // tables
	keys     []raw.Root // that led here
	read     reader     // counts the tables' places, so that holes cannot make the work endless
}

func (c *copier) fail(err error) {
	keys := make([]vm.Value, len(c.keys))
	for i, key := range c.keys {
		keys[i] = c.from.thread.Root(key)
	}
	c.to.vm.Abort(c.read.locate(err, keys))
}

// May collect.
func (c *copier) push(source raw.Root) {
	from, to, v := c.from.vm, c.to.vm, c.from.thread.Root(source)
	n, isInt := from.AsInt(v)
	switch {
	case !v.IsRef() || from == to && from.IsText(v):
		to.Push(v)
	case isInt:
		to.Push(to.Int(n))
	case from.IsString(v):
		to.Push(to.Strings().FromBytes(from.Bytes(v)))
	case from.IsTable(v):
		c.pushTable(source)
	default:
		c.fail(wrongType("data", types[from.Type(v)]))
	}
}

// May collect.
func (c *copier) pushTable(table raw.Root) {
	roots, to := c.from.thread, c.to.vm
	for _, outer := range c.within {
		if roots.Root(outer) == roots.Root(table) {
			c.fail(ErrCycle)
		}
	}
	if c.within = append(c.within, table); len(c.within) > maxDepth {
		c.fail(errTooDeep)
	}
	c.to.reserveLevel()
	to.Push(to.Tables().New(0, 0))
	c.to.setMark(c.from.markOf(roots.Root(table)))
	for key, item, at := c.read.traverse(roots.Root(table), 0); key != vm.Nil; key, item, at = c.read.traverse(roots.Root(table), at) {
		keyRoot, itemRoot := roots.PushRoot(key), roots.PushRoot(item)
		c.keys = append(c.keys, keyRoot)
		c.push(keyRoot)
		c.push(itemRoot)
		c.to.storeEntry()
		c.keys = c.keys[:len(c.keys)-1]
		roots.TruncateRoots(keyRoot)
	}
	if err := c.read.count(0); err != nil {
		c.fail(err)
	}
	c.within = c.within[:len(c.within)-1]
}
